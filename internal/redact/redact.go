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

// String masks the secrets in text, and the credentials that it recognises.
func String(text string, secrets []string) string {
	return indexOf(secrets).redact(text)
}

// Result is String for all the text of a result.
func Result(r checks.Result, secrets []string) checks.Result {
	x := indexOf(secrets)
	r.Name, r.Note, r.Warnings = x.redact(r.Name), x.redact(r.Note), x.redactAll(r.Warnings)
	r.Failures = x.redactFailures(r.Failures)
	return r
}

func (x *index) redactFailures(failures []checks.Failure) []checks.Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		f := &failures[i]
		for _, text := range []*string{&f.Name, &f.Path, &f.Message, &f.Rule, &f.Cause} {
			*text = x.redact(*text)
		}
		f.Detail, f.Output, f.Omitted = x.redactAll(f.Detail), x.redactAll(f.Output), x.redactFailures(f.Omitted)
	}
	return failures
}

// Lines is String for each of the lines.
func Lines(lines, secrets []string) []string {
	return indexOf(secrets).redactAll(lines)
}

func (x *index) redactAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = x.redact(text)
	}
	return texts
}

// redact also looks behind escape codes, with which a diff highlights a part of
// a value. A line that holds a secret there loses its colours.
func (x *index) redact(text string) string {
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
func (x *index) find(text string) []span {
	spans := findCredentials(text, false)
	if x.fixtures != nil {
		spans = slices.DeleteFunc(spans, func(s span) bool { return x.fixtures()[text[s.start:s.end]] })
	}
	spans = append(spans, x.findKnown(text)...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

func (x *index) masked(text string) string {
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
