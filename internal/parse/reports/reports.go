// Package reports reads JUnit, checkstyle, SARIF and tools' own JSON. Each format has a file.
package reports

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

// Reader reads the JSON and XML reports that a tool prints or writes to a file.
type Reader struct {
	tests.Runner
	// retried holds the failures of tests that passed later in the same report.
	retried  tests.Runner
	findings *lint.Findings
	buffer   strings.Builder
	// root is the open document's root element, or "" for JSON. depth is the current nesting.
	root  string
	depth int
	// nonReports counts the JSON values that were not reports, such as log entries.
	nonReports int
	TooLarge   bool // an XML report exceeded text.MaxDocument
	// IsCut is set if a document did not end.
	IsCut bool
	// LastLine is the number of the line on which the latest report ended.
	LastLine int
}

// After maxNonReports values that were not reports, short one-line JSON is skipped.
const maxNonReports = 1000

// NewReader returns a reader that adds the findings in reports to findings.
func NewReader(s *tests.Stream, findings *lint.Findings) *Reader {
	return &Reader{Runner: tests.Runner{Stream: s}, retried: tests.Runner{Stream: s}, findings: findings}
}

// AddTo adds the reports' test results. A failure that passed on a retry counts only if the command failed.
func (r *Reader) AddTo(all *tests.Results, badExit bool) {
	if all.Add(&r.Runner, badExit); badExit {
		all.Add(&r.retried, badExit)
	}
}

// IsOpen reports whether the last line was in the middle of a document.
func (r *Reader) IsOpen() bool {
	return r.depth > 0
}

// Read claims XML and one-line JSON reports. It leaves other JSON lines unclaimed, because a test may print a lone brace.
func (r *Reader) Read(l text.Line) bool {
	if !r.IsOpen() || r.root == "" && l.Indent == 0 && l.Text == "{" && r.depth > 1 {
		start := l.Raw[:min(len(l.Raw), 200)]
		if r.root = xmlStart.Group(start); r.root == "" && (!strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") ||
			r.nonReports > maxNonReports && len(l.Raw) < text.MaxLine && len(l.Text) > 1 || !jsonStart.Matches(start)) {
			return false
		}
		r.buffer.Reset()
		r.depth = 0
	}
	if r.root != "" {
		r.depth += xmlDepth(l.Raw, r.root)
	} else {
		r.depth += jsonDepth(l.Raw)
	}
	if !r.IsOpen() && r.buffer.Len() == 0 && len(l.Raw) <= text.MaxDocument {
		return r.parseDocument(l.Raw)
	}
	if r.buffer.Len()+len(l.Raw) > text.MaxDocument {
		r.TooLarge = r.TooLarge || r.root != ""
		r.End()
		return false
	}
	r.buffer.Grow(len(l.Raw) + 1) // Grow doubles, which leaves less garbage than append
	r.buffer.WriteString(l.Raw)
	r.buffer.WriteByte('\n')
	isXML := r.root != ""
	if !r.IsOpen() {
		r.End()
	}
	return isXML
}

// End parses the open document, even if it is incomplete.
func (r *Reader) End() {
	if s := r.buffer.String(); s != "" {
		r.IsCut = r.IsCut || r.IsLint && r.IsOpen()
		r.buffer.Reset()
		r.parseDocument(s)
	}
	r.depth = 0
}

func (r *Reader) parseDocument(s string) bool {
	before := r.findings.Reported
	if r.root != "" {
		known, whole := r.readXML(s)
		r.findings.InReports, r.LastLine = r.findings.InReports+r.findings.Reported-before, r.Number
		r.IsCut = r.IsCut || known && !whole
		r.StrayError = cmp.Or(r.StrayError, explain.FirstCrash(text.Lines(s[strings.LastIndexByte(s, '>')+1:]))) // a report often lacks its last newline
		return true
	}
	if gjson.Valid(s) && r.readJSON(gjson.Parse(s)) {
		r.findings.InReports, r.LastLine = r.findings.InReports+r.findings.Reported-before, r.Number
		return true
	}
	r.nonReports++
	return false
}

// ReadFile reads the content of a report file. Unlike Read, it returns an error if that is not a complete report.
func (r *Reader) ReadFile(s string) error {
	switch s = strings.TrimSpace(s); {
	case s == "":
		return errors.New("is empty")
	case s[0] == '<':
		known, whole := r.readXML(s)
		if known && !whole {
			return errors.New("is cut short")
		}
		if known {
			return nil
		}
	case s[0] == '{' || s[0] == '[':
		if !gjson.Valid(s) {
			return errors.New("is not valid JSON")
		}
		// A linter without findings may write any JSON.
		if report := gjson.Parse(s); r.readJSON(report) || r.IsLint {
			return nil
		}
	}
	return errors.New("is not JUnit, SARIF or checkstyle")
}
