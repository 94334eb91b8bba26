package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// diagnose explains the output of a failed tool that no reader understood:
// by the tests that it names, by the exception that ended it, or by an excerpt.
func (p *project) diagnose(lines []line) []checks.Failure {
	counts, _ := guessCounts(lines)
	// One title for several failures is that of a whole file or task.
	if failures := p.titled(lines); len(failures) > 1 || len(failures) == 1 && counts.Failed <= 1 {
		return append(failures, p.untold(lines, failures)...)
	}
	if f, ok := p.fatalCrash(lines); ok && counts.Failed <= 1 {
		return []checks.Failure{p.tidy(f)}
	}
	return []checks.Failure{p.tidy(p.excerpt(lines))}
}

// untold finds complaints about files that no failure speaks of, such as one that did not load.
func (p *project) untold(lines []line, failures []checks.Failure) []checks.Failure {
	told := fmt.Sprint(failures)
	var found []checks.Failure
	for _, l := range lines {
		text, worth := p.rate(shorten(l.text, maxText))
		at, _ := placeIn(text)
		if own := p.own([]place{at}); len(own) > 0 && worth > worthAlarm && alarming.matches(text) && !strings.Contains(told, own[0].path) && len(found) < keptAlike {
			found, told = append(found, p.tidy(checks.Failure{Path: own[0].path, Line: own[0].line, Message: text})), told+own[0].path
		}
	}
	return found
}

// fatalCrash finds an exception with a stack, if nothing else speaks of a failure.
func (p *project) fatalCrash(lines []line) (checks.Failure, bool) {
	found := slices.DeleteFunc(p.crashes(lines), func(c crash) bool { return !c.stacked })
	if len(found) == 0 {
		return checks.Failure{}, false
	}
	c := found[len(found)-1]
	if slices.ContainsFunc(found, func(other crash) bool { return other.Message != c.Message }) {
		return checks.Failure{}, false
	}
	var others []string
	for _, l := range slices.Concat(lines[:found[0].from], lines[c.to:]) {
		text, worth := p.rate(shorten(l.text, excerptWidth))
		if valueLine.matches(text) || strings.HasPrefix(text, "SUMMARY: ") {
			return checks.Failure{}, false // an assertion failed as well, or a sanitizer has more stacks to show
		}
		alike := func(other string) bool { return familyOf(other) == familyOf(text) }
		if worth == worthStrong && len(others) <= keptAlike && !strings.Contains(text, c.Message) && !slices.ContainsFunc(others, alike) {
			others = append(others, text)
		}
	}
	if c.Path == "" && libraryFolder.matches(c.thrown.path) {
		c.Detail = append(c.Detail, "in "+c.thrown.String())
	}
	c.Name, c.Detail = c.test, append(c.Detail, others...)
	return c.Failure, len(others) <= keptAlike
}

var (
	// failureTitle is how runners of every language head a failed test.
	failureTitle = oneOf(
		`\d+\) (?:(?:Failure|Error): )?(\S.*)`,
		`[✗✘✖✕×⨯❌] +(?:\[fail\]: )?(\pL.*)`,
		`(?:\[ *FAIL(?:ED)? *\]|FAIL(?:ED)?:?|Failure:|Failed(?: test)?|# +Failed test|--- FAIL:|TEST CASE:) +(\S.*)`,
		`(?:Failure|Error) (?:->|→) (\S+ @ \d+)$`,
		`Error: (test\w*\(.*)`,
		`(\S.*?) (?:\.\.\. ?)?(?:FAILED(?: \([\d.]+m?s\))?|\*\*\* FAILED \*\*\*)$`,
		`(\S.*)\.\.\.\*failed\*$`,
		`Testcase: (\S+) took `,
		`(\S.*) => \S+:\d+:\d+$`,
		`(?:\d+/\d+ +)?(\S.*?) +(?:FAIL|ERROR|TIMEOUT) +\(?[\d.]+s\b`,
		`(?:── )?(?:Failure|Error) \('?\S+:\d+'?\): (.+?)(?: ─+)?$`,
		`│ \[FAIL\] +(.+?) *│$`,
		`\d+/\d+ (\S+\.(?:test|decltest)\..+?)\.\.\.`,
	)
	// placeAsTitle is Busted's, which names the test in the next line.
	placeAsTitle = re(` @ \d+$`)
	titleTrim    = re(`(?: +[(\[][\d.<]+ ?m?s[)\]]|:)$|^\[ *[\d.]+s\] +`)
	sectionEnd   = re(`^(?:Time: |Finished in |Ran \d+ |# Looks like|FAILURES$|\S+\.t \.\.|# Seeded srand|[☢↩∅] |=== (?:Skipped|Failed)$|Testcase: |Test \S+ FAILED$|Summary of Failures|══ Results|\d+ failures?! in )| SKIP \([\d.]+s\)$| \(skipped(?:: .*)?\)$`)
	notATitle    = re(`^(?:example$|asserting |to |with |in |at |\(|\d|BUILD|[Tt]ests?(?::|$)|> Task|Task |\W+$|:\S+$|Test \S+\.\w+$)|^\S+:\d+:?$`)
)

