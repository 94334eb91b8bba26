package reporters

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/verify/verify/checks"
)

// These types are the documented format. They are separate from checks.Result so that it can change freely.
type (
	jsonReport struct {
		Version int         `json:"version"`
		Passed  bool        `json:"passed"`
		Fresh   bool        `json:"fresh"`
		Partial bool        `json:"partial,omitempty"`
		Checks  []jsonCheck `json:"checks"`
		Outline []string    `json:"outline,omitempty"`
	}
	jsonCheck struct {
		Name     string        `json:"name"`
		Kind     checks.Kind   `json:"kind"`
		Status   checks.Status `json:"status"`
		Fresh    bool          `json:"fresh"`
		Stale    string        `json:"stale,omitempty"`
		Partial  bool          `json:"partial,omitempty"`
		Cached   bool          `json:"cached"`
		Started  *time.Time    `json:"started"`
		Duration int64         `json:"duration_ms"`
		Note     string        `json:"note,omitempty"`
		Counts   checks.Counts `json:"counts"`
		Known    int           `json:"known,omitempty"`
		Warnings []string      `json:"warnings"`
		Failures []jsonFailure `json:"failures"`
	}
	jsonFailure struct {
		Name    string   `json:"name"`
		Path    string   `json:"path"`
		Line    int      `json:"line"`
		Message string   `json:"message"`
		Detail  []string `json:"detail"`
		Rule    string   `json:"rule,omitempty"`
		Minor   bool     `json:"minor,omitempty"`
		More    int      `json:"more,omitempty"`
		New     bool     `json:"new,omitempty"`
		Flaky   bool     `json:"flaky,omitempty"`
	}
)

// JSON writes the results, untrimmed, as one document. outline holds the lines of `verify page`.
func JSON(w io.Writer, results []checks.Result, outline ...string) error {
	report := jsonReport{Version: 1, Passed: checks.Passed(results), Fresh: true, Partial: checks.IsPartial(results), Outline: outline, Checks: make([]jsonCheck, len(results))}
	for i, r := range results {
		report.Checks[i] = newJSONCheck(r)
		report.Fresh = report.Fresh && r.Fresh()
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

func newJSONCheck(r checks.Result) jsonCheck {
	check := jsonCheck{
		Name: r.Name, Kind: r.Kind, Status: r.Status, Note: r.Note, Counts: totals([]checks.Result{r}),
		Fresh: r.Fresh(), Stale: r.Stale, Cached: r.Cached, Partial: r.Partial != nil,
		Duration: r.Duration.Milliseconds(), Known: r.Known.Failures,
		Warnings: append(append([]string{}, knownWarnings(r.Known)...), r.Warnings...), Failures: []jsonFailure{},
	}
	if !r.Started.IsZero() {
		check.Started = &r.Started
	}
	for _, f := range failuresOf(r) {
		check.Failures = append(check.Failures, jsonFailure{
			Name: f.Name, Path: f.Path, Line: f.Line, Message: f.Message, Detail: append([]string{}, f.Detail...),
			Rule: f.Rule, Minor: f.Minor, More: f.More, New: f.New, Flaky: f.Flaky,
		})
	}
	return check
}

// failuresOf returns at least one failure for a result that did not pass, each
// with a name and a message. JSON, JUnit and GitHub would otherwise omit the cause.
func failuresOf(r checks.Result) []checks.Failure {
	if r.Status == checks.Pass || r.Status == checks.Skip {
		return nil
	}
	failures := make([]checks.Failure, max(len(r.Failures), 1))
	copy(failures, r.Failures)
	for i := range failures {
		f := &failures[i]
		f.Name, f.Message = cmp.Or(f.Name, r.Name), cmp.Or(f.Message, r.Note, "failed")
	}
	return failures
}
