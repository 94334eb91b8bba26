package errorpage

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

const phpLevel = `((?:Recoverable f|F)atal error|Parse error|Warning|Notice|Deprecated)`

// PHP prints an error where it happens, in one of three forms: with html_errors,
// with Xdebug too, and plain. The groups are level, message, file and line.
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
	// A fatal error, which ends the page, outranks the warnings before it.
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
			if thrown := phpFrame(group(3), group(4)); p.printedByPHP(text[:at[0]], text[at[1]:], thrown, pattern == phpPlain()) {
				errors = append(errors, phpError{group(1), p.phpException(group(1), group(2), thrown)})
			}
		}
	}
	return errors
}

// phpFrame places code that eval ran at the call, and nothing that PHP calls Unknown.
func phpFrame(file, line string) frame {
	if m := phpEval().FindStringSubmatch(file); m != nil {
		return frameOf(m)
	}
	if file == "Unknown" {
		return frame{}
	}
	return frameOf([]string{"", file, line})
}

// printedByPHP tells an error from an author's quotation of one. The plain form
// is the easier to mistake, and a file of the project's makes a mistake less likely.
func (p *page) printedByPHP(before, after string, thrown frame, plain bool) bool {
	_, own := p.own(thrown.file)
	switch {
	case inQuotation(before):
		return own && !plain
	case plain: // PHP starts a line of its own
		return before != "" && (own || p.media != Text && (strings.TrimSpace(before) == "" || strings.TrimSpace(after) == ""))
	default:
		return true
	}
}

func (p *page) phpException(level, message string, thrown frame) Finding {
	var causes []string
	// Of chained exceptions, the one that was thrown last is the last.
	if chain := strings.Split(message, "\n\nNext "); len(chain) > 1 {
		first := strings.TrimPrefix(phpUncaught().ReplaceAllString(chain[0], ""), "Uncaught ")
		message, causes = "Uncaught "+chain[len(chain)-1], []string{"caused by " + first}
	}
	stack := phpUncaught().FindString(message)
	found := p.exception(level, strings.TrimSuffix(message, stack), append([]frame{thrown}, p.framesIn(stack)...))
	if found.Path == "" { // a dependency's line is still the only lead
		found.Path, found.Line = p.relative(thrown.file), thrown.line
	}
	found.Detail = append(causes, found.Detail...)
	return found
}

// inQuotation reports whether what follows the markup stands in a quotation or a listing.
func inQuotation(markup string) bool {
	return slices.ContainsFunc([]string{"pre", "code", "samp", "blockquote", "textarea"}, func(tag string) bool {
		opened := max(strings.LastIndex(markup, "<"+tag+">"), strings.LastIndex(markup, "<"+tag+" "))
		return opened > strings.LastIndex(markup, "</"+tag+">")
	})
}
