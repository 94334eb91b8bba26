package errorpage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The keys under which APIs put each part of an error, in order of preference.
var (
	wrapperKeys = []string{"error", "err", "exception"}
	messageKeys = []string{"message", "error_description", "errorMessage", "msg", "detail", "description", "exception", "error", "reason", "title", "statusMessage"}
	listKeys    = []string{"errors", "detail", "details", "issues", "violations", "message", "error"}
	stackKeys   = []string{"stack", "traceback", "stacktrace", "stackTrace", "backtrace", "trace", "traces.Application Trace.#.trace", "extensions.stacktrace"}
	fieldKeys   = []string{"loc", "path", "field", "param", "propertyPath", "source.pointer"}
)

func (p *page) readJSON() Finding {
	if p.body = bytes.TrimPrefix(p.body, []byte("\ufeff")); !json.Valid(p.body) { // json.Valid also limits the nesting depth
		return p.readText(p.text())
	}
	document := gjson.Parse(p.text())
	e := document
	if inner := firstOf(document, wrapperKeys, gjson.Result.IsObject); inner.Exists() {
		e = inner
	}
	message := firstOf(e, messageKeys, isSpecific).Str
	problems := formatProblems(firstOf(e, listKeys, hasItems))
	if message == "" && len(problems) == 0 {
		if generic := firstOf(e, messageKeys, isString).Str; generic != "" {
			return p.exception("", generic, nil)
		}
		problems = formatProblems(document) // Rails and Django REST framework return errors by field, with no wrapper
	}
	if len(problems) > 0 {
		message = strings.TrimPrefix(strings.TrimSuffix(message, ".")+": "+strings.Join(problems, "; "), ": ")
	}
	name := firstOf(e, []string{"name", "exception", "type", "class", "error"}, func(v gjson.Result) bool {
		return v.Str != "" && exceptionName().FindString(v.Str) == v.Str
	}).Str
	if inspected, ok := strings.CutPrefix(message, "#<"); ok { // Rails sends the exception as #<KeyError: pear>
		message = strings.TrimSuffix(inspected, ">")
	}
	trace := jsonTrace(e, document)
	frames := p.framesIn(trace)
	if strings.Contains(trace, `File "`) {
		slices.Reverse(frames)
	}
	return p.exception(cmp.Or(name, exceptionNameIn(trace, message)), message, frames)
}

// HasJSONError reports whether a JSON body has an error or a message at its top level.
func HasJSONError(body []byte) bool {
	return firstOf(gjson.ParseBytes(body), []string{"error", "errors", "message"}, func(v gjson.Result) bool { return isString(v) || hasItems(v) }).Exists()
}

// exceptionNameIn returns the name from the trace's "Name: message" line.
func exceptionNameIn(trace, message string) string {
	for line := range strings.Lines(trace) {
		if name, text, _ := strings.Cut(strings.TrimSpace(line), ": "); text != "" && strings.HasPrefix(message, text) && !strings.Contains(name, " ") {
			return name
		}
	}
	return ""
}

// jsonTrace returns the stack trace as text, starting with the error's own file and line.
func jsonTrace(e, document gjson.Result) string {
	placeOf := func(v gjson.Result) string { return v.Get("file").Str + ":" + v.Get("line").String() }
	stack := firstOf(e, stackKeys, gjson.Result.Exists)
	if !stack.Exists() {
		stack = firstOf(document, stackKeys, gjson.Result.Exists)
	}
	calls := []string{placeOf(e)}
	for _, call := range stack.Array() {
		calls = append(calls, cmp.Or(call.Str, placeOf(call)))
	}
	trace := strings.Join(calls, "\n")
	if _, panicked, ok := strings.Cut(trace, "\npanic({"); ok { // in Go, the frames above panic() belong to the recovery code
		return panicked
	}
	return trace
}

const maxProblems = 10

// formatProblems formats an array of errors, or an object of errors by field.
func formatProblems(list gjson.Result) []string {
	var problems []string
	list.ForEach(func(key, item gjson.Result) bool {
		text := cmp.Or(item.Str, firstOf(item, messageKeys, isString).Str, item.Get("defaultMessage").Str, joinMessages(item, ", "))
		field := cmp.Or(key.Str, joinMessages(firstOf(item, fieldKeys, gjson.Result.Exists), "."))
		problems = append(problems, strings.TrimPrefix(field+": "+text, ": "))
		return len(problems) < maxProblems
	})
	return problems
}

func joinMessages(list gjson.Result, separator string) string {
	var parts []string
	for _, item := range list.Array() {
		parts = append(parts, cmp.Or(item.Get("message").Str, item.String()))
	}
	return strings.Join(parts, separator)
}

func firstOf(object gjson.Result, keys []string, accepts func(gjson.Result) bool) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); object.IsObject() && accepts(value) {
			return value
		}
	}
	return gjson.Result{}
}

func isString(v gjson.Result) bool   { return v.Str != "" }
func isSpecific(v gjson.Result) bool { return v.Str != "" && !isGenericPhrase(v.Str) }
func hasItems(v gjson.Result) bool   { return v.Type == gjson.JSON && len(v.Raw) > len("[]") }
