// Package redact keeps secrets out of summaries and logs.
//
// It masks known values, whole or in fragments, and credentials that it recognises by their shape or
// label. No match spans two lines.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
)

const (
	mask = "[redacted]"
	// Shorter values occur in ordinary text by chance.
	minLength = 8
)

// Redactor masks a list of secrets, and the credentials that it recognises by their shape.
type Redactor struct {
	*index
	isFixture func(value string) bool
}

// New returns a Redactor for the secrets. Values that isFixture accepts are not masked for their shape
// alone, which keeps test diffs readable. isFixture may be nil.
func New(secrets []string, isFixture func(value string) bool) Redactor {
	return Redactor{cachedIndex(secrets), isFixture}
}

// String redacts text, with no exception for fixtures.
func String(text string, secrets []string) string {
	return New(secrets, nil).String(text)
}

// Result is String for all the text of a result.
func Result(r checks.Result, secrets []string) checks.Result {
	return New(secrets, nil).Result(r)
}

// Result redacts all the text of a result.
func (x Redactor) Result(r checks.Result) checks.Result {
	r.Name, r.Note, r.Warnings = x.String(r.Name), x.String(r.Note), x.redactAll(r.Warnings)
	r.Doubt, r.Failures = x.String(r.Doubt), x.redactFailures(r.Failures)
	return r
}

func (x Redactor) redactFailures(failures []checks.Failure) []checks.Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		f := &failures[i]
		for _, text := range []*string{&f.Name, &f.Scope, &f.Path, &f.Message, &f.Rule, &f.Cause} {
			*text = x.String(*text)
		}
		f.Detail, f.Output, f.Omitted = x.redactAll(f.Detail), x.redactAll(f.Output), x.redactFailures(f.Omitted)
	}
	return failures
}

// Quoted redacts a failure and its quotes.
func (x Redactor) Quoted(q checks.Quoted) checks.Quoted {
	q.Failure, q.Quotes = x.redactFailures([]checks.Failure{q.Failure})[0], slices.Clone(q.Quotes)
	for i, quote := range q.Quotes {
		q.Quotes[i].Lines = slices.Clone(quote.Lines)
		for j, line := range quote.Lines {
			q.Quotes[i].Lines[j].Text = x.String(line.Text)
		}
	}
	return q
}

// Lines is String for each of the lines.
func Lines(lines, secrets []string) []string {
	return New(secrets, nil).redactAll(lines)
}

func (x Redactor) redactAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = x.String(text)
	}
	return texts
}

// String redacts text. It also finds secrets split by ANSI escapes, as in a highlighted diff. A line
// with a secret loses its colours.
func (x Redactor) String(text string) string {
	if strings.IndexByte(text, ansi.ESC) < 0 {
		return x.maskSpans(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if content, ended := strings.CutSuffix(line, "\n"); strings.IndexByte(line, ansi.ESC) >= 0 {
			plain := ansi.Strip(content)
			if safe := x.maskSpans(plain); safe != plain {
				if out.WriteString(safe); ended {
					out.WriteByte('\n')
				}
				continue
			}
		}
		out.WriteString(x.maskSpans(line))
	}
	return out.String()
}

// span is a half-open range of byte offsets.
type span struct{ start, end int }

// find returns the spans to mask, sorted by start. They may overlap.
func (x Redactor) find(text string) []span {
	spans := findCredentials(text, false)
	if x.isFixture != nil {
		spans = slices.DeleteFunc(spans, func(s span) bool {
			value := text[s.start:s.end]
			return x.isFixture(value) && !slices.Contains(x.secrets, value) // findKnown misses short secrets, so keep this span
		})
	}
	spans = append(spans, x.findKnown(text)...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

func (x Redactor) maskSpans(text string) string {
	spans := x.find(text)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(mask)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
