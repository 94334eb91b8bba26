// Package place finds paths and stack frames in text, and decides which of them are in the project's code.
package place

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// Place is a file and a line number.
type Place struct {
	Path string
	Line int
	// Scope is the Go or Java package of a file that was printed without its directory.
	Scope string
	// Frame is the line of a stack trace that gave the place. Source is the statement that it quoted, and
	// Arguments are the values that its function was called with.
	Frame, Source, Arguments string
}

// At returns the place for a path and a line number in digits.
func At(path, line string) Place {
	return Place{Path: path, Line: text.Number(line)}
}

// String returns "path:line", or the path alone if there is no line.
func (p Place) String() string {
	return checks.Failure{Path: p.Path, Line: p.Line}.Place()
}

const (
	pathStem = `(?:file://|[A-Za-z]:)?(?:[\pL\pN_.@~+/\\-]|/[(\[]+[\w.@-]+[)\]]+)*[\pL\pN_)\]]`
	// fileName matches a path within prose, so it allows no spaces.
	fileName = `(` + pathStem + `\.[A-Za-z]\w{0,9})`
	// sourceExtension distinguishes the place list.c(7) from the call list.push(7).
	sourceExtension = `\.(?:[ch](?:pp|xx|c|h)?|[cf]s|vb|[cm]?[jt]sx?|vue|php|d|pas|nim|f\d*|cu|inl|ipp)`
)

var (
	plainPlace = pattern.New(`(?:^|[^\pL\pN_.@~+/\\:-]|: ?)` + fileName + `:(\d+)`)
	// notations are other ways to write a place. Their groups are the path and the line.
	notations = []*pattern.Pattern{
		pattern.New(`(?:[Ff]ile:? )?["']` + fileName + `["'],? (?:at |on )?line:? (\d+)`), // File "a.py", line 3
		pattern.New(fileName + `(?:, |: ?| | on | at | \()[Ll]ine:? (\d+)`),               // a.pl line 3
		pattern.New(`(` + pathStem + sourceExtension + `) ?\((\d+)(?:[,:] ?\d+)*\)`),      // a.cs(3,9)
		pattern.New(fileName + `:\[(\d+)(?:,\d+)?\]`),                                     // A.java:[3,9]
		pattern.New(fileName + ` @ (\d+)`),                                                // a.lua @ 3
	}
	// Babel and Prettier put the position after the message.
	trailingPosition = pattern.New(fileName + `(: .*) \((\d+):\d+\):?$`)
	lineFirst        = pattern.New(`\bline(?: (\d+) (?:of|in)|: (\d+)) (?:file )?` + fileName) // line 3 of a.sql
	sourceFile       = pattern.New(sourceExtension + `$`)
	hostName         = pattern.New(`^[\w.-]+\.(?:com|org|net|io|dev|local|internal|test|invalid)$`)
)

// Normalize rewrites every place in s as path:line.
func Normalize(s string) string {
	if !strings.Contains(s, ".") {
		return s
	}
	for _, notation := range notations {
		s = notation.Replace(s, "$1:$2")
	}
	return lineFirst.Replace(trailingPosition.Replace(s, "$1:$3$2"), "$3:$1$2")
}

// Find returns the first place anywhere in s.
func Find(s string) (Place, bool) {
	m := plainPlace.Find(Normalize(s))
	if m == nil || hostName.Matches(m[1]) {
		return Place{}, false
	}
	return At(m[1], m[2]), true
}

// Cut parses the place at the start of s: path:line, path:line:column, path(line,column) or
// path:[line,column]. The path may contain spaces.
func Cut(s string) (at Place, column int, rest string, ok bool) {
	for i := 1; i < min(len(s)-1, 400); i++ {
		if s[i] != ':' && s[i] != '(' {
			continue
		}
		position, closer := s[i+1:], ""
		if s[i] == '(' {
			closer = ")"
		} else if position[0] == '[' {
			position, closer = position[1:], "]"
		}
		if at.Line, rest = text.CutNumber(position); len(rest) == len(position) {
			continue
		}
		for len(rest) > 1 && strings.IndexByte(":,-.", rest[0]) >= 0 && text.IsDigit(rest[1]) {
			var n int
			if n, rest = text.CutNumber(rest[1:]); column == 0 {
				column = n
			}
		}
		at.Path = s[:i]
		rest, ok = strings.CutPrefix(rest, closer)
		ok = ok && (closer != ")" || sourceFile.Matches(at.Path) || column > 0 && strings.HasPrefix(rest, ":"))
		return at, column, rest, ok && IsPath(at.Path) && (rest == "" || rest[0] == ':' || rest[0] == ' ' || rest[0] == '\t')
	}
	return Place{}, 0, "", false
}

// IsPath reports whether s looks like a file path rather than prose, a time or a network address.
func IsPath(s string) bool {
	if s == "" || text.IsDigit(s[len(s)-1]) && !strings.ContainsAny(s, "._") {
		return false
	}
	s = strings.TrimPrefix(s, "file://")
	if IsAbsolute(s) && s[0] != '/' {
		s = s[2:]
	}
	if strings.ContainsAny(s, ":\"'`<>|=*\t{") || text.ContainsAny(s, "  ", " /", " ./", ", ") {
		return false
	}
	base := s[strings.LastIndexAny(s, `/\`)+1:]
	if first, _, spaced := strings.Cut(s, " "); spaced && !strings.ContainsAny(first, `/\`) || spaced && text.IsDigit(s[0]) {
		return false
	}
	if dot := strings.LastIndexByte(base, '.'); dot >= 0 {
		extension := base[dot+1:]
		return extension != "" && len(extension) <= 16 && text.IsLetter(extension[0]) && !strings.ContainsAny(extension, " ()[]") && !hostName.Matches(s)
	}
	return base != "" && !strings.Contains(s, " ") && (base != s && text.IsLetter(base[0]) || strings.HasSuffix(base, "file"))
}

// IsAbsolute recognises both Unix and Windows paths, because output may come from a container.
func IsAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || len(path) > 2 && text.IsLetter(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}
