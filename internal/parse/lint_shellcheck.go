package parse

// shellcheck reads ShellCheck's default format, which points at a line of source.
type shellcheck struct {
	*findings
	at place
}

var (
	shellcheckPlace   = re(`^In (.+) line (\d+):$`)
	shellcheckFinding = re(`^\^[-^]* (SC\d+)(?: \((\w+)\))?: (.*)`)
)

func (s *shellcheck) read(l line, _ bool) bool {
	if m := shellcheckPlace.find(l.text); m != nil {
		s.at = place{path: m[1], line: number(m[2])}
	} else if m := shellcheckFinding.find(l.text); m != nil && s.at.path != "" {
		s.report(finding{at: s.at, column: l.indent + 1, rule: m[1], severity: m[2], message: m[3]})
	} else if l.text == "" {
		s.at = place{}
	}
	return s.at.path != ""
}
