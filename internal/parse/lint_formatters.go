package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

const notFormatted = "is not formatted"

// formatters reads what formatters say of the files they would change: their names, or a diff.
type formatters struct {
	*findings
	// file is that of the diff being read, and line its next line.
	file     string
	line     int
	reported bool
}

var (
	unformatted   = re(`^(?:\[warn\] (.+)|[Ww]ould reformat:? (.+))$`)
	unsorted      = re(`^ERROR: (.+) (Imports are incorrectly sorted.*)$`)
	prettierError = re(`^\[error\] (.+?): (\w*Error: .*) \((\d+):(\d+)\)$`)
	// unparsed is how Black and Ruff give up on a file.
	unparsed    = re(`^error: (?:cannot format|Failed to parse) (.+?)(?::(\d+):\d+)?: (.*?)(?:: (\d+):\d+(?:: .*)?)?$`)
	diffFile    = re(`^\+\+\+ (?:b/)?([^\t]+?)(?::after)?(?:\t.*)?$`)
	diffHunk    = re(`^@@ -(\d+)`)
	rustfmtHunk = re(`^Diff in (.+?)(?::| at line )(\d+):$`)
)

func (r *formatters) read(l line, spent bool) bool {
	if spent || !r.lint {
		return false
	}
	if name := unformatted.group(l.text); name != "" && isPath("./"+name) && !strings.HasSuffix(name, ".") {
		r.report(finding{at: place{path: name}, message: notFormatted})
	} else if m := unsorted.find(l.text); m != nil && isPath("./"+m[1]) {
		r.report(finding{at: place{path: m[1]}, message: m[2]})
	} else if m := prettierError.find(l.text); m != nil {
		r.report(finding{at: place{path: m[1], line: number(m[3])}, column: number(m[4]), severity: "error", message: m[2]})
	} else if m := unparsed.find(l.text); m != nil && isPath(m[1]) {
		r.report(finding{at: place{path: m[1], line: number(m[2] + m[4])}, severity: "error", message: m[3]})
	} else if name := diffFile.group(l.raw); name != "" {
		r.file, r.reported = name, false
	} else if m := rustfmtHunk.find(l.text); m != nil {
		r.file, r.line, r.reported = m[1], number(m[2]), r.reported && r.file == m[1]
	} else {
		return r.file != "" && r.readDiff(l)
	}
	return true
}

// readDiff reports a file at its first change.
func (r *formatters) readDiff(l line) bool {
	switch start := diffHunk.group(l.raw); {
	case start != "":
		r.line = number(start)
	case l.raw == "" || l.indent > 0:
		r.line++
	case strings.HasPrefix(l.raw, "--- ") || !isChange(l.raw) && l.raw[0] != '\\':
		r.file = ""
		return false
	default:
		if !r.reported {
			r.report(finding{at: place{path: r.file, line: r.line}, message: notFormatted})
			r.reported = true
		}
		if len(l.text) > 1 {
			r.elaborate(l.text)
		}
	}
	return true
}

// listedFiles reads output that is little but a list of files, as that of gofmt -l.
func (p *project) listedFiles(lines []line) []checks.Failure {
	var listed collector
	others, alarmed := 0, false
	for _, l := range lines {
		if l.indent == 0 && isPath(l.text) {
			listed.add(p.tidy(checks.Failure{Path: p.locate(place{path: l.text}).path, Message: "is listed"}), 0)
		} else if l.text != "" && !chatter.matches(l.text) && !strings.HasPrefix(l.text, "> ") {
			others, alarmed = others+1, alarmed || strong.matches(l.text) || exception.matches(l.text)
		}
	}
	if alarmed || others > 1 && others*4 > len(listed.kept) {
		return nil
	}
	return listed.all()
}
