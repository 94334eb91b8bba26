package parse

import "strings"

// Some runners head their failures in a way of their own, and need no reader beyond that.

var (
	ginkgoHeading = re(`^(?:• |\[\w+\] )\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] `)
	ginkgoPlace   = re(`^In \[.+?\] at: (.+:\d+) @ `)
	ginkgoMarks   = re(`^\[[A-Z]+\] (?:Test Panicked$)?|^Full Stack Trace$`)
)

const ginkgoRuler = "------------------------------"

// ginkgoSections names a spec by the line below its heading, and leaves out its timeline.
func ginkgoSections(lines []line) []section {
	var all []section
	open, quoting := false, false
	for _, l := range lines {
		switch last := len(all) - 1; {
		case ginkgoHeading.matches(l.raw):
			all, open, quoting = append(all, section{}), true, false
		case !open || l.raw == ginkgoRuler:
			open = false
		case all[last].title == "":
			all[last].title = strings.Replace(l.text, "[It] ", "", 1)
		case strings.HasSuffix(l.text, " >>") || strings.HasPrefix(l.text, "<< "):
			quoting = l.text[0] != '<'
		case ginkgoPlace.matches(l.text):
			all[last].lines = append(all[last].lines, newLine(ginkgoPlace.group(l.text)))
		case !quoting && l.indent > 0:
			all[last].lines = append(all[last].lines, newLine(ginkgoMarks.replace(l.text, "")))
		}
	}
	return all
}

var (
	catchRuler   = re(`^-{79}$`)
	catchMessage = re(`^(.+?[:(]\d+\)?): (FAILED|PASSED|SKIPPED|warning|FAILED - but was ok):$`)
)

// catchSections reads Catch2, which names a test and its sections between two rulers.
func catchSections(lines []line) []section {
	var all []section
	title, naming, open := "", false, false
	for _, l := range lines {
		switch m := catchMessage.find(l.raw); {
		case catchRuler.matches(l.raw):
			if naming, open = !naming, false; naming {
				title = ""
			}
		case naming:
			title = shorten(joined(" / ", title, l.text), maxText)
		case m != nil && title != "":
			if open = m[2] == "FAILED"; open {
				all = append(all, section{title, []line{newLine(m[1])}})
			}
		case open && (l.indent > 0 || strings.HasSuffix(l.text, ":")):
			all[len(all)-1].lines = append(all[len(all)-1].lines, l)
		default:
			open = false
		}
	}
	return all
}
