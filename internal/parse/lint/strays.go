package lint

import (
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// strays collects the lines that belong to no finding.
type strays struct {
	lines text.Block
	// latest may yet turn out to be a finding's heading or its quoted source.
	latest text.Line
}

// framing matches what linters print around their findings.
var framing = pattern.OneOf(
	`# \[?[\w./-]+\]?(?: \[[\w./-]+\])?$`,                   // a Go package
	`\*{13} Module |Your code has been rated`,               // Pylint
	`Checking formatting\.\.\.$|\[warn\] Code style issues`, // Prettier
	`https://www\.shellcheck\.net/wiki/`,
	`standard: (?:Use|Run|Some)|All Finished|Starting audit|Audit done|\d+ warnings? generated|diff \S+\.orig `, // Standard, SQLFluff, Checkstyle, Clang, gofmt
	`\*\* \(Mix\) mix format failed|The following files are not formatted|error: Found \d+ not formatted`,       // mix, Deno
	`Skipped \d+ files$`,                                   // isort
	`warning: .* generated \d+ warnings?`,                  // Cargo
	`(?:Checking|Compiling) \S+ v\d|Blocking waiting for `, // Cargo
	`\S.*\.{3,}(?:\(no files to check\))?(?:Failed|Passed|Skipped)$|- (?:hook id|exit code|duration): `, // pre-commit
)

// AddStray takes a line that no reader claimed.
func (all *Findings) AddStray(l text.Line) {
	isScript := all.Reported == 0 && text.HasAnyPrefix(l.Text, "> ", "$ ") // as npm and Yarn print it
	if l.Text == "" || isScript || explain.RulerLine.Matches(l.Text) || totalLine.Matches(l.Text) || framing.Matches(l.Text) || explain.IsWrapperLine(l.Text) {
		return
	}
	if all.latest.Text != "" {
		all.lines.Add(all.latest)
	}
	all.latest = l
}

// claim takes back the latest stray line, if it has this text.
func (s *strays) claim(line string) {
	if s.latest.Text == line {
		s.latest = text.Line{}
	}
}

// Strays returns the lines that belong to no finding. Of very many, it has the first, the last and those like errors.
func (s *strays) Strays() []text.Line {
	if s.latest.Text == "" {
		return s.lines.Lines()
	}
	return append(s.lines.Lines(), s.latest)
}
