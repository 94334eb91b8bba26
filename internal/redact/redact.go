// Package redact keeps secrets out of summaries and logs.
//
// It masks the values that it is given, whole or in pieces, and credentials that
// it recognises by the text around them. No match spans two lines.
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
	// Shorter values turn up in innocent text.
	minLength = 8
)

// Redactor masks a list of secrets, and the credentials that it recognises by their shape.
type Redactor struct {
	*index
	isFixture func(value string) bool
}

// New takes the secrets. isFixture may be nil. What it accepts is not masked
// for its shape alone, so that a test's diff of made-up values can be read.
func New(secrets []string, isFixture func(value string) bool) Redactor {
	return Redactor{indexOf(secrets), isFixture}
}

// String redacts text, and spares no fixture.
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
	r.Failures = x.redactFailures(r.Failures)
	return r
}

func (x Redactor) redactFailures(failures []checks.Failure) []checks.Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		f := &failures[i]
		for _, text := range []*string{&f.Name, &f.Path, &f.Message, &f.Rule, &f.Cause} {
			*text = x.String(*text)
		}
		f.Detail, f.Output, f.Omitted = x.redactAll(f.Detail), x.redactAll(f.Output), x.redactFailures(f.Omitted)
	}
	return failures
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

// String also looks behind escape codes, with which a diff highlights a part of
// a value. A line that holds a secret there loses its colours.
func (x Redactor) String(text string) string {
	if strings.IndexByte(text, ansi.ESC) < 0 {
		return x.masked(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if content, ended := strings.CutSuffix(line, "\n"); strings.IndexByte(line, ansi.ESC) >= 0 {
			plain := ansi.Strip(content)
			if safe := x.masked(plain); safe != plain {
				if out.WriteString(safe); ended {
					out.WriteByte('\n')
				}
				continue
			}
		}
		out.WriteString(x.masked(line))
	}
	return out.String()
}

// span is the bytes from start up to end.
type span struct{ start, end int }

// find gives the places to mask, ordered by their start. They may overlap.
func (x Redactor) find(text string) []span {
	spans := findCredentials(text, false)
	if x.isFixture != nil {
		spans = slices.DeleteFunc(spans, func(s span) bool {
			value := text[s.start:s.end]
			return x.isFixture(value) && !slices.Contains(x.secrets, value) // a short secret is found by its shape alone
		})
	}
	spans = append(spans, x.findKnown(text)...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

func (x Redactor) masked(text string) string {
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
