package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
)

// place names a table by its ordinal, as in "[[tests]] #2".
func place(key string, index int) string {
	return fmt.Sprintf("[[%s]] #%d", key, index+1)
}

func wrapAt(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

// synonyms are what other tools call our keys.
var synonyms = map[string]string{
	"cmd": "run", "command": "run", "script": "run", "exec": "run",
	"cwd": "dir", "directory": "dir", "working_directory": "dir",
	"depends_on": "needs", "deps": "needs", "requires": "needs",
	"files": "inputs", "glob": "inputs", "url": "path", "urls": "paths",
	"environment": "env", "linters": "lint", "pages": "dom", "assert": "expect",
}

func unknownKey(key string, fields map[string]field) error {
	known := slices.Sorted(maps.Keys(fields))
	hint := suggest(key, known)
	if other, found := fields[opposite(key)]; found {
		hint = fmt.Sprintf("%q means the opposite; ", other.key)
		if negated := "not_" + other.key; slices.Contains(known, negated) {
			hint = fmt.Sprintf("did you mean %q?", negated)
		} else if elementType(other.value.Type()).Kind() == reflect.Bool {
			hint += "use that key, with true and false swapped"
		} else {
			hint += "choose from " + strings.Join(known, ", ")
		}
	}
	if slices.Contains(known, synonyms[key]) {
		hint = fmt.Sprintf("did you mean %q?", synonyms[key])
	}
	if key == "jobs" || key == "exclude" {
		hint = "move it above the first table, since every key below a header belongs to that table"
	}
	return fmt.Errorf("unknown key %q\nhint: %s", key, hint)
}

var negation = lazyre.New(`^(?:not?|un|disable|dis|skip|without)_?|_not$`)

// opposite returns the key with the reverse meaning, such as max_time for min_time.
// Without it, suggest would offer that key as the nearest spelling.
func opposite(key string) string {
	key = strings.ReplaceAll(strings.ToLower(key), "-", "_")
	for _, pair := range [][2]string{{"min_", "max_"}, {"pass_", "fail_"}, {"post_", "pre_"}, {"disabled", "enabled"}} {
		if rest, found := strings.CutPrefix(key, pair[0]); found {
			return pair[1] + rest
		}
	}
	if stem := negation().ReplaceAllString(key, ""); stem != key {
		return stem
	}
	return ""
}

// suggest names the known word that is nearest, or else the first few.
func suggest(word string, known []string) string {
	const maxListed = 24
	if len(known) == 0 {
		return "there is none to choose from"
	}
	word = strings.ToLower(word[:min(len(word), 200)])
	distance := func(candidate string) int {
		return levenshtein.ComputeDistance(word, strings.ToLower(candidate[:min(len(candidate), 200)]))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(word)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(known) > maxListed {
		known = append(known[:maxListed:maxListed], "…")
	}
	return "choose from " + strings.Join(known, ", ")
}

func wrongType(f field, raw any) error {
	want, remedy := expectation(f, raw)
	return fmt.Errorf("want %s, found %s\nhint: write %s", want, describe(raw), remedy)
}

// expectation describes a key's type and how to write it. Any value that it shows is the user's own, in the right syntax.
func expectation(f field, raw any) (want, remedy string) {
	key := toml.Key{f.key}.String()
	switch t := f.value.Type(); {
	case t == reflect.TypeFor[[]table]():
		return "a list of tables", fmt.Sprintf("[[%s]], with double brackets, above the keys of each", key)
	case t == reflect.TypeFor[table]() && isTopLevel(f.key):
		return "a table", fmt.Sprintf("[%s], with single brackets, once", key)
	case t == reflect.TypeFor[route.Capture]():
		return "a table", key + ` = { json = "token" }`
	case t.Kind() == reflect.Struct:
		return "a table", key + ` = [{ key = "value" }]`
	case t.Kind() == reflect.Map:
		return "a table", key + ` = { name = "value" }`
	}
	if f.list != nil {
		raw = f.list
	}
	return scalarRemedy(key, f.value.Type(), f.list != nil, raw)
}

// scalarRemedy is for a key that takes a value of a type, or a list of them.
func scalarRemedy(key string, t reflect.Type, takesList bool, raw any) (want, remedy string) {
	var form string
	switch {
	case t == reflect.TypeFor[time.Duration]():
		want, form = "a duration", "a number and its unit, in quotes; the units are ms, s, m and h"
	case t.Kind() == reflect.Int:
		want, form = "a whole number", "digits, without quotes"
	case t.Kind() == reflect.Bool:
		want, form = "true or false", "true or false, in lower case and without quotes"
	default:
		want, form = "text", "the value as one string, in quotes"
	}
	if items, isList := raw.([]any); isList && key == "path" && len(items) > 1 {
		key, takesList = "paths", true
	}
	value, known := retype(t, takesList, raw)
	switch {
	case !known:
		return want, form
	case t == reflect.TypeFor[time.Duration]() && bareNumber().MatchString(fmt.Sprint(raw)):
		return want, fmt.Sprintf("%s = %s if that is in seconds; the units are ms, s, m and h", key, value)
	case strings.Contains(value, `"`):
		return want, key + " = " + value + ", between quotes"
	default:
		return want, key + " = " + value + ", without quotes"
	}
}

func isTopLevel(key string) bool {
	f, ok := fieldsOf(new(document))[key]
	return ok && f.value.Kind() == reflect.Map
}

func describe(raw any) string {
	switch raw := raw.(type) {
	case string:
		return fmt.Sprintf("%.60q", raw)
	case table:
		return "a single table"
	case []table:
		return "a list of tables"
	case []any:
		return "a list"
	case time.Time:
		return "a date or time"
	default:
		return fmt.Sprint(raw)
	}
}

func positive(key string, n int) error {
	if n < 1 {
		return fmt.Errorf("%s: %d is too few; write 1 or more", key, n)
	}
	return nil
}

func validGlobs(key string, globs []string) error {
	for _, glob := range globs {
		if !inputs.ValidGlob(glob) {
			return fmt.Errorf(`%s: %q is not a valid glob; write one like "src/**/*.go", and close every [ and {`, key, glob)
		}
	}
	return nil
}
