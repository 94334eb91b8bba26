package reports

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// jsonFormats has a row for each JSON format of test results. The first whose key exists reads the document.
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

const maxNesting = 12

// readJSON reads test results or findings, and reports whether it recognised the value.
func (r *Reader) readJSON(value gjson.Result) bool {
	for _, format := range jsonFormats {
		if value.Get(format.key).Exists() {
			counts := format.read(r, value)
			r.File = ""
			r.Count(counts)
			return true
		}
	}
	if isSARIF(value) {
		r.readSARIF(value)
		return true
	}
	return r.IsLint && r.findFindings(value, "", "", 0)
}

func countsAt(report gjson.Result, passed, failed, skipped string) checks.Counts {
	n := func(path string) int { return text.Number(report.Get(path).Raw) }
	return checks.Counts{Passed: n(passed), Failed: n(failed), Skipped: n(skipped), Unit: tally.Tests}
}

func (r *Reader) failIn(file, name string, texts ...string) {
	r.File = file
	r.Fail(name, text.Lines(strings.Join(texts, "\n")))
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
