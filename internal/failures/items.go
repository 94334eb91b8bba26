package failures

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/lazyre"
)

// item is the unit in which two runs are compared: a failure, an entry of its
// Omitted list, or a line of an excerpt.
type item struct {
	// id is the same from run to run. exactID also tells apart items that share an id.
	id, exactID string
	count       int
	// failure is the index, in its result, of the failure that the item belongs to.
	failure int
	omitted *checks.Failure
	// hasLines is set on an excerpt that can be compared by lines, and on each of those lines.
	hasLines bool
	line     string
}

func itemsOf(r checks.Result) []item {
	var items []item
	for i, f := range atLeastOne(r) {
		whole, lines := failureItem(r, f, i), failureLines(r, f)
		whole.hasLines = len(lines) > 0
		items = append(items, whole)
		for _, line := range lines {
			items = append(items, item{id: digest.Short("line", r.Name, lineID(line)), exactID: digest.Short("text", r.Name, line), count: 1, failure: i, hasLines: true, line: line})
		}
		for _, other := range f.Omitted {
			// Reword it as the parser does with the failures that it keeps, so that the ids match.
			if r.Kind == checks.Tests && other.Rule != "" {
				other.Rule, other.Message = "", other.Rule+" "+other.Message
			} else if r.Kind == checks.Lint && other.Name != "" {
				other.Name, other.Message = "", strings.TrimSuffix(other.Name+": "+other.Message, ": ")
			}
			it := failureItem(r, other, i)
			it.count, it.omitted = 1+other.More, &other
			items = append(items, it)
		}
	}
	return items
}

func failureItem(r checks.Result, f checks.Failure, failure int) item {
	it := item{id: digest.Short(id(r, f)), count: 1, failure: failure}
	if it.exactID = digest.Short(it.id, f.Path, f.Message); r.Kind == checks.Tests {
		it.exactID = digest.Short(it.id, f.Path)
	}
	return it
}

var (
	// exitStatus is the parser's message for an excerpt whose first line does not say what failed.
	exitStatus = lazyre.New(`^(?:exit \d+|printed output|failed)(?:, with no output)?$`)
	// unfinished is the message for a command that did not finish. Its last lines differ from run to run.
	unfinished = lazyre.New(`^(?:timed out after|killed by|the run ended)`)

	// progressLine matches a line that says what a tool is doing, or that a step passed.
	progressLine = lazyre.New(`(?i)^\W*(?:\d[\w:.,+-]*\W+)*(?:` +
		`(?:analy[sz]|build|check|compil|download|install|lint|load|pars|process|read|runn|scann|skipp|start|test|us|validat|verify|wait)ing(?:\s+\S+){0,4}$|` +
		`(?:debug|info|notice|trace|ok|pass|passed|skip|skipped|seed|randomi[sz]ed)(?:[\s:\]=]|$))|` +
		`\b(?:ok|pass(?:ed)?|skipped|done|fine|good|valid|clean)\W*(?:\d\S*)?$|^\W*$`)
	noErrors  = lazyre.New(`(?i)\bno (?:errors?|problems?|issues?)(?: found)?\W*$`)
	errorWord = lazyre.New(`(?i)\b(?:no|not|bad|wrong|broken|missing|invalid|fail\w*|errors?|expected|want|got|must|should|cannot)\b|n't\b|[✗✘✕✖❌×]`)

	// volatile matches what differs between two runs of one failure: temporary files, dates and ids.
	volatile = lazyre.New(`\S*(?:/[Tt]e?mp/|\\Temp\\|/var/folders/|\btmp\.)\S*|` +
		`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|AM|PM)\b|` +
		`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{6,}\b|\b[A-Za-z]+\d+[A-Za-z][A-Za-z\d]*\b`)
	// plural matches the endings that change with a count.
	plural = lazyre.New(`e?s?\b`)
)

// failureLines returns the lines of an excerpt that may each report a failure.
func failureLines(r checks.Result, f checks.Failure) []string {
	if !isExcerpt(r, f) || f.Path != "" || unfinished().MatchString(f.Message) {
		return nil
	}
	lines := slices.Clone(f.Output)
	if len(lines) == 0 {
		lines = append([]string{f.Message}, f.Detail...)
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		return exitStatus().MatchString(line) || noErrors().MatchString(line) || progressLine().MatchString(line) && !errorWord().MatchString(line)
	})
}

// lineID is the same for a line of output from run to run.
func lineID(line string) string {
	line = number().ReplaceAllString(volatile().ReplaceAllString(line, "N"), "N")
	return strings.Join(strings.Fields(plural().ReplaceAllString(line, "")), " ")
}
