package engine

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// sign is one thing by which runs are compared: a failure, one that it counts
// and lists, or a line of its output.
type sign struct {
	// id is the same from run to run, and likeness tells it from others of that id.
	id, likeness string
	count        int
	// position is that of the failure in its result.
	position int
	omitted  *checks.Failure
	// hasLines is set on a failure in no known format, and on each of its lines.
	hasLines bool
	line     string
}

func signsOf(r checks.Result) []sign {
	var signs []sign
	for i, f := range failuresOf(r) {
		whole, lines := failureSign(r, f, i), tellingLines(r, f)
		whole.hasLines = len(lines) > 0
		signs = append(signs, whole)
		for _, line := range lines {
			signs = append(signs, sign{id: key("line", r.Name, lineID(line)), likeness: key("text", r.Name, line), count: 1, position: i, hasLines: true, line: line})
		}
		for _, other := range f.Omitted {
			// The parser words the failures that it keeps for the check's kind.
			if r.Kind == checks.Tests && other.Rule != "" {
				other.Rule, other.Message = "", other.Rule+" "+other.Message
			} else if r.Kind == checks.Lint && other.Name != "" {
				other.Name, other.Message = "", strings.TrimSuffix(other.Name+": "+other.Message, ": ")
			}
			s := failureSign(r, other, i)
			s.count, s.omitted = 1+other.More, &other
			signs = append(signs, s)
		}
	}
	return signs
}

func failureSign(r checks.Result, f checks.Failure, position int) sign {
	s := sign{id: key(FailureID(r, f)), count: 1, position: position}
	if s.likeness = key(s.id, f.Path, f.Message); r.Kind == checks.Tests {
		s.likeness = key(s.id, f.Path)
	}
	return s
}

// IsExcerpt reports whether a command's failure only quotes its output, which
// may stand for any number of things that are wrong.
func IsExcerpt(r checks.Result, f checks.Failure) bool {
	return f.Name == "" && f.Rule == "" && (r.Kind == checks.Tests || r.Kind == checks.Lint && f.Path == "")
}

var (
	// exitStatus is the parser's message for an excerpt whose first line does not say what failed.
	exitStatus = lazyre.New(`^(?:exit \d+|printed output|failed)(?:, with no output)?$`)
	// cutShort is its message for a command that did not finish, whose last lines are a matter of chance.
	cutShort = lazyre.New(`^(?:timed out after|killed by|the run ended)`)

	// progress matches a line that says what a tool is doing, or that something is in order.
	progress = lazyre.New(`(?i)^\W*(?:\d[\w:.,+-]*\W+)*(?:` +
		`(?:analy[sz]|build|check|compil|download|install|lint|load|pars|process|read|runn|scann|skipp|start|test|us|validat|verify|wait)ing(?:\s+\S+){0,4}$|` +
		`(?:debug|info|notice|trace|ok|pass|passed|skip|skipped|seed|randomi[sz]ed)(?:[\s:\]=]|$))|` +
		`\b(?:ok|pass(?:ed)?|skipped|done|fine|good|valid|clean)\W*(?:\d\S*)?$|^\W*$`)
	allWell   = lazyre.New(`(?i)\bno (?:errors?|problems?|issues?)(?: found)?\W*$`)
	complaint = lazyre.New(`(?i)\b(?:no|not|bad|wrong|broken|missing|invalid|fail\w*|errors?|expected|want|got|must|should|cannot)\b|n't\b|[✗✘✕✖❌×]`)

	// varying matches what differs between two runs of one failure: temporary files, dates and ids.
	varying = lazyre.New(`\S*(?:/[Tt]e?mp/|\\Temp\\|/var/folders/|\btmp\.)\S*|` +
		`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|AM|PM)\b|` +
		`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{6,}\b|\b[A-Za-z]+\d+[A-Za-z][A-Za-z\d]*\b`)
	// plural matches the endings that change with a count.
	plural = lazyre.New(`e?s?\b`)
)

// tellingLines returns the lines of an excerpt's output that may each tell of a failure.
func tellingLines(r checks.Result, f checks.Failure) []string {
	if !IsExcerpt(r, f) || f.Path != "" || cutShort().MatchString(f.Message) {
		return nil
	}
	lines := slices.Clone(f.Output)
	if len(lines) == 0 {
		lines = append([]string{f.Message}, f.Detail...)
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		return exitStatus().MatchString(line) || allWell().MatchString(line) || progress().MatchString(line) && !complaint().MatchString(line)
	})
}

// lineID is the same for a line of output from run to run.
func lineID(line string) string {
	line = number().ReplaceAllString(varying().ReplaceAllString(line, "N"), "N")
	return strings.Join(strings.Fields(plural().ReplaceAllString(line, "")), " ")
}
