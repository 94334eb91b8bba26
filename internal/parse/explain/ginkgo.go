package explain

import (
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	ginkgoHeading = pattern.New(`^(?:• |\[\w+\] )\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] `)
	ginkgoPlace   = pattern.New(`^In \[.+?\] at: (.+:\d+) @ `)
	ginkgoMarks   = pattern.New(`^\[[A-Z]+\] (?:Test Panicked$)?|^Full Stack Trace$`)
)

const ginkgoRuler = "------------------------------"

// GinkgoSections reads Ginkgo's failed specs, each named in the line below its heading. It skips their timelines.
func GinkgoSections(lines []text.Line) []Section {
	var all []Section
	open, inTimeline := false, false
	for _, l := range lines {
		switch last := len(all) - 1; {
		case ginkgoHeading.Matches(l.Raw):
			all, open, inTimeline = append(all, Section{}), true, false
		case !open || l.Raw == ginkgoRuler:
			open = false
		case all[last].Title == "":
			all[last].Title = strings.Replace(l.Text, "[It] ", "", 1)
		case strings.HasSuffix(l.Text, " >>") || strings.HasPrefix(l.Text, "<< "):
			inTimeline = l.Text[0] != '<'
		case ginkgoPlace.Matches(l.Text):
			all[last].Lines = append(all[last].Lines, text.NewLine(ginkgoPlace.Group(l.Text)))
		case !inTimeline && l.Indent > 0:
			all[last].Lines = append(all[last].Lines, text.NewLine(ginkgoMarks.Replace(l.Text, "")))
		}
	}
	return all
}
