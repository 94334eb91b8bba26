package config

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/toolchain"
)

// Most variables expand when the file is read. Those that only a run knows, such as a port or a
// captured token, leave a mark in the text, which Bind replaces. So they are no part of a fingerprint.

var mark = lazyre.New(toolchain.Unknown + `\w+` + toolchain.Unknown)

// addressKeys take a path or a URL. codeKeys are not expanded, so that no value becomes code.
var (
	addressKeys = []string{"path", "paths", "sitemap", "redirect", "goto", "url"}
	codeKeys    = []string{"run", "focus", "paths_from", "js", "name"}
)

func markOf(name, _ string, _ bool) string {
	return toolchain.Unknown + name + toolchain.Unknown
}

// sampleOf is a value with which the rest of the text can be validated.
func sampleOf(name, before string, isAddress bool) string {
	switch {
	case isAddress && before == "" && strings.HasPrefix(name, server.OwnURLVariable):
		return "http://localhost"
	case isAddress && before == "":
		return "/"
	default:
		return "1"
	}
}

// IsRunVariable reports whether verify itself sets the variable.
func IsRunVariable(name string) bool {
	isOf := func(own string) bool { return name == own || strings.HasPrefix(name, own+"_") }
	return name == server.TmpVariable || isOf(server.OwnURLVariable) || isOf(server.OwnPortVariable)
}

func startsWithOtherURL(address string) bool {
	return strings.HasPrefix(address, toolchain.Unknown+server.OwnURLVariable+"_")
}

func capturedNames(routes []table) map[string]bool {
	names := map[string]bool{}
	for _, t := range routes {
		captures, _ := t["capture"].(table)
		for name := range captures {
			names[name] = true
		}
	}
	return names
}

func (d *decoder) expand(f field, text string) string {
	text, err := expand.InContext(text, func(name, before string) (string, bool) {
		if d.late != nil && (d.captured[name] || IsRunVariable(name)) {
			return d.postpone(f, name, before), true
		}
		value, ok := os.LookupEnv(name)
		d.expanded = append(d.expanded, value)
		if f.key == "body" && !f.inMap {
			value = d.inBody(value, before)
		}
		return value, ok
	})
	d.unset = cmp.Or(d.unset, err)
	return text
}

// markCaptures is for the keys in which only captures expand, such as contains.
func (d *decoder) markCaptures(f field, text string) string {
	if len(d.captured) == 0 || !f.inMap && slices.Contains(codeKeys, f.key) || !slices.ContainsFunc(expand.Names(text), func(name string) bool { return d.captured[name] }) {
		return text
	}
	text, _ = expand.InContext(text, func(name, before string) (string, bool) { // any other name stays as it is written
		if !d.captured[name] {
			return "", false
		}
		return d.postpone(f, name, before), true
	})
	return text
}

func (d *decoder) postpone(f field, name, before string) string {
	if !slices.Contains(d.lateNames, name) {
		d.lateNames = append(d.lateNames, name)
	}
	return d.late(name, before, !f.inMap && slices.Contains(addressKeys, f.key))
}

// Bind returns a copy of a check's Settings or Source, or of a part of them, with the run's variables in place.
// Each value is escaped for where it stands. A variable that the run does not have comes from the environment.
func Bind[T any](settings T, variables map[string]string) (T, error) {
	b := binder{variables: variables}
	bound := b.bind(reflect.ValueOf(&settings).Elem(), expand.Plain)
	return bound.Interface().(T), b.unset
}

type binder struct {
	variables map[string]string
	unset     error
}

func (b *binder) bind(value reflect.Value, escape expand.Escaper) reflect.Value {
	bound := reflect.New(value.Type()).Elem()
	bound.Set(value)
	switch kind := value.Kind(); {
	case value.IsZero():
	case kind == reflect.String:
		bound.SetString(b.bindText(value.String(), escape))
	case kind == reflect.Interface:
		bound.Set(b.bind(value.Elem(), escape))
	case kind == reflect.Pointer:
		bound.Set(b.bind(value.Elem(), escape).Addr())
	case kind == reflect.Slice:
		bound.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			bound.Index(i).Set(b.bind(value.Index(i), escape))
		}
	case kind == reflect.Map:
		bound.Set(reflect.MakeMap(value.Type()))
		for key, item := range value.Seq2() {
			bound.SetMapIndex(key, b.bind(item, expand.Plain))
		}
	case kind == reflect.Struct:
		for key, f := range fieldsOf(bound.Addr().Interface()) {
			f.value.Set(b.bind(f.value, escaperOf(key, value.Interface())))
		}
	}
	return bound
}

func escaperOf(key string, settings any) expand.Escaper {
	if slices.Contains(addressKeys, key) {
		return expand.InAddress
	} else if key != "body" {
		return expand.Plain
	}
	request, isRequest := settings.(route.Settings)
	return bodyEscaper(isRequest, request.Headers)
}

// bodyEscaper returns the Escaper for the body of a request with these headers, or else of a stub.
func bodyEscaper[T any](isRequest bool, headers map[string]T) expand.Escaper {
	if !isRequest {
		return expand.InUntyped
	}
	for name, value := range headers {
		if strings.EqualFold(name, "Content-Type") {
			return expand.InRequest(fmt.Sprint(value))
		}
	}
	return expand.InRequest("")
}

func (b *binder) bindText(text string, escape expand.Escaper) string {
	var bound strings.Builder
	end := 0
	for _, span := range mark().FindAllStringIndex(text, -1) {
		bound.WriteString(text[end:span[0]])
		name := strings.Trim(text[span[0]:span[1]], toolchain.Unknown)
		value, ok := b.variables[name]
		if end = span[1]; ok {
			value = escape(value, bound.String())
		} else if value, ok = os.LookupEnv(name); !ok {
			b.unset = cmp.Or(b.unset, notGiven(name))
		}
		bound.WriteString(value)
	}
	return bound.String() + text[end:]
}

func notGiven(name string) error {
	remedy := "add the route that captures it to needs"
	if name == server.OwnURLVariable || name == server.OwnPortVariable {
		remedy = "give the check a server"
	} else if IsRunVariable(name) {
		remedy = "add that server to needs"
	}
	return fmt.Errorf("the variable %s is not set; %s", name, remedy)
}
