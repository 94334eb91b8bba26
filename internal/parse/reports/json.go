package reports

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// jsonFormats has a row for each test runner's JSON format. The first whose key is in the document reads it.
var jsonFormats = []struct {
	key  string
	read func(*Reader, gjson.Result) checks.Counts
}{
	{"numTotalTests", (*Reader).readJest},
	{"stats.passes", (*Reader).readMocha},
	{"summary.example_count", (*Reader).readRSpec},
	{"stats.unexpected", (*Reader).readPlaywright},
}

var jsonStart = pattern.New(`^(?:\{\s*(?:"|$)|\[\s*(?:\{|$))`)

// maxNesting bounds the search for findings in a document.
const maxNesting = 12

// readJSON reports whether the value is a report of tests, or holds findings.
func (d *Reader) readJSON(value gjson.Result) bool {
	for _, format := range jsonFormats {
		if value.Get(format.key).Exists() {
			counts := format.read(d, value)
			d.File = ""
			d.Count(counts)
			return true
		}
	}
	if isSARIF(value) {
		d.readSARIF(value)
		return true
	}
	return d.findings.IsLint && d.findFindings(value, "", "", 0)
}

// countsAt reads the counts at the given gjson paths.
func countsAt(report gjson.Result, passed, failed, skipped string) checks.Counts {
	n := func(path string) int { return text.Number(report.Get(path).Raw) }
	return checks.Counts{Passed: n(passed), Failed: n(failed), Skipped: n(skipped), Unit: tally.Tests}
}

func (d *Reader) failIn(file, name string, texts ...string) {
	d.File = file
	d.Fail(name, text.Lines(strings.Join(texts, "\n")))
}

func stringsIn(array gjson.Result) []string {
	var texts []string
	for _, value := range array.Array() {
		texts = append(texts, value.Str)
	}
	return texts
}

func jsonDepth(s string) int {
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth
}