// titled reads output that heads each failure with its test's name. It gives
// nothing unless every test so named comes with a place or with values.
func (p *project) titled(lines []line) []checks.Failure {
	var found collector
	var bare []string
	for _, s := range sectionsOf(lines) {
		f := p.explain(declarationLast(s.lines))
		if f.Name = s.title; f.Message == "" || f.Path == "" && !slices.ContainsFunc(s.lines, isEvidence) {
			bare = append(bare, s.title)
			continue
		}
		found.add(p.tidy(f), 0)
	}
	for _, title := range bare {
		if !slices.ContainsFunc(found.kept, func(f checks.Failure) bool { return sameTest(f.Name, title) }) {
			return nil
		}
	}
	return found.all()
}

// declarationLast moves a place that stands right below a title. It is where the test starts, not where it failed.
func declarationLast(lines []line) []line {
	framing := func(l line) bool { return isFrame(l.text) }
	if len(lines) > 1 && framing(lines[0]) && slices.IndexFunc(lines[1:], framing) > 0 {
		return append(slices.Clone(lines[1:]), lines[0])
	}
	return lines
}

func isEvidence(l line) bool {
	return valueLine.matches(l.text) || exception.matches(l.text) || strings.Contains(l.text, ": Assertion ")
}

func sameTest(a, b string) bool {
	return strings.Contains(a, b) || strings.Contains(b, a)
}

type section struct {
	title string
	lines []line
}

// sectionsOf tries the particular layouts before the common one.
func sectionsOf(lines []line) []section {
	if all := append(ginkgoSections(lines), catchSections(lines)...); len(all) > 0 {
		return all
	}
	return sections(lines)
}

// sections cuts lines at each title. A name that was listed as failed is a title when it stands alone.
func sections(lines []line) []section {
	var all []section
	open := false
	for i, l := range lines {
		text := shorten(l.text, maxText)
		title := unquoted(titleTrim.replace(failureTitle.group(text), ""))
		if title != "" && onlyLooksLikeTitle(lines, i, title) {
			title = ""
		}
		listed := func(s section) bool { return strings.HasPrefix(s.title+" ", text+" ") }
		if title == "" && len(text) > 3 && slices.ContainsFunc(all[:min(len(all), keptInFull)], listed) {
			title = text
		}
		switch {
		case title != "" && !notATitle.matches(title) && !closingFigures.matches(title):
			all, open = append(all, newSection(title, text)), true
		case open && endsSection(l, all[len(all)-1]):
			open = false
		case open && placeAsTitle.matches(all[len(all)-1].title):
			all[len(all)-1].title = text
		case open:
			all[len(all)-1].lines = append(all[len(all)-1].lines, withoutGutter(l.raw))
		}
	}
	return all
}

// onlyLooksLikeTitle holds for a passed test of Ant or Zig, and a failed check of Alcotest.
func onlyLooksLikeTitle(lines []line, i int, title string) bool {
	text := lines[i].text
	if strings.HasPrefix(text, "Testcase: ") && strings.Contains(text, " took ") {
		return i+1 == len(lines) || !startsWithAny(lines[i+1].text, "FAILED", "Caused an ERROR")
	}
	return strings.HasSuffix(text, "...OK") || strings.Contains(text, "...SKIP") || i > 0 && lines[i-1].text == "ASSERT "+title
}

// titleExtra is the place that testthat puts before a name, or the message that Zig puts after it.
var titleExtra = re(`^\W*(?:Failure|Error) \('?(\S+:\d+)'?\): |^\d+/\d+ .*?\.\.\.(.+)`)

// newSection starts with what the heading says beside the name, as test-unit's does of an exception.
func newSection(title, heading string) section {
	if extra := titleExtra.group(heading); extra != "" {
		return section{title, []line{newLine(extra)}}
	}
	if name, said, ok := strings.Cut(title, "): "); ok && exception.matches(said) {
		return section{name + ")", []line{newLine(said)}}
	}
	return section{title: strings.Join(strings.Fields(title), " ")}
}

func endsSection(l line, s section) bool {
	text := shorten(l.text, maxText)
	return passing.matches(text) && text != "..." || // a diff leaves lines out
		closingFigures.matches(text) && !isEvidence(l) || chatter.matches(text) || sectionEnd.matches(text) ||
		len(s.lines) > 1 && strings.HasPrefix(text, strings.Repeat("=", 50)) && rulerLine.matches(text)
}

// gutter is the margin that some runners draw beside a failure's text.
var gutter = re(`^\s*(?:[│┊┐├┴╵]|#(?: |$))`)

func withoutGutter(raw string) line {
	text := gutter.replace(raw, "")
	if isChange(strings.TrimSpace(text)) {
		text = strings.ReplaceAll(text, "·", " ") // how a coloured diff shows a space
	}
	return newLine(text)
}
