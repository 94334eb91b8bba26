package errorpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

var (
	pythonFrame    = lazyre.New(`(?m)^\s*File "([^"\n]+)", line (\d+)`)
	djangoTemplate = lazyre.New(`In template (.+), error at line (\d+)`)
	djangoText     = lazyre.New(`\A\s*(\w+) at /.*\n((?s:.*?))\n\s*Request Method: `)
	syntaxPlace    = lazyre.New(`\(([\w-]+\.py), line (\d+)\)$`)
)

func (p *page) readDjango() Finding {
	name, _, _ := strings.Cut(p.title, " at /")
	message := cmp.Or(p.firstText("#summary .exception_value"), oneLine(p.firstText(`#info p:contains("The current path")`)))
	report := p.firstText("#traceback_area")
	if report == "" && !syntaxPlace().MatchString(message) { // a test's output keeps only the ends of a long line
		return p.exception(name, message, p.framesIn(p.firstText("#summary")+"\n"+p.firstText("#template")))
	}
	return p.djangoException(name, message, report)
}

// readDjangoText reads the plain-text report that Django 3.2 sends to a client that does not accept HTML.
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
	// The traceback of a template error or a syntax error does not end in the faulty file, so add that file.
	if m := djangoTemplate().FindStringSubmatch(report); m != nil && !p.raisedInProject(frames) {
		frames = slices.Insert(frames, 0, frameOf(m))
	}
	if m := syntaxPlace().FindStringSubmatch(message); m != nil {
		m[1] = p.findFile(m[1], frames)
		frames = slices.Insert(frames, 0, frameOf(m))
	}
	return p.exception(name, message, frames)
}

// raisedInProject reports whether the exception came from project code that a template called, such as
// a model's method.
func (p project) raisedInProject(innermostFirst []frame) bool {
	inTemplate := slices.IndexFunc(innermostFirst, func(fr frame) bool { return strings.Contains(fr.file, "django/template/") })
	return p.hasProjectFrame(innermostFirst[:max(inTemplate, 0)])
}

// pythonFrames lists a traceback's frames, innermost last.
func pythonFrames(traceback string) []frame {
	var frames []frame
	for _, m := range pythonFrame().FindAllStringSubmatch(traceback, -1) {
		frames = append(frames, frameOf(m))
	}
	return frames
}

// frameOf converts a match whose first two groups are a file and a line.
func frameOf(m []string) frame {
	return frame{m[1], text.Number(m[2])}
}
