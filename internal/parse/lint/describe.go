package lint

import (
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// severityOf gives the word in lower case if it is a severity, and else nothing.
func Severity(word string) string {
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
	switch Severity(severity) {
	case "", "error", "fatal", "critical", "blocker", "e", "f", "✖", "×":
		return false
	default:
		return true
	}
}

// describe splits what follows a finding's place into its severity, rule and message.
func (f *Finding) parseText(s string) {
	s = f.cutSeverity(strings.TrimLeft(s, ":- \t"))
	s = strings.TrimPrefix(strings.TrimPrefix(s, "[Correctable] "), "[Corrected] ")
	if word, rest := text.CutWord(s); f.Rule == "" && rest != "" && isRule(word, s[len(word):]) {
		f.Rule, s = strings.Trim(word, "[]:"), strings.TrimPrefix(rest, "[*] ")
		if f.Severity == "" {
			s = f.cutSeverity(s)
		}
	}
	f.Message = s
	f.cutTrailingRule()
}

// cutSeverity takes a first word such as "error:", unless it starts a sentence.
func (f *Finding) cutSeverity(s string) string {
	if rest, ok := strings.CutPrefix(s, "fatal error"); ok {
		s = "error" + rest
	}
	word, rest := text.CutWord(s)
	name, code, coded := strings.Cut(strings.Trim(word, "[]:"), "[")
	if Severity(name) == "" {
		if strings.HasSuffix(word, "Warning:") {
			f.Severity = "warning"
		}
		return s
	}
	next, _ := text.CutWord(rest)
	if name == word && !strings.HasPrefix(s[len(word):], "  ") && next != "-" && !isRule(next, "") {
		return s
	}
	if f.Severity = name; coded {
		f.Rule = code
	}
	return strings.TrimLeft(strings.TrimPrefix(rest, "- "), " ")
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
		if !text.IsLetter(name[i]) && !text.IsDigit(name[i]) && strings.IndexByte("-_/@.:=+,()", name[i]) < 0 {
			return false
		}
	}
	return len(name) > 1 && !text.IsDigit(name[0])
}

// cutTrailingRule takes a rule from the message's end: "[name]", "(name)" or a last column.
func (f *Finding) cutTrailingRule() {
	space := strings.LastIndexByte(f.Message, ' ')
	if space <= 0 || len(f.Message)-space < 3 {
		return
	}
	body, word := f.Message[:space], f.Message[space+1:]
	enclosed := word[0] == '[' && word[len(word)-1] == ']' || word[0] == '(' && word[len(word)-1] == ')'
	if enclosed {
		word = word[1 : len(word)-1]
	}
	if !isIdentifier(word) || !enclosed && !strings.HasSuffix(body, " ") || strings.HasSuffix(body, ":") || strings.HasSuffix(body, " word") {
		return
	}
	if isSeverity := word == "warning" || word == "error"; isSeverity || strings.HasSuffix(word, "proj") { // MSBuild adds the project
		if f.Message = strings.TrimSpace(body); isSeverity {
			f.Severity = word
			f.cutTrailingRule()
		}
		return
	}
	if severity, rule, ok := strings.Cut(word, "/"); ok && Severity(severity) != "" {
		f.Severity, word = severity, rule
	}
	f.Rule, f.Message = text.Join(" ", f.Rule, strings.TrimSuffix(word, ",-warnings-as-errors")), strings.TrimSpace(body)
}
