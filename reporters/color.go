package reporters

import (
	"strings"

	"github.com/fatih/color"
)

// Colored adds terminal colours to the headings and tags of a text report.
func Colored(report string) string {
	var out strings.Builder
	for line := range strings.Lines(report) {
		text := strings.TrimSuffix(line, "\n")
		out.WriteString(colorizeLine(text) + line[len(text):])
	}
	return out.String()
}

var tagColors = map[string]color.Attribute{
	tagFail:  color.FgRed,
	tagError: color.FgMagenta,
	tagWarn:  color.FgYellow,
	tagSkip:  color.FgCyan,
	tagOK:    color.FgGreen,
	tagQuote: color.Faint,
	tagMore:  color.Faint,
}

func colorizeLine(line string) string {
	if strings.HasPrefix(line, "## ") {
		return colorize(line, color.Bold)
	}
	for tag, attribute := range tagColors {
		if rest, ok := strings.CutPrefix(line, tag); ok {
			return colorize(tag, attribute) + rest
		}
	}
	return line
}

func colorize(text string, attribute color.Attribute) string {
	style := color.New(attribute)
	style.EnableColor() // the caller has checked for a terminal
	return style.Sprint(text)
}
