package errorpage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	pythonFrame    = lazyre.New(`(?m)^\s*File "([^"\n]+)", line (\d+)`)
	djangoTemplate = lazyre.New(`In template (.+), error at line (\d+)`)
	djangoText     = lazyre.New(`\A\s*(\w+) at /.*\n((?s:.*?))\n\s*Request Method: `)
	syntaxPlace    = lazyre.New(`\(([\w-]+\.py), line (\d+)\)$`)
)

func (p *page) readDjango() Finding {
	name, _, _ := strings.Cut(p.title, " at /")
	message := cmp.Or(p.first("#summary .exception_value"), oneLine(p.first(`#info p:contains("The current path")`)))
	return p.djangoException(name, message, p.first("#traceback_area"))
}

// readDjangoText reads the form that a client gets which does not accept HTML.
func (p *page) readDjangoText(text string) (Finding, bool) {
	m := djangoText().FindStringSubmatch(text)
	if m == nil {
		return Finding{}, false
	}
	return p.djangoException(m[1], m[2], text), true
}

func (p *page) djangoException(name, message, report string) Finding {
	frames := pythonFrames(report)
	slices.Reverse(frames)
	// Django's own code raises a template's error, and the import a syntax error.
	if m := djangoTemplate().FindStringSubmatch(report); m != nil && !p.raisedInProject(frames) {
		frames = slices.Insert(frames, 0, frameOf(m))
	}
	if m := syntaxPlace().FindStringSubmatch(message); m != nil {
		m[1] = p.findFile(m[1], frames)
		frames = slices.Insert(frames, 0, frameOf(m))
	}
	return p.exception(name, message, frames)
}

// raisedInProject reports whether the project's code ran inside the template's, as a model's method does.
func (p project) raisedInProject(innermostFirst []frame) bool {
	inTemplate := slices.IndexFunc(innermostFirst, func(fr frame) bool { return strings.Contains(fr.file, "django/template/") })
	return p.ownsAny(innermostFirst[:max(inTemplate, 0)])
}

// pythonFrames lists a traceback's frames, of which the innermost is the last.
func pythonFrames(traceback string) []frame {
	var frames []frame
	for _, m := range pythonFrame().FindAllStringSubmatch(traceback, -1) {
		frames = append(frames, frameOf(m))
	}
	return frames
}

// frameOf takes a match whose groups are a file and a line.
func frameOf(m []string) frame {
	line, _ := strconv.Atoi(m[2])
	return frame{m[1], line}
}
