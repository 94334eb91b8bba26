package reports

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Linters' JSON formats differ mainly in their field names. Each list has the gjson paths that Code
// Climate, ESLint, Ruff, RuboCop, Cargo and others use for one part of a finding.
var (
	jsonMessage  = []string{"message.text", "message", "Text", "text", "description", "issue_text", "reason", "extra.message", "msg"}
	jsonPath     = []string{"filePath", "filename", "file", "path", "location.path.file", "location.path", "location.file", "Pos.Filename", "spans.#(is_primary==true).file_name", "file_path", "fileName", "filepath"}
	jsonLine     = []string{"line", "line_number", "lineNumber", "location.row", "location.line", "location.start.line", "location.lines.begin", "location.positions.begin.line", "location.range.start.line", "Pos.Line", "spans.#(is_primary==true).line_start", "labels.0.span.line", "start.line", "line_from", "start_line_no"}
	jsonColumn   = []string{"column", "location.column", "Pos.Column"}
	jsonRule     = []string{"ruleId", "code.code", "code.value", "code", "rule", "cop_name", "check_name", "check_id", "test_id", "FromLinter", "symbol", "category", "identifier", "ruleNames.0"}
	jsonSeverity = []string{"level", "severity", "Severity", "type"}
)

// findFindings searches for objects with a message and a place. An enclosing object's field or key may
// name the file, and go vet uses a key for the rule.
func (r *Reader) findFindings(value gjson.Result, file, key string, depth int) (found bool) {
	if value.IsObject() {
		file = cmp.Or(textAt(value, jsonPath), file)
		if source := value.Get("source").Str; value.Get("warnings").IsArray() {
			file = source // Stylelint
		}
		if f, ok := jsonFinding(value, file, key); ok {
			r.findings.Report(f)
			return true
		}
	}
	for name, child := range value.ForEach {
		if child.Type == gjson.JSON && depth < maxNesting && name.Str != "suppressedMessages" {
			inner := file
			if place.IsPath(name.Str) {
				inner = name.Str
			}
			found = r.findFindings(child, inner, cmp.Or(name.Str, key), depth+1) || found
		}
	}
	return found
}

func jsonFinding(object gjson.Result, file, key string) (lint.Finding, bool) {
	message := textAt(object, jsonMessage)
	if message == "" || object.Get("message").IsObject() && !object.Get("message.text").Exists() {
		return lint.Finding{}, false
	}
	f := lint.Finding{At: place.At(file, textAt(object, jsonLine)), Column: text.Number(textAt(object, jsonColumn)), Rule: textAt(object, jsonRule)}
	if at, column, _, ok := place.Cut(object.Get("posn").Str); ok {
		f.At, f.Column, f.Rule = at, column, key
	}
	if start := object.Get("range.start.line"); start.Exists() && f.At.Line == 0 {
		f.At.Line = int(start.Int()) + 1 // the language server protocol counts from zero
	}
	if object.Get("code").Type == gjson.Number && object.Get("endColumn").Exists() {
		f.Rule = "SC" + f.Rule
	}
	switch f.Severity = textAt(object, jsonSeverity); f.Severity {
	case "1":
		f.Severity = "warning"
	case "2":
		f.Severity = "error"
	}
	if lines := text.Texts(text.Lines(message)); len(lines) > 0 {
		f.Message, f.Detail = strings.TrimPrefix(lines[0], f.Rule+": "), lines[1:]
		f.Detail = append(f.Detail, object.Get("spans.#(is_primary==true).label").Str)
	}
	return f, f.At.Path != "" || object.Get("ruleId").Exists()
}

// textAt returns the first string or number found at the paths.
func textAt(object gjson.Result, paths []string) string {
	for _, path := range paths {
		if name, _, _ := strings.Cut(path, "."); !strings.Contains(object.Raw, name) {
			continue // much faster than Get
		}
		if value := object.Get(path); value.Type == gjson.Number || value.Str != "" {
			return value.String()
		}
	}
	return ""
}
