package reports

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

// documents reads the JSON and XML reports that a tool prints or writes.
type Reader struct {
	tests.Runner
	// retried holds the failures of tests that passed later in the same report.
	retried  tests.Runner
	findings *lint.Findings
	buffer   strings.Builder
	// root is the open XML document's first element, and depth the nesting of either kind.
	root  string
	depth int
	// fruitless counts the JSON values that were no report, such as a test's logs.
	nonReports int
	TooLarge   bool
}

// maxFruitless is how many such values are looked into before only large ones are.
const maxNonReports = 1000

func NewReader(s *tests.Stream, findings *lint.Findings) *Reader {
	return &Reader{Runner: tests.Runner{Stream: s}, retried: tests.Runner{Stream: s}, findings: findings}
}

func (d *Reader) AddTo(all *tests.Results, badExit bool) {
	if all.Add(&d.Runner, badExit); badExit {
		all.Add(&d.retried, badExit)
	}
}

func (d *Reader) IsOpen() bool {
	return d.depth > 0
}

// read claims the lines of XML. Those of JSON stay open to others, since a test may print a lone brace.
func (d *Reader) Read(l text.Line) bool {
	if !d.IsOpen() || d.root == "" && l.Indent == 0 && l.Text == "{" && d.depth > 1 {
		start := l.Raw[:min(len(l.Raw), 200)]
		if d.root = xmlStart.Group(start); d.root == "" && (!strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") ||
			d.nonReports > maxNonReports && len(l.Raw) < text.MaxLine && len(l.Text) > 1 || !jsonStart.Matches(start)) {
			return false
		}
		d.buffer.Reset()
		d.depth = 0
	}
	if d.root != "" {
		d.depth += xmlDepth(l.Raw, d.root)
	} else {
		d.depth += jsonDepth(l.Raw)
	}
	if !d.IsOpen() && d.buffer.Len() == 0 && len(l.Raw) <= text.MaxDocument {
		return d.parseDocument(l.Raw)
	}
	if d.buffer.Len()+len(l.Raw) > text.MaxDocument {
		d.TooLarge = d.TooLarge || d.root != ""
		d.End()
		return false
	}
	d.buffer.Grow(len(l.Raw) + 1) // doubles, which leaves less garbage than append does
	d.buffer.WriteString(l.Raw)
	d.buffer.WriteByte('\n')
	isXML := d.root != ""
	if !d.IsOpen() {
		d.End()
	}
	return isXML
}

func (d *Reader) End() {
	if s := d.buffer.String(); s != "" {
		d.buffer.Reset()
		d.parseDocument(s)
	}
	d.depth = 0
}

func (d *Reader) parseDocument(s string) bool {
	if d.root != "" {
		d.readXML(s)
		return true
	}
	if gjson.Valid(s) && d.readJSON(gjson.Parse(s)) {
		return true
	}
	d.nonReports++
	return false
}

// readFile is stricter than read, since the user has said that the file is a report.
func (d *Reader) ReadFile(s string) error {
	switch s = strings.TrimSpace(s); {
	case s == "":
		return errors.New("is empty")
	case s[0] == '<':
		known, whole := d.readXML(s)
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
		// A linter that found nothing may write any shape.
		if report := gjson.Parse(s); d.readJSON(report) || d.findings.IsLint {
			return nil
		}
	}
	return errors.New("is not JUnit, SARIF or checkstyle")
}
