package reporters

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
)

type (
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Seconds string      `xml:"time,attr"`
		Cases   []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Line    int           `xml:"line,attr,omitempty"`
		Seconds string        `xml:"time,attr"`
		Failure *junitOutcome `xml:"failure"`
		Error   *junitOutcome `xml:"error"`
		Skipped *junitOutcome `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// JUnit writes one XML document, with a suite for each kind and a case for
// each passed check and each failure. A stale pass is a skipped case, and so are a check's known failures.
func JUnit(w io.Writer, results []checks.Result) error {
	report := junitReport{Name: "verify"}
	for _, kind := range checks.Kinds() {
		suite := newJUnitSuite(kind, checks.OfKind(results, kind))
		for _, c := range suite.Cases {
			report.count(c)
		}
		if len(suite.Cases) > 0 {
			report.Suites = append(report.Suites, suite)
		}
	}
	document, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func newJUnitSuite(kind checks.Kind, results []checks.Result) junitSuite {
	suite := junitSuite{Name: string(kind)}
	var total time.Duration
	uses := map[[2]string]int{}
	for _, r := range results {
		total += r.Duration
		for _, c := range junitCases(r) {
			// JUnit viewers merge cases with the same class and name, and show only the last.
			key := [2]string{c.Class, c.Name}
			if uses[key]++; uses[key] > 1 {
				c.Name += fmt.Sprintf(" (%d)", uses[key])
			}
			suite.count(c)
			suite.Cases = append(suite.Cases, c)
		}
	}
	suite.Seconds = seconds(total)
	return suite
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.3f", d.Seconds())
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func junitCases(r checks.Result) []junitCase {
	var cases []junitCase
	for _, f := range failuresOf(r) {
		cases = append(cases, failedCase(r, f))
	}
	if len(cases) == 0 {
		cases = []junitCase{{Name: sanitize(r.Name), Class: string(r.Kind)}}
		if r.Status == checks.Skip || r.Stale != "" {
			cases[0].Skipped = &junitOutcome{Message: sanitize(joinNonEmpty(", ", r.Note, staleNote(r)))}
		}
	}
	if known := knownWarnings(r.Known); r.Known.Failures > 0 {
		cases = append(cases, junitCase{Name: known[0], Class: string(r.Kind) + "." + sanitize(r.Name), Seconds: "0", Skipped: &junitOutcome{Message: known[0]}})
	}
	// Only the first case has the check's time and warnings, so that totals are right.
	cases[0].Seconds = seconds(r.Duration)
	cases[0].Output = strings.Join(sanitizeLines(slices.Concat([]string{staleNote(r), partialNote([]checks.Result{r})}, knownWarnings(r.Known), r.Warnings)...), "\n")
	return cases
}

func failedCase(r checks.Result, f checks.Failure) junitCase {
	c := junitCase{Name: sanitize(f.Name), Class: string(r.Kind), File: sanitize(f.Path), Line: f.Line, Seconds: "0"}
	if r.Kind == checks.Lint && f.Path != "" {
		c.Name = sanitize(joinNonEmpty(" ", f.Place(), f.Rule))
	}
	if c.Name != sanitize(r.Name) {
		c.Class += "." + sanitize(r.Name)
	}
	outcome := &junitOutcome{Message: sanitize(f.Message), Text: failureText(r, f)}
	if r.Status == checks.Error {
		c.Error = outcome
	} else {
		c.Failure = outcome
	}
	return c
}

func staleNote(r checks.Result) string {
	if r.Stale == "" {
		return ""
	}
	return "STALE: " + r.Stale
}

// failureText is the whole failure as sanitized lines.
func failureText(r checks.Result, f checks.Failure) string {
	first := joinNonEmpty(": ", f.Place(), joinNonEmpty(" ", f.Rule, f.Message))
	if (r.Kind == checks.Routes || r.Kind == checks.DOM) && r.Note != f.Message {
		first = joinNonEmpty(" ", r.Note, first)
	}
	if f.Flaky {
		first += flakyMark
	}
	lines := append([]string{first}, f.Detail...)
	if f.More > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more of this cause)", f.More))
	}
	return strings.Join(sanitizeLines(lines...), "\n")
}
