package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// hookVerdict is the line with which pre-commit heads each hook's output.
var hookVerdict = re(`^(\S.*?)\.{3,}(?:\(no files to check\))?(Failed|Passed|Skipped)$`)

// silentHooks explains the hooks that failed without a finding, which the findings of others would hide.
func (p *project) silentHooks(lines []line) []checks.Failure {
	var failures []checks.Failure
	for i, l := range lines {
		m := hookVerdict.find(l.text)
		if m == nil || m[2] != "Failed" {
			continue
		}
		var said []line
		found := false
		for _, below := range lines[i+1:] {
			if found = below.spent; found || hookVerdict.matches(below.text) {
				break
			}
			if !startsWithAny(below.text, "- hook id: ", "- exit code: ", "- duration: ") {
				said = append(said, newLine(strings.TrimPrefix(below.text, "- ")))
			}
		}
		if !found {
			f := leadWithDetail(p.excerpt(said))
			f.Message = joined(": ", m[1]+" failed", f.Message)
			failures = append(failures, p.tidy(f))
		}
	}
	return failures
}
