// Package reporters formats results as text, JSON, JUnit and GitHub annotations.
// Its functions are pure. Only the text formats have a size limit.
package reporters

import (
	"cmp"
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

// summaryLimit is the most that one kind's summary may take.
var summaryLimit = capacity{lines: 19, bytes: 2400}

// Summary formats each kind in at most 19 lines and 2,400 bytes, with an empty line between kinds.
func Summary(results []checks.Result) string {
	return formatByKind(results, summary)
}

// BriefSummary is Summary for prompts and hooks: a kind that passed shows only its heading, counts and warnings.
func BriefSummary(results []checks.Result) string {
	return formatByKind(results, func(results []checks.Result) []string {
		if !checks.Passed(results) {
			return summary(results)
		}
		return append(heading(results), warningLines(results)...)
	})
}

// ErrorLine is printed in place of the results when verify itself fails.
func ErrorLine(cause error) string {
	return clip(tagError+"verify -- not run: "+strings.Join(sanitizeLines(cause.Error()), "; "), 2*maxWidth) + "\n"
}

// WarningLine is a warning about one check, outside any summary.
func WarningLine(name, text string) string {
	return clip(tagWarn+label(name, 1)+" -- "+sanitize(text), 2*maxWidth) + "\n"
}

func formatByKind(results []checks.Result, lines func([]checks.Result) []string) string {
	var blocks []string
	for _, kind := range checks.Kinds() {
		if ofKind := checks.OfKind(results, kind); len(ofKind) > 0 {
			blocks = append(blocks, strings.Join(lines(ofKind), "\n")+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}

func summary(results []checks.Result) []string {
	head, warnings := heading(results), plainWarningLines(results)
	free := summaryLimit.minus(head...).minus(warnings...)
	// Visual faults get what the failures leave, and at least the line that counts them. They come before passes.
	failures, cut := failureLines(results, free.minus(visualLines(results, capacity{}, "verify show")...), commandForMore(results, "verify show"), false)
	free = free.minus(failures...)
	visual := visualLines(results, free, "verify show")
	var passes []string
	if !cut {
		passes = passLines(results, free.minus(visual...))
	}
	return slices.Concat(head, failures, warnings, visual, passes)
}

// commandForMore returns the command that shows what was cut. Results of checks that
// are not in the configuration are not stored, so those have to be run again.
func commandForMore(results []checks.Result, command string) string {
	if results[0].Check == "" {
		return "add --format json"
	}
	return command
}

const statusCommand = "verify status --format json"

// passLines lists as many skipped and passed checks as fit.
func passLines(results []checks.Result, free capacity) []string {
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
	if free.fits(first...) {
		return first
	}
	footer := func(n int) string {
		return fmt.Sprintf("%s%d more OK: %s", tagMore, n, commandForMore(results, statusCommand))
	}
	shown := free.minus(footer(total)).take(first)
	if len(shown) == 0 {
		return nil // the footer would only repeat the counts
	}
	return append(shown, footer(total-len(shown)))
}

func passLine(tag string, r checks.Result) string {
	note := r.Note
	if note == "" && r.Counts.Unit != "" {
		note = fmt.Sprintf("%d %s", r.Counts.Total(), singular(r.Counts.Unit, r.Counts.Total()))
	}
	return clip(tag+label(r.Name, 1)+" -- "+sanitize(cmp.Or(note, "passed")), detailWidth)
}

// label formats a name, as the first of a group if n > 1.
func label(name string, n int) string {
	name = clipMiddle(strings.TrimSpace(sanitize(name)), nameWidth)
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
