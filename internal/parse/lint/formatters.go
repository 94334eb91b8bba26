package lint

import (
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

const notFormatted = "is not formatted"

// formatters reads a formatter's list or diff of the files that it would change.
type formatters struct {
	*Findings
	// file is the file of the current diff, and line the number of its next line.
	file     string
	line     int
	reported bool
}

var (
	unformatted     = pattern.New(`^(?:\[warn\] (.+)|[Ww]ould reformat:? (.+))$`)     // Prettier, Black, Ruff
	unsortedImports = pattern.New(`^ERROR: (.+) (Imports are incorrectly sorted.*)$`) // isort
	prettierError   = pattern.New(`^\[error\] (.+?): (\w*Error: .*) \((\d+):(\d+)\)$`)
	// parseError matches Black's and Ruff's message for a file that they cannot parse.
	parseError  = pattern.New(`^error: (?:cannot format|Failed to parse) (.+?)(?::(\d+):\d+)?: (.*?)(?:: (\d+):\d+(?:: .*)?)?$`)
	diffFile    = pattern.New(`^\+\+\+ (?:b/)?([^\t]+?)(?::after)?(?:\t.*)?$`)
	diffHunk    = pattern.New(`^@@ -(\d+)`)
	rustfmtHunk = pattern.New(`^Diff in (.+?)(?::| at line )(\d+):$`)
)

func (r *formatters) Read(l text.Line, claimed bool) bool {
	if claimed || !r.IsLint {
		return false
	}
	if name := unformatted.Group(l.Text); name != "" && place.IsPath("./"+name) && !strings.HasSuffix(name, ".") {
		r.Report(Finding{At: place.Place{Path: name}, Message: notFormatted})
	} else if m := unsortedImports.Find(l.Text); m != nil && place.IsPath("./"+m[1]) {
		r.Report(Finding{At: place.Place{Path: m[1]}, Message: m[2]})
	} else if m := prettierError.Find(l.Text); m != nil {
		r.Report(Finding{At: place.At(m[1], m[3]), Column: text.Number(m[4]), Severity: "error", Message: m[2]})
	} else if m := parseError.Find(l.Text); m != nil && place.IsPath(m[1]) {
		r.Report(Finding{At: place.At(m[1], m[2]+m[4]), Severity: "error", Message: m[3]})
	} else if name := diffFile.Group(l.Raw); name != "" {
		r.file, r.reported = name, false
	} else if m := rustfmtHunk.Find(l.Text); m != nil {
		r.file, r.line, r.reported = m[1], text.Number(m[2]), r.reported && r.file == m[1]
	} else {
		return r.file != "" && r.readDiff(l)
	}
	return true
}

// readDiff reports a file at its first change.
func (r *formatters) readDiff(l text.Line) bool {
	switch start := diffHunk.Group(l.Raw); {
	case start != "":
		r.line = text.Number(start)
	case l.Raw == "" || l.Indent > 0:
		r.line++
	case strings.HasPrefix(l.Raw, "--- ") || !explain.IsDiffLine(l.Raw) && l.Raw[0] != '\\':
		r.file = ""
		return false
	default:
		if !r.reported {
			r.Report(Finding{At: place.Place{Path: r.file, Line: r.line}, Message: notFormatted})
			r.reported = true
		}
		if len(l.Text) > 1 {
			r.addDetail(l.Text)
		}
	}
	return true
}
