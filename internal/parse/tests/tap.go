package tests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// tap reads the Test Anything Protocol, as Bats, Node, tape, Perl and others write it.
type tap struct {
	Runner
	// active is set from a stream's first line. declared is set once it has a version or a plan.
	active, declared bool
	planned, points  int
	counts           checks.Counts
	// stated holds the counts that the producer prints in comments.
	stated tally.Figures
	// indent is the indent of the last test point. inYAML is set within the YAML block below it.
	indent int
	inYAML bool
	// fromNode is set after Node's failureType field.
	fromNode bool
	// comments holds the comments since the last test point. Node prints a file's crash there.
	comments text.Block
	// heading is the last comment, which tape uses for a test's name.
	heading string
	// suites are the open subtests, outermost first.
	suites []string
	// parentBody collects the text of a failed parent, in case it has a failure of its own.
	parentBody *text.Block
}

var (
	tapPlan      = pattern.New(`^1\.\.(\d+)(?: #.*)?$`)
	tapDirective = pattern.New(`(?i)(?:^| )# (skip|todo)\b`)
	tapTiming    = pattern.New(`(?: # time=.*| # in \d+ ms| in \d+ms| \{)$`)
	tapFigure    = pattern.New(`^# (tests|suites|pass|fail|cancelled|skip|skipped|todo) +(\d+)$`)
)

func (t *tap) Read(l text.Line) bool {
	if t.inYAML {
		t.inYAML = l.Text != "..." || l.Indent > t.indent+4
		t.fromNode = t.fromNode || strings.HasPrefix(l.Text, "failureType: ")
		t.keepYAML(l)
		return true
	}
	if passed, description, ok := tapPoint(l.Text, t.points < t.planned); ok && (t.active || l.Indent == 0) {
		t.readPoint(l, passed, description)
	} else if strings.HasPrefix(l.Raw, "TAP version 1") {
		t.End()
		t.active, t.declared = true, true
	} else if plan := tapPlan.Group(l.Raw); plan != "" {
		if t.close(); t.planned >= 0 {
			t.End()
		}
		t.active, t.declared, t.planned = true, true, text.Number(plan)
	} else {
		return t.active && t.readOther(l)
	}
	t.markSeen()
	return true
}

// tapPoint reads "ok 1 - description". It takes one without a number only if the plan awaits one.
func tapPoint(s string, isAwaited bool) (passed bool, description string, ok bool) {
	rest, failed := strings.CutPrefix(s, "not ")
	if rest, ok = strings.CutPrefix(rest, "ok "); !ok || !text.IsDigit(rest[0]) {
		return !failed, strings.TrimPrefix(rest, "- "), ok && isAwaited && rest[0] != ' '
	}
	_, rest = text.CutNumber(rest)
	return !failed, strings.TrimPrefix(strings.TrimSpace(rest), "- "), rest == "" || rest[0] == ' '
}

func (t *tap) readPoint(l text.Line, passed bool, description string) {
	t.close()
	isParent := strings.HasSuffix(description, " {") || t.active && l.Indent < t.indent && !strings.HasSuffix(t.Previous, "}")
	t.active, t.indent, t.parentBody, t.suites = true, l.Indent, nil, t.enclosing(l)
	if strings.HasSuffix(description, " {") {
		t.suites = append(t.suites, tapTiming.Replace(description, ""))
	}
	if l.Indent == 0 {
		t.points++
	}
	isSkipped := strings.Contains(description, "# ") && tapDirective.Matches(description)
	if !t.roster.IsFull() && !strings.HasSuffix(description, " {") {
		t.listPoint(description, passed, isSkipped)
	}
	switch {
	case isSkipped:
		t.counts.Skipped++
	case !passed:
		if !isParent {
			t.counts.Failed++
		}
		if !strings.HasSuffix(description, " {") {
			t.open(t.nameOf(description))
			t.failWithComments(isParent)
			return
		}
	case !isParent:
		t.counts.Passed++
	}
	t.comments = text.Block{}
}

func (t *tap) nameOf(description string) string {
	if strings.HasSuffix(description, "s") || strings.Contains(description, "# time=") { // quicker than the pattern
		description = tapTiming.Replace(description, "")
	}
	if t.heading != "" {
		description = text.Join(": ", t.heading, description)
	}
	return Qualify(t.suites, description)
}

