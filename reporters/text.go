// Package reporters turns results into text, colour, JSON, JUnit and GitHub
// annotations. Every function is pure, and only the text ones trim.
package reporters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// The tags that start the lines of a summary.
const (
	tagFail  = "FAIL "
	tagError = "ERR  "
	tagWarn  = "WARN "
	tagSkip  = "SKIP "
	tagOK    = "OK   "
	tagQuote = "  | "
	tagMore  = "... "
)

// summaryRoom is the size of one kind's summary, whatever the input.
var summaryRoom = room{lines: 19, bytes: 2400}

// Summary gives each kind among the results at most 19 lines and 2,400 bytes,
// with an empty line between kinds.
func Summary(results []checks.Result) string {
	return eachKind(results, summary)
}

// State is Summary as prompts and hooks show it: a kind that passed shrinks to
// its first two lines and its warnings.
func State(results []checks.Result) string {
	return eachKind(results, func(results []checks.Result) []string {
		if !checks.Passed(results) {
			return summary(results)
		}
		return append(heading(results), warningLines(results)...)
	})
}

// ErrorLine is the line that stands in for a state when verify itself could not work.
func ErrorLine(cause error) string {
	return clip(tagError+"verify -- not run: "+strings.Join(plainLines(cause.Error()), "; "), 2*maxWidth) + "\n"
}

func eachKind(results []checks.Result, lines func([]checks.Result) []string) string {
	var blocks []string
	for _, kind := range checks.Kinds() {
		if ofKind := checks.OfKind(results, kind); len(ofKind) > 0 {
			blocks = append(blocks, strings.Join(lines(ofKind), "\n")+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}

func summary(results []checks.Result) []string {
	head, warnings := heading(results), warningLines(results)
	free := summaryRoom.after(head...).after(warnings...)
	failures, cut := failureLines(results, free, pointer(results, "verify show"))
	var passes []string
	if !cut {
		passes = passLines(results, free.after(failures...))
	}
	return slices.Concat(head, failures, warnings, passes)
}

// pointer names what shows the rest. Results of no configured check are not
// stored, so no later command could.
func pointer(results []checks.Result, command string) string {
	if results[0].Check == "" {
		return "add --format json"
	}
	return command
}

// maxWarnings keeps warnings from crowding out failures.
const maxWarnings = 4

// warningLines gives each distinct warning a line, which names its check when
// it is not true of them all.
func warningLines(results []checks.Result) []string {
	var order []string
	names := map[string][]string{}
	for _, r := range results {
		for _, warning := range r.Warnings {
			if names[warning] == nil {
				order = append(order, warning)
			}
			names[warning] = append(names[warning], r.Name)
		}
	}
	var lines []string
	for i, warning := range order {
		if i == maxWarnings-1 && len(order) > maxWarnings {
			return append(lines, fmt.Sprintf("%s%d more warnings: %s", tagWarn, len(order)-i, pointer(results, listAll)))
		}
		text := plain(warning)
		if n := len(names[warning]); n < len(results) {
			text = label(names[warning][0], n) + " -- " + text
		}
		lines = append(lines, clip(tagWarn+text, detailWidth))
	}
	return lines
}

const listAll = "verify status --format json"

// passLines lists as many skipped and passed checks as there is room for.
func passLines(results []checks.Result, free room) []string {
	var first []string
	total := 0
	add := func(tag string, status checks.Status) {
		for _, r := range results {
			if r.Status != status {
				continue
			}
			if total++; len(first) <= free.lines {
				first = append(first, passLine(tag, r))
			}
		}
	}
	add(tagSkip, checks.Skip)
	add(tagOK, checks.Pass)
	if free.holds(first...) {
		return first
	}
	footer := func(n int) string {
		return fmt.Sprintf("%s%d more OK: %s", tagMore, n, pointer(results, listAll))
	}
	shown := free.after(footer(total)).take(first)
	if len(shown) == 0 {
		return nil // the counts say as much as the footer would
	}
	return append(shown, footer(total-len(shown)))
}

func passLine(tag string, r checks.Result) string {
	note := r.Note
	if note == "" && r.Counts.Unit != "" {
		note = fmt.Sprintf("%d %s", r.Counts.Total(), singular(r.Counts.Unit, r.Counts.Total()))
	}
	if note == "" {
		note = "passed"
	}
	return clip(tag+label(r.Name, 1)+" -- "+plain(note), detailWidth)
}

// label names one thing, or the first of n.
func label(name string, n int) string {
	name = clipMiddle(strings.TrimSpace(plain(name)), nameWidth)
	if n == 1 {
		return name
	}
	return fmt.Sprintf("x%d %s and others", n, name)
}

func singular(noun string, n int) string {
	if n == 1 {
		return strings.TrimSuffix(noun, "s")
	}
	return noun
}
