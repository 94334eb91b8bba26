package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/verify/verify/internal/expand"
)

// decoder fills structs from a table by their toml tags. The library's own
// decoding would not say which table is wrong, and reads 90 as nanoseconds.
type decoder struct {
	// expanded holds the values of the variables that were expanded.
	expanded []string
	// unset names the first variable that had no value.
	unset error
	// late, if set, gives the text that stands for a variable whose value only a run knows. lateNames lists those.
	late      func(name, before string, isAddress bool) string
	lateNames []string
	captured  map[string]bool
	// inBody escapes an environment variable for the key body.
	inBody expand.Escaper
	// isValid is set for a table that has been validated before.
	isValid bool
}

// field is where one key's value goes.
type field struct {
	key    string
	value  reflect.Value
	expand bool
	// list is what the user wrote for a key that takes a list, of which value is one item.
	list any
	// inMap is set if the user chose the key.
	inMap bool
}

// decode spreads a table's keys over the structs, and then validates each.
func (d *decoder) decode(t table, structs ...any) error {
	fields := fieldsOf(structs...)
	for _, key := range slices.Sorted(maps.Keys(t)) {
		f, known := fields[key]
		if !known {
			return unknownKey(key, fields)
		}
		if err := d.set(f, t[key]); err != nil {
			return wrapAt(key, err)
		}
	}
	for _, s := range structs {
		// An unset variable leaves its value in a form that Validate would reject.
		if v, ok := s.(interface{ Validate() error }); ok && d.unset == nil && !d.isValid {
			if err := v.Validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

func fieldsOf(structs ...any) map[string]field {
	fields := map[string]field{}
	for _, s := range structs {
		for info, value := range reflect.ValueOf(s).Elem().Fields() {
			if key := info.Tag.Get("toml"); key != "" && key != "-" {
				fields[key] = field{key: key, value: value, expand: info.Tag.Get("expand") == "true"}
			}
		}
	}
	return fields
}

// at returns the field for a part of f's value, such as one item of a list.
func (f field) at(value reflect.Value) field {
	f.value = value
	return f
}

func (d *decoder) set(f field, raw any) error {
	switch f.value.Kind() {
	case reflect.Pointer:
		f.value.Set(reflect.New(f.value.Type().Elem()))
		return d.set(f.at(f.value.Elem()), raw)
	case reflect.Interface:
		if text, isText := raw.(string); isText {
			raw = d.markCaptures(f, text)
		}
		f.value.Set(reflect.ValueOf(raw))
		return nil
	case reflect.Slice:
		return d.setList(f, raw)
	case reflect.Map:
		return d.setMap(f, raw)
	case reflect.Struct:
		if t, ok := raw.(table); ok {
			return d.decode(t, f.value.Addr().Interface())
		}
		return wrongType(f, raw)
	default:
		return d.setScalar(f, raw)
	}
}

func (d *decoder) setList(f field, raw any) error {
	f.list = raw
	items := reflect.ValueOf(raw)
	if items.Kind() != reflect.Slice {
		if f.value.Type() == reflect.TypeFor[[]table]() {
			return wrongType(f, raw)
		}
		f.value.Set(reflect.MakeSlice(f.value.Type(), 1, 1))
		return d.set(f.at(f.value.Index(0)), raw)
	}
	f.value.Set(reflect.MakeSlice(f.value.Type(), items.Len(), items.Len()))
	for i := range items.Len() {
		if err := d.set(f.at(f.value.Index(i)), items.Index(i).Interface()); err != nil {
			return wrapAt(fmt.Sprintf("item %d", i+1), err)
		}
	}
	return nil
}

func (d *decoder) setMap(f field, raw any) error {
	t, ok := raw.(table)
	if !ok {
		return wrongType(f, raw)
	}
	f.value.Set(reflect.MakeMapWithSize(f.value.Type(), len(t)))
	for _, key := range slices.Sorted(maps.Keys(t)) {
		item := reflect.New(f.value.Type().Elem()).Elem()
		if err := d.set(field{key: key, value: item, expand: f.expand, inMap: true}, t[key]); err != nil {
			return wrapAt(key, err)
		}
		f.value.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

func (d *decoder) setScalar(f field, raw any) error {
	text, isText := raw.(string)
	number, isNumber := raw.(int64)
	truth, isBool := raw.(bool)
	switch kind := f.value.Kind(); {
	case f.value.Type() == reflect.TypeFor[time.Duration]():
		return setDuration(f, raw)
	case kind == reflect.String && isText && f.expand:
		f.value.SetString(d.expand(f, text))
	case kind == reflect.String && isText:
		f.value.SetString(d.markCaptures(f, text))
	case kind == reflect.Int && isNumber && number < 0:
		return fmt.Errorf("%d is negative; write the number that you want, or drop the key for the default", number)
	case kind == reflect.Int && isNumber:
		f.value.SetInt(number)
	case kind == reflect.Bool && isBool:
		f.value.SetBool(truth)
	default:
		return wrongType(f, raw)
	}
	return nil
}

func setDuration(f field, raw any) error {
	text, _ := raw.(string)
	if raw == int64(0) && f.key == "timeout" {
		text = "0"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return wrongType(f, raw)
	}
	if duration == 0 && f.key == "timeout" {
		return fmt.Errorf(`%q leaves no time, and a time-out cannot be turned off; write a long one, or drop the key for the default`, text)
	}
	f.value.SetInt(int64(duration))
	return nil
}
