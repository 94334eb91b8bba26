package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

const ginkgoRuler = "------------------------------"

// ginkgoSpec is the report of a failed spec: its titles with their places, a blank line, and the failure.
type ginkgoSpec struct {
	titles []string
	body   text.Block
	// at is the place that Ginkgo 2 gives. It follows the stack, which is more exact after a panic or a timeout.
	at   string
	part specPart
	// after is the number of the line after which the spec ran. inNodes is set once its timeline has entered a node.
	after   int
	inNodes bool
}

type specPart int

const (
	inTitles specPart = iota
	inFailure
	inOutput
	inProgressReport
	inLaterFailures
)

var (
	goPlace     = pattern.New(`\.go:\d+$`)
	ginkgoPlace = pattern.New(`^In \[.+?\] at: (.+):(\d+)(?: @ .*)?$|^::error file=(.+),line=(\d+)::`)
	ginkgoNode  = pattern.New(`\[(?:It|Measure|Top Level|(?:Just)?(?:Before|After)(?:Each|All)|(?:Defer)?Cleanup[ ()\w]*)\]`)
	ginkgoLabel = pattern.New(`^\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (?:Test Panicked$)?|^Test Panicked$`)
)

// add reports whether the line is still part of the report.
func (s *ginkgoSpec) add(l text.Line) bool {
	switch {
	case l.Raw == ginkgoRuler || l.Indent == 0 && l.Text != "" && (s.part != inTitles || len(s.titles) > explain.MaxDetail):
		return false
	case s.part == inTitles:
		if l.Text == "" {
			s.part = inFailure
		} else if !goPlace.Matches(l.Text) && len(s.titles) <= explain.MaxDetail {
			s.titles = append(s.titles, l.Text)
		}
	case s.part == inOutput && (!s.inNodes || !ginkgoLabel.Matches(l.Text) || strings.Contains(l.Text, "] in [")):
		s.inNodes = s.inNodes || strings.HasPrefix(l.Text, "> Enter [")
		if text.HasAnyPrefix(l.Text, "<< ", "::endgroup::") {
			s.part = inFailure
		}
	case s.part == inOutput: // under -vv, the failure is part of the timeline
		s.part = inFailure
		return s.add(l)
	case s.part == inLaterFailures || text.HasAnyPrefix(l.Text, "There were additional failures", "< Exit ["):
		s.part = inLaterFailures
	case l.Indent == 2 && (strings.HasSuffix(l.Text, " >>") || strings.HasPrefix(l.Text, "::group::")):
		s.part = inOutput
	case strings.HasPrefix(l.Text, "This is the Progress Report"):
		s.part = inProgressReport
	case s.part == inProgressReport:
		if l.Indent > 8 && goPlace.Matches(l.Text) { // a goroutine's frame
			s.body.Add(l)
		}
	case ginkgoPlace.Matches(l.Text):
		s.at = text.Join(":", ginkgoPlace.Find(l.Text)[1:]...)
	default:
		s.body.Add(text.NewLine(strings.Replace(l.Raw, l.Text, ginkgoLabel.Replace(l.Text, ""), 1)))
	}
	return true
}

// addTimeline looks for the failure in the lines above the report, where ginkgo -vv prints it.
func (s *ginkgoSpec) addTimeline(lines []text.Line) {
	s.part = inOutput
	for _, l := range lines {
		s.add(l)
	}
}

// name returns the spec's full text, whichever of its nodes failed.
func (s *ginkgoSpec) name() string {
	name := strings.Join(strings.Fields(ginkgoNode.Replace(strings.Join(s.titles, " "), "")), " ")
	if node, ok := strings.CutPrefix(name, "["); ok && strings.Contains(node, "Suite]") && len(s.titles) == 1 {
		if node, rest, _ := strings.Cut(node, "]"); rest == "" || rest == " "+node {
			return node
		}
	}
	return name
}

func (s *ginkgoSpec) lines() []text.Line {
	lines := slices.DeleteFunc(s.body.Lines(), func(l text.Line) bool { return l.Text == "" })
	var stack []text.Line
	if i := slices.IndexFunc(lines, func(l text.Line) bool { return l.Text == "Full Stack Trace" }); i >= 0 {
		lines, stack = lines[:i], lines[i+1:]
	}
	return slices.Concat(joinGomega(lines), stack, []text.Line{text.NewLine(s.at)})
}

var (
	// gomegaValue matches a value's type, with the part that no failure depends on.
	gomegaValue = pattern.New(`^(<.+?)(?: \| 0x[0-9a-f]+|, cap:\d+)?(>:(?: .*)?)$`)
	gomegaStart = pattern.New(`^(?:Expected|Unexpected error:|Timed out after|Failed after)`)
)

// maxJoined is the length up to which a Gomega message is put on one line.
const maxJoined = 200

// joinGomega puts a short message of Gomega on one line. It drops addresses and the fields that follow an error's text.
func joinGomega(lines []text.Line) []text.Line {
	if len(lines) == 0 || !gomegaStart.Matches(lines[0].Text) {
		return lines
	}
	var message []text.Line
	afterError, fieldsAt, end := false, 0, 0
	for ; end < len(lines) && !strings.Contains(lines[end].Text, ".go:"); end++ {
		switch l, m := lines[end], gomegaValue.Find(lines[end].Text); {
		case fieldsAt > 0:
			if l.Indent <= fieldsAt {
				fieldsAt = 0
			}
		case afterError && l.Text == "{":
			afterError, fieldsAt = false, l.Indent
		case m != nil:
			afterError = m[2] == ">:"
			message = append(message, text.NewLine(l.Raw[:l.Indent]+m[1]+m[2]))
		default:
			message = append(message, l)
		}
	}
	if joined := strings.Join(text.Texts(message), " "); len(joined) <= maxJoined && (end == len(lines) || goPlace.Matches(lines[end].Text)) {
		message = []text.Line{text.NewLine(joined)}
	}
	return append(message, lines[end:]...)
}
