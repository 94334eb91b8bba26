package errorpage

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

const phpLevel = `((?:Recoverable f|F)atal error|Parse error|Warning|Notice|Deprecated)`

// PHP 8.2 prints an error inline in one of three forms: HTML (html_errors), Xdebug's HTML, or plain
// text. The groups are level, message, file and line.
var (
	phpMarkup = lazyre.New(`<b>` + phpLevel + `</b>:  ((?s:.*?)) in <b>([^<\n]+)</b> on line <b>(\d+)</b><br ?/?>`)
	phpXdebug = lazyre.New(`\( ! \)</span> ` + phpLevel + `: ((?s:.*?)) in (\S[^<\n]*?) on line <i>(\d+)</i></th>`)
	phpPlain  = lazyre.New(`(?m)^` + phpLevel + `: (Uncaught (?s:.*?)|.*) in ((?:/|[A-Z]:\\).*) on line (\d+)\r?$`)

	phpEval     = lazyre.New(`^(.+?)\((\d+)\) : eval\(\)'d code`)
	phpUncaught = lazyre.New(`(?s)(?:, called)? in (?:/|[A-Z]:\\|\w+://)[^\n]*:\d+\nStack trace:.*`)
)

func (p *page) readPHP() (Finding, bool) {
	if !slices.ContainsFunc([]string{"Fatal error", "Recoverable fatal", "Parse error", "Warning", "Notice", "Deprecated"}, p.has) || !p.has(" on line ") {
		return Finding{}, false
	}
	errors := p.phpErrors()
	if len(errors) == 0 {
		return Finding{}, false
	}
	// Report a fatal error, which is always last, before the warnings.
	if last := errors[len(errors)-1]; strings.Contains(last.level, "error") {
		errors = slices.Insert(errors[:len(errors)-1], 0, last)
	}
	found := errors[0].Finding
	for _, other := range errors[1:] {
		if line := other.Place() + ": " + other.Message; other.Message != found.Message && !slices.Contains(found.Detail, line) {
			found.Detail = append(found.Detail, line)
		}
	}
	return found, true
}

type phpError struct {
	level string
	Finding
}

const maxPHPErrors = 20

func (p *page) phpErrors() []phpError {
	text := p.text()
	var errors []phpError
	for _, pattern := range []*regexp.Regexp{phpMarkup(), phpXdebug(), phpPlain()} {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, maxPHPErrors) {
			group := func(n int) string { return html.UnescapeString(text[at[2*n]:at[2*n+1]]) }
			if thrown := phpFrame(group(3), group(4)); p.isPrintedByPHP(text[:at[0]], text[at[1]:], thrown, pattern == phpPlain()) {
				errors = append(errors, phpError{group(1), p.phpException(group(1), group(2), thrown)})
			}
		}
	}
	return errors
}

// phpFrame maps eval'd code to the eval call, and PHP's "Unknown" file to no frame.
func phpFrame(file, line string) frame {
	if m := phpEval().FindStringSubmatch(file); m != nil {
		return frameOf(m)
	}
	if file == "Unknown" {
		return frame{}
	}
	return frameOf([]string{"", file, line})
}

// isPrintedByPHP distinguishes a real error from a page that quotes one. The plain form needs more
// evidence than the HTML forms, and naming a project file counts as evidence.
func (p *page) isPrintedByPHP(before, after string, thrown frame, plain bool) bool {
	_, inProject := p.projectPath(thrown.file)
	switch {
	case endsInQuotation(before):
		return inProject && !plain
	case plain: // PHP prints a newline before the error
		return before != "" && (inProject || p.media != Text && (strings.TrimSpace(before) == "" || strings.TrimSpace(after) == ""))
	default:
		return true
	}
}

func (p *page) phpException(level, message string, thrown frame) Finding {
	var causes []string
	// In a chain of exceptions, PHP prints the root cause first and the uncaught one last.
	if chain := strings.Split(message, "\n\nNext "); len(chain) > 1 {
		first := strings.TrimPrefix(phpUncaught().ReplaceAllString(chain[0], ""), "Uncaught ")
		message, causes = "Uncaught "+chain[len(chain)-1], []string{"caused by " + first}
	}
	stack := phpUncaught().FindString(message)
	found := p.exception(level, strings.TrimSuffix(message, stack), append([]frame{thrown}, p.framesIn(stack)...))
	if found.Path == "" { // a place in a dependency is better than none
		found.Path, found.Line = p.relative(thrown.file), thrown.line
	}
	found.Detail = append(causes, found.Detail...)
	return found
}

// endsInQuotation reports whether the markup ends inside an open element such as <pre> or <blockquote>.
func endsInQuotation(markup string) bool {
	return slices.ContainsFunc([]string{"pre", "code", "samp", "blockquote", "textarea"}, func(tag string) bool {
		opened := max(strings.LastIndex(markup, "<"+tag+">"), strings.LastIndex(markup, "<"+tag+" "))
		return opened > strings.LastIndex(markup, "</"+tag+">")
	})
}
