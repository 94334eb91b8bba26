package lint

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// IsSeverity reports whether word names a severity, in any case.
func IsSeverity(word string) bool {
	word = strings.ToLower(word)
	return isMinor(word) || slices.Contains([]string{"error", "fatal", "critical", "blocker", "e", "f", "✖", "×"}, word)
}

func isMinor(severity string) bool {
	switch strings.ToLower(severity) {
	case "warning", "warn", "info", "information", "note", "notice", "hint", "style", "performance", "portability",
		"convention", "refactor", "minor", "w", "c", "r", "i", "⚠", "‼", "ℹ":
		return true
	default:
		return false
	}
}

// parseText splits the text after a finding's place into severity, rule and message.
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

// cutSeverity removes and records a first word such as "error:", unless the word starts a sentence.
func (f *Finding) cutSeverity(s string) string {
	if rest, ok := strings.CutPrefix(s, "fatal error"); ok {
		s = "error" + rest
	}
	word, rest := text.CutWord(s)
	name, code, coded := strings.Cut(strings.Trim(word, "[]:"), "[")
	if !IsSeverity(name) {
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

// isRule recognises rule names such as "E501", "TS2322:", "[I001]" and "Style/Alias:", and a name in its own column.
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

// cutTrailingRule moves a rule from the end of the message to Rule: "[name]", "(name)" or a last column.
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
	if isSeverity := word == "warning" || word == "error"; isSeverity || strings.HasSuffix(word, "proj") { // MSBuild appends the project file
		if f.Message = strings.TrimSpace(body); isSeverity {
			f.Severity = word
			f.cutTrailingRule()
		}
		return
	}
	if severity, rule, ok := strings.Cut(word, "/"); ok && IsSeverity(severity) {
		f.Severity, word = severity, rule
	}
	f.Rule, f.Message = text.Join(" ", f.Rule, strings.TrimSuffix(word, ",-warnings-as-errors")), strings.TrimSpace(body)
}
