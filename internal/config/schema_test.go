package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/kinds"
)

const schemaFile = "../../checks.schema.json"

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(schema *jsonschema.Schema, value any) error {
	encoded, _ := json.Marshal(value)
	decoded, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
	return schema.Validate(decoded)
}

// item is the schema of one value of a key that takes one or a list.
func item(schema *jsonschema.Schema) *jsonschema.Schema {
	switch items, isList := schema.Items.(*jsonschema.Schema); {
	case schema.Ref != nil:
		return item(schema.Ref)
	case len(schema.AnyOf) > 0:
		return item(schema.AnyOf[0])
	case isList:
		return item(items)
	default:
		return schema
	}
}

// structsOf gives the structs that take the keys of a top-level table.
func structsOf(key string) []any {
	if slices.Contains(checks.Kinds(), checks.Kind(key)) {
		_, structs := newTable(kinds.Of(checks.Kind(key)))
		return structs
	}
	c, s := new(Config), new(Server)
	return map[string][]any{"servers": {&s.Settings, s}, "packs": {new(Pack)}, "browser": {&c.Browser}, "hooks": {&c.Hooks}, "loop": {&c.Loop}}[key]
}

func TestTheSchemaHasTheDecodersKeysAndTypes(t *testing.T) {
	compareTable(t, "checks.toml", compileSchema(t), new(document))
}

func compareTable(t *testing.T, place string, schema *jsonschema.Schema, structs ...any) {
	t.Helper()
	fields := fieldsOf(structs...)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(schema.Properties))); diff != "" {
		t.Errorf("%s: mend the keys in checks.schema.json (-code +schema)\n%s", place, diff)
		return
	}
	if schema.AdditionalProperties != false {
		t.Errorf("%s: the schema allows unknown keys", place)
	}
	for key, f := range fields {
		property, inner := schema.Properties[key], f.value.Type()
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case inner == reflect.TypeFor[table]() && structsOf(key) != nil:
			compareTable(t, key, item(property), structsOf(key)...)
		case inner.Kind() == reflect.Struct:
			compareTable(t, place+"."+key, item(property), reflect.New(inner).Interface())
		default:
			compareType(t, place+"."+key, property, f)
		}
	}
}

// compareType checks that the schema and the decoder accept the same types. Where the
// schema limits a type's values, it tries one within the limits.
func compareType(t *testing.T, place string, schema *jsonschema.Schema, f field) {
	t.Helper()
	text, number := any("text"), int64(1)
	if enum := item(schema).Enum; enum != nil {
		text = enum.Values[0]
	} else if f.value.Type() == reflect.TypeFor[time.Duration]() || f.value.Type() == reflect.TypeFor[*time.Duration]() {
		text = "1m30.5s"
	}
	if least := item(schema).Minimum; least != nil {
		number = max(number, least.Num().Int64())
	}
	values := []any{text, number, int64(-1), 1.5, true, []any{text}, []any{number}, table{"a": "b"}, table{"a": number}}
	if item(schema).Enum == nil {
		values = append(values, "90", "0s")
	}
	for _, value := range values {
		if decoded, valid := new(decoder).set(f, value), validate(schema, value); (decoded == nil) != (valid == nil) {
			t.Errorf("%s = %v: the decoder says %v, and the schema %v", place, value, decoded, valid)
		}
	}
}

func TestTheSchemaOffersTheValuesThatTheCodeTakes(t *testing.T) {
	schema := compileSchema(t)
	for name, others := range map[string]string{"routes.allow": `path = "http://a/"`, "dom.allow": `path = "http://a/"`, "packs.roles": `files = "a"`} {
		tableName, key, _ := strings.Cut(name, ".")
		load := func(value any) error {
			_, err := Parse("/checks.toml", fmt.Sprintf("[[%s]]\n%s\n%s = %q", tableName, others, key, value))
			return err
		}
		var offered []string
		for _, value := range item(item(schema.Properties[tableName]).Properties[key]).Enum.Values {
			if offered = append(offered, value.(string)); load(value) != nil {
				t.Errorf("%s: %v", name, load(value))
			}
		}
		// The error for a wrong value ends in a list of the right ones.
		complaint := strings.ReplaceAll(fmt.Sprint(load("zzzzzzzzzz")), " or ", ", ")
		if rest, listed := strings.CutSuffix(complaint, " "+strings.Join(offered, ", ")); !listed || strings.HasSuffix(rest, ",") {
			t.Errorf("%s: the schema offers %v, and the code says: %s", name, offered, complaint)
		}
	}
}

func TestTheSchemaKeepsTheKeysOfTestsFromLinters(t *testing.T) {
	schema := compileSchema(t)
	for _, kind := range []string{"tests", "lint"} {
		for _, key := range []string{"focus = 'a {tests}'", "test_files = 'a/*'"} {
			text := fmt.Sprintf("[[%s]]\nrun = 'a'\n%s", kind, key)
			top, _ := parseTOML(text)
			if _, decoded := Parse("/checks.toml", text); (decoded == nil) != (validate(schema, top) == nil) {
				t.Errorf("%s: the decoder says %v, and the schema %v", text, decoded, validate(schema, top))
			}
		}
	}
}

func TestTheSchemaAcceptsTheExamples(t *testing.T) {
	schema := compileSchema(t)
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, file := range append(pages, "../../checks.toml.example", "../../checks.toml", "../../testdata/demo/checks.toml") {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		examples := [][]string{{"", string(data)}}
		if filepath.Ext(file) == ".md" {
			examples = regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(data), -1)
		}
		for _, example := range examples {
			if _, err := Parse("/checks.toml", example[1]); err != nil && filepath.Ext(file) == ".md" {
				continue // a fragment
			}
			top, _ := parseTOML(example[1])
			if err := validate(schema, top); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
