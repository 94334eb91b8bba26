// Package baseline reads and writes checks.baseline, and decides which failures it excuses.
//
// This is the only way in which a failed command passes, so anything that is not proven counts against the pass.
package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/phrase"
)

const formatVersion = 1

const (
	versionLine = "verify baseline format version "
	legend      = "# Known failures: kind | check | file or path | rule, test or status | message | count"
	totalFact   = "states its total"
	codeFact    = "exits "
)

// File is the content of checks.baseline. The zero File lists nothing.
type File struct {
	listings map[subject]*listing
	// comments holds the user's comments, by the line below them without its numbers. Those with no such line are under "".
	comments map[string][]string
}

// subject is what gives one result: a command, or one path of a check.
type subject struct {
	kind        checks.Kind
	check, path string
}

// listing is what the file says of one subject.
type listing struct {
	counts map[entry]int
	// size is that of a suite when it was listed. Its unit is empty if the file has none.
	size size
	// hasTotal is set if a linter stated its total, so that output without one has been cut short.
	hasTotal bool
	// exitCode is that of checks.Result. A higher one may mean a crash.
	exitCode int
}

type size struct {
	total, skipped int
	unit           string
	// line is where the file has it.
	line int
}

func (f *File) listingOf(s subject) *listing {
	if f.listings == nil {
		f.listings = map[subject]*listing{}
	}
	if f.listings[s] == nil {
		f.listings[s] = &listing{counts: map[entry]int{}}
	}
	return f.listings[s]
}

// Error is a file that cannot be used.
type Error struct {
	Line          int
	Problem, Hint string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s\nhint: %s", checks.Failure{Path: checks.BaselineFile, Line: e.Line}.Place(), e.Problem, e.Hint)
}

var (
	conflictMarker = lazyre.New(`^(?:<{7}|={7}|>{7}|\|{7})`)
	sizeFact       = lazyre.New(`^runs (\d{1,9}) (test|package)s?(?:, of which (\d{1,9}) skipped)?$`)
)

// Parse reads the file's text, in which the order of the lines does not matter. If a line is
// there twice, as after a merge that kept both sides, the higher number counts.
func Parse(text string) (*File, error) {
	f := &File{comments: map[string][]string{}}
	var comments []string
	var firstErr error
	number, hasVersion := 0, false
	for line := range strings.Lines(text) {
		number++
		switch line = strings.TrimSpace(line); {
		case line == "", line == legend:
			f.comments[""], comments = append(f.comments[""], comments...), nil
		case line[0] == '#':
			comments = append(comments, line)
		case strings.HasPrefix(line, versionLine):
			if err := checkVersion(number, line); err != nil {
				return nil, err // before any other, since a newer format may have other lines
			}
			hasVersion, f.comments[""], comments = true, append(f.comments[""], comments...), nil
		case firstErr != nil:
		default:
			if firstErr = f.readLine(number, line); len(comments) > 0 {
				f.comments[anchorOf(line)], comments = append(f.comments[anchorOf(line)], comments...), nil
			}
		}
	}
	if f.comments[""] = append(f.comments[""], comments...); firstErr == nil && !hasVersion && len(f.listings) > 0 {
		firstErr = &Error{1, "the line with the format's version is missing", fmt.Sprintf("start the file with `%s%d`", versionLine, formatVersion)}
	}
	return f, firstErr
}

func checkVersion(number int, line string) error {
	switch version, err := strconv.Atoi(strings.TrimSpace(line[len(versionLine):])); {
	case err != nil || version < 1:
		return &Error{number, "cannot read the format's version", fmt.Sprintf("write `%s%d`", versionLine, formatVersion)}
	case version > formatVersion:
		return &Error{number, fmt.Sprintf("a newer verify wrote this file, in format version %d; this one reads version %d", version, formatVersion), "upgrade verify"}
	default:
		return nil
	}
}

const badLineRemedy = "restore the line from git, or remove it"

