package reporters

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var showLimit = capacity{lines: 80, bytes: 12000}

// Logs gives ShowMatches access to the results' logs.
type Logs interface {
	// Path returns where the reader can open a result's log. If there is none, it returns "" and may say why.
	Path(r checks.Result) (path, whyNot string)
	// Quote returns some of a result's failures with what its log holds about each, or nil.
	Quote(r checks.Result, failures []checks.Failure) []checks.Quoted
}

const showCommand = "verify show NAME, or " + statusCommand

// Show formats the failures and the visual faults in up to 80 lines. It returns "" if there are none.
func Show(results []checks.Result) string {
	return showByKind(results, checks.Failing(results, ""), "", showLimit, listFailures)
}

// ShowMatches is Show for the failures that checks.Failing selects by text. It adds
// what the tests that text names best have printed, and their whole reports. It ends with the logs' paths.
func ShowMatches(results []checks.Result, text string, logs Logs) string {
	failing := checks.Failing(results, text)
	paths := logLines(failing, logs)
	report := showByKind(results, failing, text, showLimit.minus(paths...), func(matches []checks.Result, free capacity) []string {
		if matches[0].Kind != checks.Tests {
			return listFailures(matches, free)
		}
		return testLines(matches, text, logs, free)
	})
	return report + strings.Join(append(paths, ""), "\n")
}

func showByKind(results, failing []checks.Result, text string, free capacity, failureLines func([]checks.Result, capacity) []string) string {
	warned := withVisualFaults(results, text)
	shown := slices.Concat(failing, slices.DeleteFunc(slices.Clone(warned), func(r checks.Result) bool { return len(r.Warnings) == 0 }))
	kinds := len(slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return len(checks.OfKind(shown, kind)) == 0
	}))
	return formatByKind(shown, func(shown []checks.Result) []string {
		kind, gaps := shown[0].Kind, kinds-1
		lines, warned := heading(checks.OfKind(results, kind)), checks.OfKind(warned, kind)
		share := capacity{lines: (free.lines - gaps) / kinds, bytes: (free.bytes - gaps) / kinds}
		if failing := checks.OfKind(failing, kind); len(failing) > 0 {
			lines = append(lines, failureLines(failing, share.minus(lines...).minus(visualLines(warned, capacity{}, showCommand)...))...)
		}
		return append(lines, visualLines(warned, share.minus(lines...), showCommand)...)
	})
}

func listFailures(results []checks.Result, free capacity) []string {
	lines, _ := failureLines(results, free, showCommand, true)
	return lines
}

const maxLogLines = 5

// logLines has a line for each log, of which a server's is shared. Those that are missing come first.
func logLines(results []checks.Result, logs Logs) []string {
	var missing, found []string
	seen := map[string]bool{}
	for _, r := range results {
		for i, log := range append([]string{r.Log}, r.OtherLogs...) {
			if seen[log] && log != "" {
				continue
			}
			seen[log], r.Log = true, log
			if path, whyNot := logs.Path(r); path != "" {
				found = append(found, tagMore+"log: "+clip(sanitize(path), maxWidth))
			} else if whyNot != "" && i == 0 {
				missing = append(missing, tagMore+"no log of "+label(r.Name, 1)+": "+whyNot)
			}
		}
	}
	lines := slices.Concat(missing, found)
	if extra := len(lines) - maxLogLines; extra > 0 {
		return slices.Insert(lines[extra+1:], 0, tagMore+"more logs: verify show NAME")
	}
	return lines
}

// At most maxQuoted tests are quoted. A text that only occurs in the names of more than maxForQuotes asks for a list.
const maxQuoted, maxForQuotes = 4, 12

// testLines quotes a few tests, and lists the other failures below them.
func testLines(matches []checks.Result, text string, logs Logs, free capacity) []string {
	total, named := 0, 0
	for _, r := range matches {
		for _, f := range r.Failures {
			if total++; isNamed(r, f, text) {
				named++
			}
		}
	}
	if named == 0 && total > maxForQuotes {
		hint := tagMore + "what one test printed: verify show NAME"
		return append(listFailures(matches, free.minus(hint)), hint)
	}
	var tests []quotedTest
	var others []checks.Result
	for _, r := range matches {
		var chosen, rest []checks.Failure
		for _, f := range r.Failures {
			if len(tests)+len(chosen) < min(maxQuoted, free.lines/minQuotedLines) && r.Status == checks.Fail && f.More == 0 && (named == 0 || isNamed(r, f, text)) {
				chosen = append(chosen, f)
			} else {
				rest = append(rest, f)
			}
		}
		quoted := logs.Quote(r, chosen)
		for _, q := range quoted {
			tests = append(tests, newQuotedTest(r, q, len(matches) > 1))
		}
		if len(quoted) > 0 {
			r.Failures = rest
		}
		if len(quoted) == 0 || len(rest) > 0 {
			others = append(others, r)
		}
	}
	if len(tests) == 0 {
		return listFailures(others, free)
	}
	var listed []string
	if len(others) > 0 {
		needed := capacity{}.minus(quotedLines(tests, free)...)
		listed = listFailures(others, capacity{lines: max(free.lines/5, free.lines+needed.lines), bytes: max(free.bytes/5, free.bytes+needed.bytes)})
	}
	return append(quotedLines(tests, free.minus(listed...)), listed...)
}

// isNamed reports whether text is a test's whole name, its place, or the end of its name after a suite or class.
func isNamed(r checks.Result, f checks.Failure, text string) bool {
	suite, ok := strings.CutSuffix(strings.ToLower(r.Name+": "+f.Name), strings.ToLower(text))
	return f.Place() == text && f.Line > 0 || ok && f.Name != "" && (suite == "" || strings.ContainsAny(suite[len(suite)-1:], " ./#:"))
}
