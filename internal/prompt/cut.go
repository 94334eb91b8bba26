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
	return "## Context: " + phrase.Line(d.name) + "\n"
}

func render(documents []document) string {
	blocks := make([]string, len(documents))
	for i, d := range documents {
		blocks[i] = d.heading() + d.text
	}
	return join(blocks...)
}

// fit renders as much of the documents as limit tokens hold, and says what it
// left out. whole is the number of documents that are there in full.
func fit(documents []document, limit int) (text string, whole int) {
	// No token is shorter than a byte, so a small pack spares loading the tokenizer.
	if all := render(documents); limit <= 0 || len(all) <= limit {
		return all, len(documents)
	}
	left := limit
	for i, d := range documents {
		if n, fits := tokens.Within(d.heading()+d.text+"\n", left); fits {
			left -= n
			continue
		}
		kept := opening(d.text, left-tokens.Count(d.heading()), i == 0)
		shown := slices.Clone(documents[:i])
		if kept != "" {
			shown = append(shown, document{d.name, kept + markdown.ClosingFence(kept)})
		}
		return join(render(shown), cutNote(limit, kept, documents[i:])), i
	}
	return render(documents), len(documents)
}

// opening gives the first sections that fit. Rather than leave a pack empty, it
// makes do with paragraphs, and then with lines.
func opening(text string, limit int, packIsEmpty bool) string {
	lines := func(text string) []string { return slices.Collect(strings.Lines(text)) }
	for _, split := range []func(string) []string{markdown.Sections, markdown.Paragraphs, lines} {
		if kept := take(split(text), limit); kept != "" || !packIsEmpty {
			return kept
		}
	}
	return ""
}

func take(parts []string, limit int) string {
	var kept strings.Builder
	for _, part := range parts {
		n, fits := tokens.Within(part, limit)
		if !fits {
			break
		}
		limit -= n
		kept.WriteString(part)
	}
	return kept.String()
}

// cutNote says where to read on. kept is the start of the first of the documents.
func cutNote(limit int, kept string, documents []document) string {
	const named = 5
	var names []string
	for _, d := range documents[:min(len(documents), named)] {
		names = append(names, phrase.Line(d.name))
	}
	if kept != "" {
		names[0] += fmt.Sprintf(" from line %d", strings.Count(kept, "\n")+1)
	}
	if more := len(documents) - named; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("[This pack was cut at max_tokens = %d. Left out: %s.]", limit, strings.Join(names, ", "))
}
