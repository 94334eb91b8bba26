package lint

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// NotFormatted is the message for a file that a formatter would change.
const NotFormatted = "is not formatted"

// IsUnformatted reports whether a finding may be one that a formatter mends.
func IsUnformatted(f checks.Failure) bool {
	return f.Message == NotFormatted || f.Message == Listed || strings.HasPrefix(f.Message, unsorted) || formatterOfRule(f.Rule) != ""
}

const unsorted = "Imports are incorrectly sorted"

// formatterOfRule returns the command of the formatter that reports its findings under a rule, or "".
func formatterOfRule(rule string) string {
	switch rule {
	case "unformatted":
		return "ruff format --check {files}"
	case "format":
		return "npx biome format {files}"
	case "-Wclang-format-violations":
		return "clang-format -n {files}"
	default:
		return ""
	}
}

// fileLists are the lines in which a formatter names a file, each with the formatter's command.
var fileLists = []struct {
	line    *pattern.Pattern
	command string
}{
	{pattern.New(`^\[warn\] (.+)$`), "npx prettier --check {files}"},
	{pattern.New(`^would reformat (.+)$`), "black --check {files}"},
	{pattern.New(`^Would reformat: (.+)$`), "ruff format --check {files}"},
	{pattern.New(`^from (/.+|[A-Z]:\\.+):$`), ""}, // Deno and dprint
}

// formatters reads a formatter's list or diff of the files that it would change.
type formatters struct {
	*Findings
	// file is the file of the current diff, and line the number of its next line.
	file     string
	line     int
	reported bool
	// inMixList is set below the heading of mix format's files.
	inMixList bool
}

var (
	mixFile         = pattern.New(`^(?:\* )?(\S.*\.(?:exs?|heex))$`)
	unsortedImports = pattern.New(`^ERROR: (.+) (` + unsorted + `.*)$`) // isort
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
	if name, command := r.listedFile(l); name != "" {
		r.Formatter = cmp.Or(r.Formatter, command)
		r.Report(Finding{At: place.Place{Path: name}, Message: NotFormatted})
	} else if m := unsortedImports.Find(l.Text); m != nil && place.IsPath("./"+m[1]) {
		r.Formatter = cmp.Or(r.Formatter, "isort --check {files}")
		r.Report(Finding{At: place.Place{Path: m[1]}, Message: m[2]})
	} else if m := prettierError.Find(l.Text); m != nil {
		r.Report(Finding{At: place.At(m[1], m[3]), Column: text.Number(m[4]), Severity: "error", Message: m[2]})
	} else if m := parseError.Find(l.Text); m != nil && place.IsPath(m[1]) {
		r.Report(Finding{At: place.At(m[1], m[2]+m[4]), Severity: "error", Message: m[3], Blocking: true})
	} else if name := diffFile.Group(l.Raw); name != "" {
		r.file, r.reported = name, false
	} else if m := rustfmtHunk.Find(l.Text); m != nil {
		r.file, r.line, r.reported = m[1], text.Number(m[2]), r.reported && r.file == m[1]
		r.Formatter = cmp.Or(r.Formatter, "cargo fmt --check")
	} else {
		return r.file != "" && r.readDiff(l)
	}
	return true
}

func (r *formatters) listedFile(l text.Line) (name, command string) {
	if r.inMixList = r.inMixList || l.Raw == "The following files are not formatted:"; r.inMixList && place.IsPath(mixFile.Group(l.Text)) {
		return mixFile.Group(l.Text), "mix format --check-formatted"
	}
	for _, list := range fileLists {
		if name := list.line.Group(l.Text); name != "" && (place.IsPath("./"+name) || place.IsPath(name)) && !strings.HasSuffix(name, ".") {
			return name, list.command
		}
	}
	return "", ""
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
			r.Report(Finding{At: place.Place{Path: r.file, Line: r.line}, Message: NotFormatted})
			r.reported = true
		}
		if len(l.Text) > 1 {
			r.addDetail(l.Text)
		}
	}
	return true
}
