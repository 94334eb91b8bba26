package explain

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// failureTitle matches the headings that runners put above a failed test, and captures the test's name.
	failureTitle = pattern.OneOf(
		`\d+\) (?:(?:Failure|Error): )?(\S.*)`,                                                         // 1) name
		`[✗✘✖✕×⨯❌] +(?:\[fail\]: )?(\pL.*)`,                                                            // ✖ name
		`(?:\[ *FAIL(?:ED)? *\]|FAIL(?:ED)?:?|Failure:|Failed(?: test)?|--- FAIL:|TEST CASE:) +(\S.*)`, // FAIL: name
		`(?:Failure|Error) (?:->|→) (\S+ @ \d+)$`,                                                      // Busted
		`Error: (test(?:\w*(?:\[.*\])?|: .*)\(.*)`,                                                     // test-unit
		`(\S.*?) (?:\.\.\. ?)?(?:FAILED(?: \([\d.]+m?s\))?|\*\*\* FAILED \*\*\*)$`,                     // name ... FAILED
		`(\S.*)\.\.\.\*failed\*$`,                                                                      // EUnit
		`Testcase: (\S+) took `,                                                                        // Ant
		`failed (\S.* \([\dms ]+s\))$`,                                                                 // Microsoft.Testing.Platform
		`\d+:\d\d \+\d+(?: ~\d+)? -\d+: (.+) \[E\]$`,                                                   // Dart
		`\S.*:\d+: error: (?:-\[(.+?)\]|(\w+\.test\w*)) : `,                                            // XCTest
		`Uncaught exception in (\S+)$`,                                                                 // AVA
		`(\S+) \(uncaught error\)$`,                                                                    // Deno
		`(\S.*) => \S+:\d+:\d+$`,                                                                       // Deno
		`(?:\d+/\d+ +)?(\S.*?) +(?:FAIL|ERROR|TIMEOUT) +\(?[\d.]+s\b`,                                  // Meson
		`(?:── )?(?:Failure|Error) \('?\S+:\d+'?\): (.+?)(?: ─+)?$`,                                    // testthat
		`│ \[FAIL\] +(.+?) *│$`,                                                                        // Alcotest
		`\d+/\d+ (\S+\.(?:test|decltest)\..+?)\.\.\.`,                                                  // Zig
	)
	// placeAsTitle matches a heading of Busted, which names the test on the next line.
	placeAsTitle = pattern.New(` @ \d+$`)
	// titleTrim matches what differs between runs or says nothing: a duration, Karma's browser and ScalaTest's dash.
	titleTrim  = pattern.New(`(?: +[(\[](?:<? ?[\d.]+ ?(?:ms|s|m) ?)+[)\]]| {2,}(?:[\d.]+s|\w*(?:Exception|Error))|:)$|^(?:\[ *[\d.]+s\]|-|[A-Z][\w ]+ [\d.]+ \([\w .]+\)) +`)
	sectionEnd = pattern.OneOf(
		`Time: |Finished in |Ran \d+ |Run completed in |Summary of Failures|══ Results|\d+ failures?! in `,
		`FAILURES$|This error was not caught from`, // Deno
		`- \[(?:skip|todo)\] `, // AVA
		`\d\d:\d\d:\d\d\.\d+ \[\w+\] |The following output was logged|[.*]*\?[.*?]*$|\* (?:doc)?test |[\w.]+ \[\S+\.exs\]$`, // ExUnit
		`Standard (?:Output|Error) Messages:|(?:Passed|Skipped) \S+.* \[.*s\]$|Test run summary: `,                          // dotnet test
		`\d+:\d\d \+\d+.*: `,    // Dart
		`Test (?:Case|Suite) '`, // XCTest
		`[☢↩∅] |=== (?:Skipped|Failed)$`,
		`Testcase: |Test \S+ FAILED$`, // Ant
		`.*(?: SKIPPED| SKIP \([\d.]+s\)| \(skipped(?:: .*)?\))$`,
	)
	// reportStart matches the line that Deno and AVA print between their list of results and their failures.
	reportStart = pattern.New(`^(?: ERRORS |  ─)$`)
	notATitle   = pattern.New(`^(?:example$|asserting |to |with |in |at |\(|\d|BUILD|Tests?:|[Tt]ests?(?::? *$|: +\d)|> Task|Task |\W+$|:\S+$|Test \S+\.\w+$)|^\S+:\d+:?$`)
)

// TitledFailures reads output that heads each failure with the test's name. It returns nil unless every
// named test has a place, compared values or an exception.
func TitledFailures(p *place.Project, lines []text.Line) []checks.Failure {
	var sections []Section
	for _, split := range []func([]text.Line) []Section{catchSections, scenarioSections, perlSections, titledSections} {
		if sections = split(lines); len(sections) > 0 {
			break
		}
	}
	var found Collector
	var unexplained []string
	for _, s := range sections {
		f := Parse(moveDeclarationLast(s.Lines)).Failure(p)
		if f.Name = s.Title; f.Message == "" || f.Path == "" && !slices.ContainsFunc(s.Lines, isEvidence) {
			unexplained = append(unexplained, s.Title)
			continue
		}
		found.Add(Tidy(p, f), 0)
	}
	for _, title := range unexplained {
		if !slices.ContainsFunc(found.Kept, func(f checks.Failure) bool { return IsSameTest(f.Name, title) }) {
			return nil
		}
	}
	return found.All()
}

