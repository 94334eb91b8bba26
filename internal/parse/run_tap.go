package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// tap reads the Test Anything Protocol, as Bats, Node, tape, Perl and others write it.
type tap struct {
	runner
	// active is set from a stream's first line, and declared once it has a version or a plan.
	active, declared bool
	planned, points  int
	counted          checks.Counts
	// stated holds the counts that the producer gives in comments.
	stated figures
	// indent is that of the last test point, and inYAML is set within the block below one.
	indent int
	inYAML bool
	// ofNode is set once a failure is described as Node does.
	ofNode bool
	// comments are those since the last test point, where Node puts a file's crash.
	comments block
	// heading is the last comment, with which tape names a test.
	heading string
	// aside is the body of a failed parent, until it turns out to have a failure of its own.
	aside *block
}

func newTAP(r runner) *tap {
	r.dissect = dissectTAP
	return &tap{runner: r, planned: -1}
}

var (
	tapPlan      = re(`^1\.\.(\d+)(?: #.*)?$`)
	tapDirective = re(`(?i)(?:^| )# (skip|todo)\b`)
	tapTiming    = re(`(?: # time=.*| # in \d+ ms| in \d+ms| \{)$`)
	tapFigure    = re(`^# (tests|suites|pass|fail|cancelled|skip|skipped|todo) +(\d+)$`)
)

func (t *tap) read(l line) bool {
	if t.inYAML {
		t.inYAML = l.text != "..." || l.indent > t.indent+4
		t.ofNode = t.ofNode || strings.HasPrefix(l.text, "failureType: ")
		t.keepYAML(l)
		return true
	}
	if passed, description, ok := tapPoint(l.text); ok && (t.active || l.indent == 0) {
		t.readPoint(l, passed, description)
	} else if strings.HasPrefix(l.raw, "TAP version 1") {
		t.end()
		t.active, t.declared = true, true
	} else if plan := tapPlan.group(l.raw); plan != "" {
		if t.close(); t.planned >= 0 {
			t.end()
		}
		t.active, t.declared, t.planned = true, true, number(plan)
	} else {
		return t.active && t.readOther(l)
	}
	t.note()
	return true
}

// tapPoint reads "ok 1 - description".
func tapPoint(text string) (passed bool, description string, ok bool) {
	rest, failed := strings.CutPrefix(text, "not ")
	if rest, ok = strings.CutPrefix(rest, "ok "); !ok || !isDigit(rest[0]) {
		return false, "", false
	}
	_, rest = cutNumber(rest)
	return !failed, strings.TrimPrefix(strings.TrimSpace(rest), "- "), rest == "" || rest[0] == ' '
}

func (t *tap) readPoint(l line, passed bool, description string) {
	t.close()
	isParent := strings.HasSuffix(description, " {") || t.active && l.indent < t.indent && !strings.HasSuffix(t.previous, "}")
	t.active, t.indent, t.aside = true, l.indent, nil
	if l.indent == 0 {
		t.points++
	}
	switch {
	case strings.Contains(description, "# ") && tapDirective.matches(description):
		t.counted.Skipped++
	case !passed:
		if !isParent {
			t.counted.Failed++
		}
		if !strings.HasSuffix(description, " {") {
			t.open(joined(": ", t.heading, tapTiming.replace(description, "")))
			t.failWithComments(isParent)
			return
		}
	case !isParent:
		t.counted.Passed++
	}
	t.comments = block{}
}

// failWithComments keeps a parent from repeating its subtests, and explains a file that crashed.
func (t *tap) failWithComments(isParent bool) {
	comments := t.comments.lines()
	t.comments = block{}
	if isParent && t.pending > 0 {
		t.aside, t.body = t.body, nil
		return
	}
	f, ok := t.fatalCrash(comments)
	if !ok {
		f, ok = t.lateError(comments)
	}
	if ok && isPath(t.title) {
		f.Name, t.body = t.title, nil
		t.record(f)
	}
}

// keepYAML takes up a parent again when Node says that its hook or its own code failed.
func (t *tap) keepYAML(l line) {
	if t.keep(l) || t.aside == nil {
		return
	}
	if t.aside.add(l); l.text == "failureType: 'hookFailed'" || l.text == "failureType: 'testCodeFailure'" {
		t.body, t.aside = t.aside, nil
	}
}

func (t *tap) readOther(l line) bool {
	switch m := tapFigure.find(l.raw); {
	case m != nil:
		if t.close(); t.stated == nil {
			t.stated = figures{}
		}
		t.stated[meaning(m[1])] += number(m[2])
	case l.text == "---" && l.indent > t.indent:
		t.inYAML = true
		t.keepYAML(l)
	case strings.HasPrefix(l.text, "Bail out!"):
		t.close()
		t.record(checks.Failure{Message: l.text})
		t.broken, t.planned, t.declared = true, t.points, true
	case strings.HasPrefix(l.text, "#"):
		t.readComment(l)
	case l.indent > 0 && (tapPlan.matches(l.text) || l.text == "}" && t.body == nil):
		t.close()
	case l.indent == 0 && l.text != "" && t.points == t.planned:
		t.end() // what follows is another tool's
		return false
	default:
		// A test's own "not ok" must not take the lines of its runner.
		return (l.indent > 0 || l.text == "") && t.keep(l) && t.declared
	}
	return true
}

func (t *tap) readComment(l line) {
	comment := newLine(l.raw[l.indent+1:])
	afterYAML := t.previous == "..."
	if afterYAML || startsWithAny(comment.text, "Subtest: ", "Looks like you ") {
		t.close()
	}
	if t.keep(comment) {
		return
	}
	if t.comments.add(comment); strings.HasPrefix(comment.text, "Subtest: ") {
		t.heading = ""
	} else if l.indent == 0 && t.planned < 0 {
		t.heading = comment.text
	}
}

// end closes a stream. Without a version or a plan it has no counts, and amid another
// runner's output it is a test's own prints.
func (t *tap) end() {
	t.close()
	switch amidAnother := t.lastCounted > t.extent.to; {
	case amidAnother && (!t.declared || t.points == 0):
		if len(t.tallies) == 0 {
			t.failures = collector{}
		}
	case t.declared:
		if t.points < t.planned || t.planned < 0 {
			f := t.lastWords(t.rest.since(t.extent.to), "")
			if t.planned >= 0 {
				f.Detail = slices.Insert(f.Detail, 0, fmt.Sprintf("%d of %d planned tests ran", t.points, t.planned))
			}
			t.record(f)
			t.broken = true
		}
		// Node counts no suite, not even one that fails by itself.
		if _, ofNode := t.stated["suites"]; ofNode && t.pending > 0 && t.stated["failed"] == 0 {
			t.broken = true
		}
		t.count(t.totals())
	}
	*t = tap{runner: t.runner, planned: -1}
}

func (t *tap) totals() checks.Counts {
	t.counted.Unit = unitTests
	if _, ok := t.stated["skipped"]; !ok {
		return t.counted
	}
	return t.stated.counts()
}
