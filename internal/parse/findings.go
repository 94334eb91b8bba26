package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// A lintReader follows one layout of findings.
type lintReader interface {
	// read reports whether the line belongs to a finding. spent is set when an earlier reader said so.
	read(l line, spent bool) bool
}

// lintReaders lists the layouts, the most particular first.
func lintReaders(f *findings) []lintReader {
	return []lintReader{
		&limits{findings: f},
		&biome{findings: f},
		&shellcheck{findings: f},
		&framed{findings: f},
		&formatters{findings: f},
		&annotations{findings: f},
		&grouped{findings: f},
		&diagnostics{findings: f},
	}
}

// finding is a linter's or compiler's complaint, as it was printed.
type finding struct {
	at                      place
	column                  int
	severity, rule, message string
	detail                  []string
}

// findings collects those of one lane.
type findings struct {
	collector
	*project
	// lint is unset amid tests, whose logs also hold places. Only what is surely an error counts there.
	lint bool
	// statedErrors counts the findings that call themselves errors.
	statedErrors int
	// unprinted stands for the findings that a tool only counted, and incomplete is set when it did not even count them.
	unprinted  []checks.Failure
	incomplete bool
	// last is the finding that explanations are added to, if it was kept.
	last *checks.Failure
}

// maxExplanations is how many lines a finding keeps beside its message.
const maxExplanations = 4

func (s *findings) report(f finding) {
	s.last = nil
	stated := severityOf(f.severity) == "error"
	if !s.lint && !stated && (f.column == 0 || !strings.HasSuffix(f.at.path, ".go")) {
		return
	}
	if stated {
		s.statedErrors++
	}
	failure := checks.Failure{Rule: f.rule, Message: f.message, Minor: isMinor(f.severity)}
	if s.absorbs(causeOf(failure)) {
		return
	}
	at := s.locate(f.at)
	failure.Path, failure.Line = at.path, at.line
	s.last = s.add(s.tidy(failure), f.column)
	for _, text := range f.detail {
		s.elaborate(text)
	}
}

func (s *findings) elaborate(text string) {
	if s.last != nil && text != "" && len(s.last.Detail) < maxExplanations && text != s.last.Message {
		s.last.Detail = append(s.last.Detail, strings.Clone(shorten(s.relative(text), excerptWidth)))
	}
}

// severityOf gives the word in lower case if it is a severity, and else nothing.
func severityOf(word string) string {
	if len(word) > len("information") {
		return ""
	}
	switch word = strings.ToLower(word); word {
	case "error", "fatal", "critical", "blocker", "e", "f", "✖", "×",
		"warning", "warn", "info", "information", "note", "notice", "hint", "style", "performance", "portability",
		"convention", "refactor", "minor", "w", "c", "r", "i", "⚠", "‼", "ℹ":
		return word
	default:
		return ""
	}
}

func isMinor(severity string) bool {
	switch severityOf(severity) {
	case "", "error", "fatal", "critical", "blocker", "e", "f", "✖", "×":
		return false
	default:
		return true
	}
}

// describe splits what follows a finding's place into its severity, rule and message.
func (f *finding) describe(text string) {
	text = f.cutSeverity(strings.TrimLeft(text, ":- \t"))
	text = strings.TrimPrefix(strings.TrimPrefix(text, "[Correctable] "), "[Corrected] ")
	if word, rest := cutWord(text); f.rule == "" && rest != "" && isRule(word, text[len(word):]) {
		f.rule, text = strings.Trim(word, "[]:"), strings.TrimPrefix(rest, "[*] ")
		if f.severity == "" {
			text = f.cutSeverity(text)
		}
	}
	f.message = text
	f.cutTrailingRule()
}

// cutSeverity takes a first word such as "error:", unless it starts a sentence.
func (f *finding) cutSeverity(text string) string {
	if rest, ok := strings.CutPrefix(text, "fatal error"); ok {
		text = "error" + rest
	}
	word, rest := cutWord(text)
	name, code, coded := strings.Cut(strings.Trim(word, "[]:"), "[")
	if severityOf(name) == "" {
		if strings.HasSuffix(word, "Warning:") {
			f.severity = "warning"
		}
		return text
	}
	next, _ := cutWord(rest)
	if name == word && !strings.HasPrefix(text[len(word):], "  ") && next != "-" && !isRule(next, "") {
		return text
	}
	if f.severity = name; coded {
		f.rule = code
	}
	return strings.TrimLeft(strings.TrimPrefix(rest, "- "), " ")
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimLeft(rest, " ")
}

// isRule holds for E501, TS2322:, [I001], Style/Alias: and a name in a column of its own.
func isRule(word, after string) bool {
	name := strings.Trim(word, "[]:")
	if name == "" || !isIdentifier(name) {
		return false
	}
	letters := strings.IndexAny(name, "0123456789")
	isCode := letters > 0 && letters < len(name)-1 && name[:letters] == strings.ToUpper(name[:letters])
	return isCode || word[0] == '[' || strings.HasSuffix(word, ":") && strings.Contains(name, "/") && !strings.Contains(name, ".") || strings.HasPrefix(after, "  ")
}

func isIdentifier(name string) bool {
	for i := range len(name) {
		if !isLetter(name[i]) && !isDigit(name[i]) && strings.IndexByte("-_/@.:=+,()", name[i]) < 0 {
			return false
		}
	}
	return len(name) > 1 && !isDigit(name[0])
}

// cutTrailingRule takes a rule from the message's end: "[name]", "(name)" or a last column.
func (f *finding) cutTrailingRule() {
	space := strings.LastIndexByte(f.message, ' ')
	if space <= 0 || len(f.message)-space < 3 {
		return
	}
	body, word := f.message[:space], f.message[space+1:]
	enclosed := word[0] == '[' && word[len(word)-1] == ']' || word[0] == '(' && word[len(word)-1] == ')'
	if enclosed {
		word = word[1 : len(word)-1]
	}
	if !isIdentifier(word) || !enclosed && !strings.HasSuffix(body, " ") || strings.HasSuffix(body, ":") || strings.HasSuffix(body, " word") {
		return
	}
	if isSeverity := word == "warning" || word == "error"; isSeverity || strings.HasSuffix(word, "proj") { // MSBuild adds the project
		if f.message = strings.TrimSpace(body); isSeverity {
			f.severity = word
			f.cutTrailingRule()
		}
		return
	}
	if severity, rule, ok := strings.Cut(word, "/"); ok && severityOf(severity) != "" {
		f.severity, word = severity, rule
	}
	f.rule, f.message = joined(" ", f.rule, strings.TrimSuffix(word, ",-warnings-as-errors")), strings.TrimSpace(body)
}