func (t *tap) listPoint(description string, passed, isSkipped bool) {
	switch {
	case isSkipped:
		t.List("", t.nameOf(description[:tapDirective.Regexp().FindStringIndex(description)[0]]), checks.TestSkipped)
	case passed:
		t.List("", t.nameOf(description), checks.TestPassed)
	default:
		t.List("", t.nameOf(description), checks.TestFailed)
	}
}

// enclosing returns the subtests around a line. Each level is indented by four spaces.
func (t *tap) enclosing(l text.Line) []string {
	return t.suites[:min(len(t.suites), l.Indent/4)]
}

// failWithComments sets aside the failure of a parent whose subtests failed, or reads a test file's crash from the comments.
func (t *tap) failWithComments(isParent bool) {
	comments := t.comments.Lines()
	t.comments = text.Block{}
	if isParent && t.newFailures > 0 {
		t.parentBody, t.body = t.body, nil
		return
	}
	f, ok := explain.FatalCrash(t.Project, comments)
	if !ok {
		f, ok = findLateError(t.Project, comments)
	}
	if ok && place.IsPath(t.title) {
		f.Name, t.body = t.title, nil
		t.Record(f)
	}
}

// keepYAML stores a YAML line. It reopens a parent's failure if Node says that its hook or its own code failed.
func (t *tap) keepYAML(l text.Line) {
	if declared, ok := strings.CutPrefix(l.Text, "location: "); ok && l.Indent == t.indent+2 {
		at, _, _, _ := place.Cut(text.Unquote(declared))
		t.TestFile = at.Path
	}
	if t.keep(l) || t.parentBody == nil {
		return
	}
	if t.parentBody.Add(l); l.Text == "failureType: 'hookFailed'" || l.Text == "failureType: 'testCodeFailure'" {
		t.body, t.parentBody = t.parentBody, nil
	}
}

func (t *tap) readOther(l text.Line) bool {
	switch m := tapFigure.Find(l.Raw); {
	case m != nil:
		t.close()
		t.stated[tally.Outcome(m[1])] += text.Number(m[2])
	case l.Text == "---" && l.Indent > t.indent:
		t.inYAML = true
		t.keepYAML(l)
	case strings.HasPrefix(l.Text, "Bail out!"):
		t.close()
		t.Record(checks.Failure{Message: l.Text})
		t.UncountedFailure, t.planned, t.declared = true, t.points, true
	case strings.HasPrefix(l.Text, "#"):
		t.readComment(l)
	case l.Indent > 0 && (tapPlan.Matches(l.Text) || l.Text == "}" && t.body == nil):
		t.close()
	case l.Indent == 0 && l.Text != "" && t.points == t.planned:
		t.End() // the stream is over, so this is another tool's line
		return false
	default:
		// A test that prints "not ok" must not take the following lines from its real runner.
		return (l.Indent > 0 || l.Text == "") && t.keep(l) && t.declared
	}
	return true
}

func (t *tap) readComment(l text.Line) {
	comment := text.NewLine(l.Raw[l.Indent+1:])
	t.noteLateError(comment.Text)
	afterYAML := t.Previous == "..."
	if afterYAML || text.HasAnyPrefix(comment.Text, "Subtest: ", "Looks like you ") {
		t.close()
	}
	if t.keep(comment) {
		return
	}
	if t.comments.Add(comment); strings.HasPrefix(comment.Text, "Subtest: ") {
		t.heading, t.suites = "", append(t.enclosing(l), comment.Text[len("Subtest: "):])
	} else if l.Indent == 0 && t.planned < 0 {
		t.heading = comment.Text
	}
}

// End closes a stream. If it has no version or plan, it gets no counts, and it is dropped if another runner's test printed it.
func (t *tap) End() {
	t.close()
	switch insideOtherRun := t.lastCounted > t.extent.to; {
	case insideOtherRun && (!t.declared || t.points == 0):
		if len(t.totals) == 0 {
			t.failures = explain.Collector{}
		}
	case t.declared:
		if t.points < t.planned || t.planned < 0 {
			f := explain.Abort(t.Project, t.Rest.Since(t.extent.to), "")
			if t.planned < 0 && len(t.suites) == 0 {
				f.Name = cmp.Or(t.heading, f.Name)
			} else if t.planned >= 0 {
				f.Detail = slices.Insert(f.Detail, 0, fmt.Sprintf("%d of %d planned tests ran", t.points, t.planned))
			}
			t.Record(f)
			t.UncountedFailure = true
		}
		// Node's counts omit suites, even one that fails by itself.
		_, fromNode := t.stated["suites"]
		if t.countsParents = t.countsParents || fromNode; fromNode && t.newFailures > 0 && t.stated["failed"] == 0 {
			t.UncountedFailure = true
		}
		t.Count(t.streamCounts())
	}
	*t = tap{Runner: t.Runner, planned: -1, stated: tally.Figures{}}
}

