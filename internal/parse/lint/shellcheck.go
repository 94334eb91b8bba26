package lint

import (
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// shellcheck reads ShellCheck's default format, which has carets below a line of source.
type shellcheck struct {
	*Findings
	at place.Place
	// inFix is set within the corrected line that follows a finding.
	inFix bool
}

var (
	shellcheckPlace   = pattern.New(`^In (.+) line (\d+):$`)
	shellcheckFinding = pattern.New(`^\^[-^]* (SC\d+)(?: \((\w+)\))?: (.*)`)
)

func (s *shellcheck) Read(l text.Line, _ bool) bool {
	if m := shellcheckPlace.Find(l.Text); m != nil {
		s.at = place.At(m[1], m[2])
	} else if m := shellcheckFinding.Find(l.Text); m != nil && s.at.Path != "" {
		s.Report(Finding{At: s.at, Column: l.Indent + 1, Rule: m[1], Severity: m[2], Message: m[3]})
	} else if l.Text == "" {
		s.at, s.inFix = place.Place{}, false
	} else if l.Text == "Did you mean:" {
		s.inFix = true
	}
	return s.at.Path != "" || s.inFix
}