// moveDeclarationLast moves a place directly below a title to the end. It is the test's declaration, not
// the failure, so it is dropped if the stack has a place below it in that file.
func moveDeclarationLast(lines []text.Line) []text.Line {
	if len(lines) < 2 {
		return lines
	}
	declared, ok := place.Frame(lines[0].Text)
	if !ok || slices.IndexFunc(lines[1:], func(l text.Line) bool { return place.IsFrame(l.Text) }) <= 0 {
		return lines
	}
	if slices.ContainsFunc(lines[1:], func(l text.Line) bool {
		at, _ := place.Frame(l.Text)
		return path.Base(at.Path) == path.Base(declared.Path) && at.Line >= declared.Line
	}) {
		return lines[1:]
	}
	return append(slices.Clone(lines[1:]), lines[0])
}

func isEvidence(l text.Line) bool {
	return labelledValue.Matches(l.Text) || Exception.Matches(l.Text) || strings.Contains(l.Text, ": Assertion ")
}

// IsSameTest reports whether two names may be the same test. Tools qualify names to different depths.
func IsSameTest(a, b string) bool {
	return strings.Contains(a, b) || strings.Contains(b, a)
}

// Section is a failed test's name and the lines printed for it.
type Section struct {
	Title string
	Lines []text.Line
}

// titledSections splits lines at each title. A name listed as failed earlier is also a title when alone on a line.
func titledSections(lines []text.Line) []Section {
	var all []Section
	// results are the sections whose heading is only a verdict. What follows one may be any test's output.
	var results []int
	// subcases is set within the names of doctest's subcases, which follow their test's.
	open, subcases := false, false
	for i, l := range lines {
		if rest, ok := strings.CutPrefix(l.Raw, "[info] "); ok { // sbt
			l = text.NewLine(rest)
		}
		content := text.Shorten(l.Text, MaxText)
		title := text.Unquote(titleTrim.Replace(failureTitle.Group(content), ""))
		if title != "" && isFalseTitle(lines, i, title) {
			title = ""
		}
		listed := func(s Section) bool { return strings.HasPrefix(s.Title+" ", content+" ") }
		if title == "" && len(content) > 3 && slices.ContainsFunc(all[:min(len(all), MaxDetailed)], listed) {
			title = content
		}
		switch {
		case title != "" && !notATitle.Matches(title) && !tally.Summary.Matches(title):
			if text.ContainsAny(content, " FAILED", "✘ ", "✖ ") {
				results = append(results, len(all))
			}
			all, open = append(all, newSection(title, content)), true
		case reportStart.Matches(l.Raw):
			for _, result := range results {
				all[result].Lines = nil
			}
			results, open = nil, false
		case open && endsSection(l, all[len(all)-1]):
			open = false
		case open && placeAsTitle.Matches(all[len(all)-1].Title):
			all[len(all)-1].Title = content
		case open && l.Indent == 2 && content != "" && (subcases || strings.HasPrefix(lines[i-1].Text, "TEST CASE: ")):
			all[len(all)-1].Title = text.Shorten(all[len(all)-1].Title+" / "+content, MaxText)
			subcases = true
			continue
		case open:
			all[len(all)-1].Lines = append(all[len(all)-1].Lines, stripGutter(l.Raw))
		}
		subcases = false
	}
	return all
}

// isFalseTitle recognises lines that only resemble a title: a passed test in Ant or Zig, and an assertion in Alcotest.
func isFalseTitle(lines []text.Line, i int, title string) bool {
	s := lines[i].Text
	if strings.HasPrefix(s, "Testcase: ") && strings.Contains(s, " took ") {
		return i+1 == len(lines) || !text.HasAnyPrefix(lines[i+1].Text, "FAILED", "Caused an ERROR")
	}
	return strings.HasSuffix(s, "...OK") || strings.Contains(s, "...SKIP") || i > 0 && lines[i-1].Text == "ASSERT "+title
}

// titleExtra captures what else a heading holds: a place in testthat and Deno, a message in Zig, and both in XCTest.
var titleExtra = pattern.New(`^\W*(?:Failure|Error) \('?(\S+:\d+)'?\): | => (\S+:\d+):\d+$|^\d+/\d+ .*?\.\.\.(.+)|^(\S.*:\d+): error: .+? : (.*?)(?: -)?$`)

// newSection starts a section with any other text in its heading, such as the exception in test-unit's.
func newSection(title, heading string) Section {
	if m := titleExtra.Find(heading); m != nil {
		return Section{title, text.Lines(text.Join("\n", m[1:]...))}
	}
	if name, message, ok := strings.Cut(title, "): "); ok && (Exception.Matches(message) || strings.HasPrefix(name, "test")) {
		return Section{name + ")", []text.Line{text.NewLine(message)}}
	}
	return Section{Title: strings.Join(strings.Fields(title), " ")}
}

func endsSection(l text.Line, s Section) bool {
	content := text.Shorten(l.Text, MaxText)
	return passLine.Matches(content) && content != "..." || // in a diff, this marks omitted lines
		tally.Summary.Matches(content) && !isEvidence(l) || Noise.Matches(content) || sectionEnd.Matches(content) ||
		l.Indent == 0 && strings.HasPrefix(content, "- should ") || // ScalaTest's next test
		len(s.Lines) > 1 && strings.HasPrefix(content, strings.Repeat("=", 50)) && RulerLine.Matches(content)
}

// gutter matches the margin that some runners draw beside a failure's text.
var gutter = pattern.New(`^\s*(?:[│┊┐├┴╵]|#(?: |$))`)

func stripGutter(raw string) text.Line {
	s := gutter.Replace(raw, "")
	if IsDiffLine(strings.TrimSpace(s)) {
		s = strings.ReplaceAll(s, "·", " ") // coloured diffs show a space as a dot
	}
	return text.NewLine(s)
}