func (t *tap) streamCounts() checks.Counts {
	t.counts.Unit = tally.Tests
	if _, ok := t.stated["skipped"]; !ok {
		return t.counts
	}
	return t.stated.Counts()
}

// hasFailedEarly is true from Node's first failure. Other producers must have completed their plan.
func (t *tap) hasFailedEarly(isOutermost bool) bool {
	return t.counts.Failed > 0 && (t.fromNode || t.planned == t.points && isOutermost)
}

var yamlKey = pattern.New(`^([\w ]+?) *:(?: +(.*))?$`)

// ParseTAP parses the comments or the YAML block below a failed test point.
func ParseTAP(lines []text.Line) explain.Parsed {
	if start := slices.IndexFunc(lines, func(l text.Line) bool { return l.Text == "---" }); start >= 0 {
		lines = slices.Concat(fromYAML(lines[start+1:]), lines[:start])
	}
	return explain.Parse(slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool { return strings.HasPrefix(l.Text, "Failed test") }))
}

// fromYAML rewrites a YAML block as a runner would print the failure. Producers' YAML is too sloppy for a real parser.
func fromYAML(lines []text.Line) []text.Line {
	fields := yamlFields(lines)
	if nested := yamlFields(fields["error"]); nested["message"] != nil {
		fields["error"], fields["name"] = nested["message"], nested["name"]
	}
	message := slices.Concat(fields["error"], fields["message"], fields["details"], fields["diff"])
	if name := fields["name"]; len(name) > 0 && len(message) > 0 {
		message[0] = text.NewLine(name[0].Text + ": " + message[0].Text)
	}
	message = explain.WithValues(message, slices.Concat(fields["expected"], fields["wanted"]), slices.Concat(fields["actual"], fields["found"], fields["got"]))
	if at := yamlFields(fields["at"]); at["line"] != nil || at["lineNumber"] != nil {
		either := func(a, b string) string { return cmp.Or(text.Texts(slices.Concat(at[a], at[b]))...) }
		fields["at"] = []text.Line{text.NewLine(either("file", "fileName") + ":" + either("line", "lineNumber"))}
	}
	stack := slices.DeleteFunc(slices.Concat(fields["stack"], fields["at"]), func(l text.Line) bool {
		return len(message) > 0 && !place.IsFrame(l.Text)
	})
	if len(stack) > 0 {
		message = slices.DeleteFunc(message, func(l text.Line) bool { return place.IsFrame(l.Text) }) // QUnit's message says where the test was declared
	}
	if declared := fields["location"]; len(declared) > 0 {
		file, _, _ := strings.Cut(declared[0].Text, ":")
		if !slices.ContainsFunc(stack, func(l text.Line) bool { return strings.Contains(l.Text, file) }) {
			stack = append(stack, declared...)
		}
	}
	if len(message)+len(stack) == 0 {
		return lines
	}
	return append(message, stack...)
}

// yamlFields returns the value lines of each top-level key.
func yamlFields(lines []text.Line) map[string][]text.Line {
	fields, key := map[string][]text.Line{}, ""
	for _, l := range lines {
		m := yamlKey.Find(l.Text)
		switch {
		case m != nil && l.Indent == lines[0].Indent:
			key = m[1]
			value := text.Unquote(m[2])
			if slices.Contains([]string{"expected", "wanted", "actual", "found", "got"}, key) {
				value = m[2] // its quotes show its type and its white space
			}
			if strings.Trim(m[2], "|>+-") != "" {
				fields[key] = []text.Line{text.NewLine(value)}
			}
		case l.Text != "...":
			fields[key] = append(fields[key], l)
		}
	}
	return fields
}
