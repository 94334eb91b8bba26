package lint

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// hookResult matches the line that pre-commit prints above each hook's output.
var hookResult = pattern.New(`^(\S.*?)\.{3,}(?:\(no files to check\))?(Failed|Passed|Skipped)$`)

// FailedHooks explains the pre-commit hooks that failed without a finding. Other hooks' findings would hide them.
func FailedHooks(p *place.Project, lines []text.Line) []checks.Failure {
	var failures []checks.Failure
	for i, l := range lines {
		m := hookResult.Find(l.Text)
		if m == nil || m[2] != "Failed" {
			continue
		}
		var output []text.Line
		found := false
		for _, below := range lines[i+1:] {
			if found = below.InFinding; found || hookResult.Matches(below.Text) {
				break
			}
			if !text.HasAnyPrefix(below.Text, "- hook id: ", "- exit code: ", "- duration: ") {
				output = append(output, text.NewLine(strings.TrimPrefix(below.Text, "- ")))
			}
		}
		if !found {
			f := explain.PromoteDetail(explain.Excerpt(p, output))
			f.Message = text.Join(": ", m[1]+" failed", f.Message)
			failures = append(failures, explain.Tidy(p, f))
		}
	}
	return failures
}
