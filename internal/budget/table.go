package budget

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/phrase"
)

const (
	barWidth  = 20
	nameWidth = 48
)

// Table formats the report. With bars, each row shows its share of the total.
func (r Report) Table(bars bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## Context Budget (%s, in %s tokens)\n", r.Agent, r.Tokenizer)
	digits := len("()")
	for _, row := range r.Rows {
		digits = max(digits, len(row.tokensCell()))
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range r.Rows {
		cells := []string{row.Group, shorten(phrase.OneLine(row.Name)), fmt.Sprintf("%*s", digits, row.tokensCell())}
		if bars {
			cells = append(cells, r.bar(row))
		}
		fmt.Fprintln(table, strings.Join(append(cells, phrase.OneLine(row.Note)), "\t"))
	}
	table.Flush()
	out.WriteString(r.verdict() + "\n")
	for _, warning := range r.Warnings {
		out.WriteString("WARN " + phrase.OneLine(warning) + "\n")
	}
	for _, hint := range r.Hints {
		out.WriteString("hint: " + phrase.OneLine(hint) + "\n")
	}
	var trimmed strings.Builder
	for line := range strings.Lines(out.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func (row Row) tokensCell() string {
	switch {
	case row.Unmeasured:
		return "?"
	case row.Deferred:
		return "(" + strconv.Itoa(row.Tokens) + ")"
	default:
		return strconv.Itoa(row.Tokens)
	}
}

func (r Report) bar(row Row) string {
	if row.Deferred || row.Tokens == 0 {
		return ""
	}
	eighths := max(1, row.Tokens*barWidth*8/r.Total)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func (r Report) verdict() string {
	tag, total, limit := "OK   ", strconv.Itoa(r.Total), "within"
	if !r.Passed {
		tag, limit = "FAIL ", "above"
	}
	if slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Unmeasured }) {
		total = "at least " + total
	}
	share := 100 * float64(r.Total) / float64(r.Window)
	return fmt.Sprintf("%stotal %s tokens: %.1f%% of a window of %d, %s the limit of %d%%", tag, total, share, r.Window, limit, limitPercent)
}

// shorten cuts the start of a long name, because paths differ at the end.
func shorten(name string) string {
	if over := ansi.StringWidth(name) - nameWidth; over > 0 {
		return ansi.TruncateLeft(name, over+1, "…")
	}
	return name
}
