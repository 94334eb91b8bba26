package lint

import (
	"path"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Listed is the message for a file that a tool only names.
const Listed = "is listed"

// IsFileName reports whether a line is only the name of a file.
func IsFileName(p *place.Project, l text.Line) bool {
	return l.Indent == 0 && (place.IsPath(l.Text) || path.Ext(l.Text) != "" && p.Exists(p.Locate(place.Place{Path: l.Text}).Path))
}

// ListedFiles reads output that is mostly a list of files, as gofmt -l prints it.
func ListedFiles(p *place.Project, lines []text.Line) []checks.Failure {
	var listed explain.Collector
	others, hasError := 0, false
	for _, l := range lines {
		if IsFileName(p, l) {
			listed.Add(explain.Tidy(p, checks.Failure{Path: p.Locate(place.Place{Path: l.Text}).Path, Message: Listed}), 0)
		} else if l.Text != "" && !explain.Noise.Matches(l.Text) && !strings.HasPrefix(l.Text, "> ") {
			others, hasError = others+1, hasError || explain.StatedError.Matches(l.Text) || explain.Exception.Matches(l.Text)
		}
	}
	if hasError || others > 1 && others*4 > len(listed.Kept) {
		return nil
	}
	return listed.All()
}