func (f *File) readLine(number int, line string) error {
	if strings.IndexByte("<=>|", line[0]) >= 0 && conflictMarker().MatchString(line) {
		return &Error{number, "a merge has left a conflict marker", "keep the lines of both sides, remove the markers, and run `verify baseline --prune`"}
	}
	var buffer [6]string
	fields := appendFields(buffer[:0], line)
	s := subject{kind: checks.Kind(fields[0])}
	if len(fields) != 3 && len(fields) != len(buffer) || !slices.Contains(checks.Kinds(), s.kind) {
		return &Error{number, "cannot read this line; want kind | check | file or path | rule, test or status | message | count", badLineRemedy}
	}
	if s.check = fields[1]; len(fields) == 3 {
		for fact := range strings.SplitSeq(fields[2], ";") {
			if err := f.listingOf(s).readFact(number, strings.TrimSpace(fact)); err != nil {
				return err
			}
		}
		return nil
	}
	count, err := strconv.Atoi(fields[5])
	if err != nil || count < 1 || count > 1<<30 {
		return &Error{number, "the count at the end of the line is not a number above 0", badLineRemedy}
	}
	e := entry{fields[2], fields[3], fields[4]}
	if !isCommand(s.kind) {
		s.path = e.place
	}
	counts := f.listingOf(s).counts
	counts[e] = max(counts[e], count)
	return nil
}

// appendFields splits a line at each bar that has no backslash before it.
func appendFields(fields []string, line string) []string {
	start := 0
	for i := range len(line) {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			fields, start = append(fields, strings.TrimSpace(line[start:i])), i+1
		}
	}
	return append(fields, strings.TrimSpace(line[start:]))
}

func (l *listing) readFact(number int, fact string) error {
	if fact == totalFact {
		l.hasTotal = true
		return nil
	}
	if code, err := strconv.Atoi(strings.TrimPrefix(fact, codeFact)); err == nil && strings.HasPrefix(fact, codeFact) {
		l.exitCode = max(l.exitCode, code)
		return nil
	}
	m := sizeFact().FindStringSubmatch(fact)
	if m == nil {
		return &Error{number, "cannot read this line; want `runs 12 tests`, or a failure with its six fields", badLineRemedy}
	}
	total, _ := strconv.Atoi(m[1])
	skipped, _ := strconv.Atoi(m[3])
	if total >= l.size.total {
		l.size = size{total, skipped, m[2] + "s", number}
	}
	return nil
}

// anchorOf is the same for a line whatever its count or size is.
func anchorOf(line string) string {
	fields := appendFields(nil, line)
	return strings.Join(fields[:len(fields)-1], "|")
}

// Text returns the file's sorted text, with each comment above the line that it was above.
func (f *File) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%d\n%s\n", versionLine, formatVersion, legend)
	for _, comment := range f.comments[""] {
		text.WriteString(comment + "\n")
	}
	write := func(fields ...string) {
		line := strings.ReplaceAll(strings.ReplaceAll(strings.Join(fields, " | "), "  ", " "), "  ", " ")
		if len(f.comments) > 1 {
			for _, comment := range f.comments[anchorOf(line)] {
				text.WriteString(comment + "\n")
			}
		}
		text.WriteString(line + "\n")
	}
	var last subject
	for _, s := range slices.SortedFunc(maps.Keys(f.listings), subject.compare) {
		l := f.listings[s]
		if len(l.counts) == 0 {
			continue
		}
		if s.kind != last.kind || isCommand(s.kind) {
			text.WriteString("\n")
		}
		last = s
		if facts := l.facts(); facts != "" {
			write(string(s.kind), s.check, facts)
			text.WriteString("\n") // git merges two edits only if a line lies between them
		}
		for _, e := range slices.SortedFunc(maps.Keys(l.counts), entry.compare) {
			write(string(s.kind), s.check, e.place, e.name, e.message, strconv.Itoa(l.counts[e]))
		}
	}
	return text.String()
}

func (l *listing) facts() string {
	var facts []string
	if l.hasTotal {
		facts = append(facts, totalFact)
	}
	if runs := "runs " + phrase.Count(l.size.total, strings.TrimSuffix(l.size.unit, "s")); l.size.skipped > 0 {
		facts = append(facts, fmt.Sprintf("%s, of which %d skipped", runs, l.size.skipped))
	} else if l.size.unit != "" {
		facts = append(facts, runs)
	}
	if l.exitCode > 0 {
		facts = append(facts, codeFact+strconv.Itoa(l.exitCode))
	}
	return strings.Join(facts, "; ")
}

func (s subject) compare(other subject) int {
	return cmp.Or(cmp.Compare(s.kind, other.kind), cmp.Compare(s.check, other.check), cmp.Compare(s.path, other.path))
}

func isCommand(kind checks.Kind) bool {
	return kind == checks.Tests || kind == checks.Lint
}
