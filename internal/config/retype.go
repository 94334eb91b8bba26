package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/verify/verify/internal/lazyre"
)

// retype writes a value of the wrong type as TOML of the right one, for a hint.
// It returns false if it would have to guess what the user meant.
func retype(t reflect.Type, takesList bool, raw any) (string, bool) {
	items, isList := raw.([]any)
	if text, isText := raw.(string); isText && takesList && t.Kind() == reflect.Int && strings.Contains(text, ",") {
		for item := range strings.SplitSeq(text, ",") {
			items, isList = append(items, item), true
		}
	}
	switch {
	case !isList:
		return retypeScalar(t, raw)
	case !takesList && len(items) == 1:
		return retype(t, false, items[0])
	case !takesList:
		return "", false
	}
	var values []string
	for _, item := range items {
		value, known := retype(t, true, item)
		if !known {
			return "", false
		}
		values = append(values, strings.TrimSuffix(strings.TrimPrefix(value, "["), "]"))
	}
	list := "[" + strings.Join(values, ", ") + "]"
	return list, len(list) <= maxRetyped
}

const maxRetyped = 200

var booleans = map[string]string{
	"true": "true", "yes": "true", "on": "true", "1": "true",
	"false": "false", "no": "false", "off": "false", "0": "false",
}

func retypeScalar(t reflect.Type, raw any) (string, bool) {
	text := strings.ToLower(strings.TrimSpace(fmt.Sprint(raw)))
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return retypeDuration(text)
	case t.Kind() == reflect.Bool:
		return booleans[text], booleans[text] != ""
	case t.Kind() == reflect.Int:
		number, err := strconv.Atoi(text)
		return strconv.Itoa(number), err == nil && number >= 0
	}
	switch raw.(type) {
	case string, bool, int64: // how a float or a date was typed is lost: 1.10 has become 1.1
		quoted, err := toml.Marshal(fmt.Sprint(raw))
		return string(quoted), err == nil && len(quoted) <= maxRetyped
	default:
		return "", false
	}
}

var (
	bareNumber   = lazyre.New(`^\s*[\d.]+\s*$`)
	durationPart = lazyre.New(`([\d.]+)\s*([a-z]*)\s*`)
	units        = map[string]string{
		"": "s", "s": "s", "sec": "s", "second": "s", "ms": "ms", "msec": "ms", "millisecond": "ms",
		"m": "m", "min": "m", "minute": "m", "h": "h", "hr": "h", "hour": "h",
	}
)

// retypeDuration reads such forms as 90, "5 min" and "1 day".
func retypeDuration(text string) (string, bool) {
	parts := durationPart().FindAllStringSubmatch(text, -1)
	var written strings.Builder
	for _, part := range parts {
		number, name := part[1], part[2]
		if units[name] == "" {
			name = strings.TrimSuffix(name, "s")
		}
		if days, err := strconv.Atoi(number); err == nil && (name == "d" || name == "day") {
			number, name = strconv.Itoa(24*days), "h"
		}
		if units[name] == "" || name == "" && len(parts) > 1 { // the 30 of "1h30" does not mean seconds
			return "", false
		}
		written.WriteString(number + units[name])
	}
	_, err := time.ParseDuration(written.String())
	return strconv.Quote(written.String()), err == nil && durationPart().ReplaceAllString(text, "") == ""
}

// elementType is the type of one value of a key.
func elementType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}
