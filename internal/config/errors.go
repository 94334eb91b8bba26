package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/verify/verify/internal/inputs"
)

// place names a table by its ordinal, as in "[[tests]] #2".
func place(key string, index int) string {
	return fmt.Sprintf("[[%s]] #%d", key, index+1)
}

func within(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func firstError(errs ...error) error {
	return cmp.Or(errs...)
}

// synonyms are what other tools call our keys.
var synonyms = map[string]string{
	"cmd": "run", "command": "run", "script": "run", "exec": "run",
	"cwd": "dir", "directory": "dir", "working_directory": "dir",
	"depends_on": "needs", "deps": "needs", "requires": "needs",
	"files": "inputs", "glob": "inputs", "url": "path", "urls": "paths",
	"environment": "env", "linters": "lint", "pages": "dom", "assert": "expect",
}

func unknownKey(key string, known []string) error {
	hint := suggest(key, known)
	if slices.Contains(known, synonyms[key]) {
		hint = fmt.Sprintf("did you mean %q?", synonyms[key])
	}
	if key == "jobs" {
		hint = "move it above the first table, since every key below a header belongs to that table"
	}
	return fmt.Errorf("unknown key %q\nhint: %s", key, hint)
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
	want, example := expectation(f, raw)
	return fmt.Errorf("want %s, found %s\nhint: write %s", want, describe(raw), example)
}

func expectation(f field, raw any) (want, example string) {
	switch t := f.value.Type(); {
	case t == reflect.TypeFor[[]table]():
		return "a list of tables", fmt.Sprintf("[[%s]], with double brackets, above the keys of each", f.key)
	case t == reflect.TypeFor[table]() && isTopLevel(f.key):
		return "a table", fmt.Sprintf("[%s], with single brackets, once", f.key)
	case t == reflect.TypeFor[time.Duration]():
		seconds, isNumber := raw.(int64)
		if !isNumber || seconds <= 0 {
			seconds = 90
		}
		return "a duration", fmt.Sprintf(`%s = "%ds"; the units are ms, s, m and h`, f.key, seconds)
	case t.Kind() == reflect.String:
		if _, isList := raw.([]any); isList || reflect.TypeOf(raw).Kind() == reflect.Map {
			return "text", f.key + ` = "…", as one string`
		}
		return "text", fmt.Sprintf(`%s = "%v", in quotes`, f.key, raw)
	case t.Kind() == reflect.Int:
		return "a whole number", fmt.Sprintf("digits without quotes, as in %s = %s", f.key, digitsOr(raw, "3"))
	case t.Kind() == reflect.Bool:
		return "true or false", f.key + " = true, without quotes"
	case t.Kind() == reflect.Struct:
		return "a table", f.key + ` = [{ key = "value" }]`
	default:
		return "a table", f.key + ` = { name = "value" }`
	}
}

func isTopLevel(key string) bool {
	f, ok := fieldsOf(new(document))[key]
	return ok && f.value.Kind() == reflect.Map
}

func digitsOr(raw any, other string) string {
	if text, ok := raw.(string); ok && text != "" && strings.Trim(text, "0123456789") == "" {
		return text
	}
	return other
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
