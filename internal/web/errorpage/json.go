package errorpage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The keys under which APIs put each part of an error, the most telling first.
var (
	wrapperKeys = []string{"error", "err", "exception"}
	messageKeys = []string{"message", "error_description", "errorMessage", "msg", "detail", "description", "exception", "error", "reason", "title", "statusMessage"}
	listKeys    = []string{"errors", "detail", "details", "issues", "violations", "message", "error"}
	stackKeys   = []string{"stack", "traceback", "stacktrace", "stackTrace", "backtrace", "trace", "traces.Application Trace.#.trace", "extensions.stacktrace"}
	fieldKeys   = []string{"loc", "path", "field", "param", "propertyPath", "source.pointer"}
)

func (p *page) readJSON() Finding {
	if p.body = bytes.TrimPrefix(p.body, []byte("\ufeff")); !json.Valid(p.body) { // which also bounds its depth
		return p.readText(p.text())
	}
	whole := gjson.Parse(p.text())
	e := whole
	if inner := firstOf(whole, wrapperKeys, gjson.Result.IsObject); inner.Exists() {
		e = inner
	}
	message := firstOf(e, messageKeys, isTelling).Str
	problems := problemsIn(firstOf(e, listKeys, isFilled))
	if message == "" && len(problems) == 0 {
		if stock := firstOf(e, messageKeys, isString).Str; stock != "" {
			return p.exception("", stock, nil)
		}
		problems = problemsIn(whole) // Rails and Django REST framework list them by field, with no wrapper
	}
	if len(problems) > 0 {
		message = strings.TrimPrefix(strings.TrimSuffix(message, ".")+": "+strings.Join(problems, "; "), ": ")
	}
	name := firstOf(e, []string{"name", "exception", "type", "class", "error"}, func(v gjson.Result) bool {
		return v.Str != "" && exceptionName().FindString(v.Str) == v.Str
	}).Str
	if inspected, ok := strings.CutPrefix(message, "#<"); ok { // as Rails gives an exception
		message = strings.TrimSuffix(inspected, ">")
	}
	trace := jsonTrace(e, whole)
	frames := p.framesIn(trace)
	if strings.Contains(trace, `File "`) {
		slices.Reverse(frames)
	}
	return p.exception(cmp.Or(name, nameIn(trace, message)), message, frames)
}

// nameIn finds the exception's name where a trace repeats its message.
func nameIn(trace, message string) string {
	for line := range strings.Lines(trace) {
		if name, said, _ := strings.Cut(strings.TrimSpace(line), ": "); said != "" && strings.HasPrefix(message, said) && !strings.Contains(name, " ") {
			return name
		}
	}
	return ""
}

// jsonTrace gives the stack as text, with the error's own place first.
func jsonTrace(e, whole gjson.Result) string {
	placeOf := func(v gjson.Result) string { return v.Get("file").Str + ":" + v.Get("line").String() }
	stack := firstOf(e, stackKeys, gjson.Result.Exists)
	if !stack.Exists() {
		stack = firstOf(whole, stackKeys, gjson.Result.Exists)
	}
	calls := []string{placeOf(e)}
	for _, call := range stack.Array() {
		calls = append(calls, cmp.Or(call.Str, placeOf(call)))
	}
	trace := strings.Join(calls, "\n")
	if _, panicked, ok := strings.Cut(trace, "\npanic({"); ok { // above it stands the code that recovered
		return panicked
	}
	return trace
}

const maxProblems = 10

// problemsIn words a list of errors, or a table of them by field.
func problemsIn(list gjson.Result) []string {
	var problems []string
	list.ForEach(func(key, item gjson.Result) bool {
		text := cmp.Or(item.Str, firstOf(item, messageKeys, isString).Str, item.Get("defaultMessage").Str, joined(item, ", "))
		field := cmp.Or(key.Str, joined(firstOf(item, fieldKeys, gjson.Result.Exists), "."))
		problems = append(problems, strings.TrimPrefix(field+": "+text, ": "))
		return len(problems) < maxProblems
	})
	return problems
}

func joined(list gjson.Result, separator string) string {
	var parts []string
	for _, item := range list.Array() {
		parts = append(parts, cmp.Or(item.Get("message").Str, item.String()))
	}
	return strings.Join(parts, separator)
}

func firstOf(object gjson.Result, keys []string, fits func(gjson.Result) bool) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); object.IsObject() && fits(value) {
			return value
		}
	}
	return gjson.Result{}
}

func isString(v gjson.Result) bool  { return v.Str != "" }
func isTelling(v gjson.Result) bool { return v.Str != "" && !isStockPhrase(v.Str) }
func isFilled(v gjson.Result) bool  { return v.Type == gjson.JSON && len(v.Raw) > len("[]") }
