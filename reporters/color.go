package reporters

import (
	"strings"

	"github.com/fatih/color"
)

// Colored paints the heading and the tags of a text report, for a terminal.
func Colored(report string) string {
	var out strings.Builder
	for line := range strings.Lines(report) {
		text := strings.TrimSuffix(line, "\n")
		out.WriteString(paintLine(text) + line[len(text):])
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

func paintLine(line string) string {
	if strings.HasPrefix(line, "## ") {
		return paint(line, color.Bold)
	}
	for tag, attribute := range tagColors {
		if rest, ok := strings.CutPrefix(line, tag); ok {
			return paint(tag, attribute) + rest
		}
	}
	return line
}

func paint(text string, attribute color.Attribute) string {
	brush := color.New(attribute)
	brush.EnableColor() // the caller knows whether it writes to a terminal
	return brush.Sprint(text)
}
