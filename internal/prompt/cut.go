package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/markdown"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/tokens"
)

// document is one file of a pack.
type document struct {
	name, text string
}

func (d document) heading() string {
	return "## Context: " + phrase.OneLine(d.name) + "\n"
}

func render(documents []document) string {
	blocks := make([]string, len(documents))
	for i, d := range documents {
		blocks[i] = d.heading() + d.text
	}
	return join(blocks...)
}

// renderWithin renders the documents in at most limit tokens, plus a note on what
// it cut. whole is the number of documents that were not cut.
func renderWithin(documents []document, limit int) (text string, whole int) {
	// A token is at least a byte, so a small pack does not need the tokenizer.
	if all := render(documents); limit <= 0 || len(all) <= limit {
		return all, len(documents)
	}
	left := limit
	for i, d := range documents {
		if n, fits := tokens.CountUpTo(d.heading()+d.text+"\n", left); fits {
			left -= n
			continue
		}
		kept := leadingPart(d.text, left-tokens.Count(d.heading()), i == 0)
		shown := slices.Clone(documents[:i])
		if kept != "" {
			shown = append(shown, document{d.name, kept + markdown.ClosingFence(kept)})
		}
		return join(render(shown), cutNote(limit, kept, documents[i:])), i
	}
	return render(documents), len(documents)
}

// leadingPart returns the first sections that fit. If none does and the pack would
// be empty, it falls back to paragraphs, and then to lines.
func leadingPart(text string, limit int, packIsEmpty bool) string {
	lines := func(text string) []string { return slices.Collect(strings.Lines(text)) }
	for _, split := range []func(string) []string{markdown.Sections, markdown.Paragraphs, lines} {
		if kept := takeWithin(split(text), limit); kept != "" || !packIsEmpty {
			return kept
		}
	}
	return ""
}

func takeWithin(parts []string, limit int) string {
	var kept strings.Builder
	for _, part := range parts {
		n, fits := tokens.CountUpTo(part, limit)
		if !fits {
			break
		}
		limit -= n
		kept.WriteString(part)
	}
	return kept.String()
}

// cutNote lists what was left out. kept is the part of documents[0] that is shown.
func cutNote(limit int, kept string, documents []document) string {
	const maxNames = 5
	var names []string
	for _, d := range documents[:min(len(documents), maxNames)] {
		names = append(names, phrase.OneLine(d.name))
	}
	if kept != "" {
		names[0] += fmt.Sprintf(" from line %d", strings.Count(kept, "\n")+1)
	}
	if more := len(documents) - maxNames; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("[This pack was cut at max_tokens = %d. Left out: %s.]", limit, strings.Join(names, ", "))
}
