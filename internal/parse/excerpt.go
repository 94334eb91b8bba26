package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// An excerpt fills a summary, which joins short lines when it must.
const (
	excerptLines = 30
	excerptBytes = 1800
	excerptWidth = 230
	shortLine    = 24
	// excerptFloor is how many lines are shown even if they look harmless.
	excerptFloor = 8
)

// How much a line deserves to be quoted.
const (
	worthNearby = 3
	worthAlarm  = 6
	// worthFact is that of a value or of a place in the project.
	worthFact   = 7
	worthStrong = 8
)

var (
	// chatter is what wrappers and runners say around any failure.
	chatter = oneOf(
		`g?make(?:\[\d+\])?: (?:\*\*\* \[.*\] Error \d+|Entering|Leaving|Target .* not remade|\*\*\* Waiting)`,
		`npm (?:ERR!|error)(?:$| (?:code|path|command|workspace|location|errno|Lifecycle|A complete log|Test failed)\b)`,
		`npm (?:warn|WARN|notice)`,
		`> \S+@\S+ \S+`,
		`ELIFECYCLE`,
		`WARN\W+Local package\.json exists`,
		`ninja: (?:no work to do|Entering)`,
		`error Command failed with exit code`,
		`info Visit https`,
		`yarn run v`,
		`\[INFO\]`,
		`\[(?:ERROR|WARNING)\](?: *$| (?:-> )?\[Help| To see the full| Re-run Maven| Please refer to| For more information)`,
		`For more information`,
		`Tasks: TOP`,
		`\(See full trace`,
		`Command failed with status`,
		`(?:Compiling|Downloading|Downloaded|Checking|Finished|Running) +\S+ .*[()]`,
		`\[ *\d+%\] Buil`,
		`ninja: build stopped`,
		`-- (?:The \w+ compiler|Detecting|Check|Configuring|Generating|Build files|Found|Looking|Performing)`,
		`collect2: `,
		`error: could not compile`,
		`error: test failed, to rerun`,
		`<\?xml `,
		`platform \w+ -- Python`,
		`(?:rootdir|plugins|cachedir|configfile|testpaths): `,
		`Doc-tests \S+$`,
		`coverage: (?:[\d.]+% of|\[no) statements`,
		`npm (?:error|ERR!) +(?:To see a list|npm run$)`,
	)
	passing = re(`^(?:[✓✔√] |ok\b|PASS\b|\[ *(?:OK|PASS(?:ED)?) *\]|\(pass\) |No syntax errors detected|[.·•]+$|[-+*●◼✱◌]+$)|(?:\.\.\.|:| -) ?(?:ok|OK|PASS(?:ED)?|[Pp]assed)(?: \(.*\))?$|\b(?:PASS(?:ED)?|✔|✓)(?: +[(\[].*)?$`)
	// strong is a line that begins by calling itself an error.
	strong = re(`^\W{0,3}(?:(?i:error|fatal|fail(?:ed|ure)?|assert\w*)\b|E +\S)|^[✗✘✖×⨯❌]|\b(?:FAIL(?:ED)?|ERROR|FATAL)\b|: (?:fatal )?error(?:[:[]| [A-Z]+\d)`)
	// levelTag stands before each line of Maven and sbt, those of a stack trace too.
	levelTag  = re(`^\[(?i:error|warn|warning|info)\]\s+`)
	longRuler = re(`(━━━|───|═══|===|---|___|\.\.\.|  )[━─═=_. -]{6,}`)
	mild      = re(`(?i)\b(?:warn(?:ing)?|deprecat\w+|info|debug|notice)\b|\b(?:0|no) (?:errors?|fail\w+)\b`)
)

// quotation is a line that an excerpt may show.
type quotation struct {
	text         string
	order, worth int
}

// excerpt explains output in no known format by its most telling lines, in their order.
func (p *project) excerpt(lines []line) checks.Failure {
	all := p.quotations(lines)
	spread(all)
	for i := max(0, len(all)-excerptFloor); i < len(all) && len(lines) > blockTail; i++ {
		all[i].worth = max(all[i].worth, 1) // after a long log, the last words matter
	}
	slices.SortStableFunc(all, func(a, b quotation) int {
		if a.worth == 0 && b.worth == 0 {
			return b.order - a.order
		}
		return cmp.Or(b.worth-a.worth, a.order-b.order)
	})
	var chosen []quotation
	size := 0
	for _, q := range all {
		if len(chosen) == excerptLines || q.worth == 0 && len(chosen) >= excerptFloor {
			break
		}
		if size+len(q.text) <= excerptBytes {
			chosen, size = append(chosen, q), size+len(q.text)
		}
	}
	slices.SortFunc(chosen, func(a, b quotation) int { return a.order - b.order })
	f := checks.Failure{Output: p.linesToCompare(lines)}
	for i, q := range chosen {
		if i == 0 && q.worth >= worthAlarm {
			f.Message = q.text
		} else {
			f.Detail = append(f.Detail, q.text)
		}
	}
	return f
}

// linesToCompare returns the lines by which a later run's output is told from this one's.
// Of output that was too long to keep whole, those are the ones that sound like a failure.
func (p *project) linesToCompare(lines []line) []string {
	var texts []string
	for _, l := range lines {
		text, worth := p.rate(shorten(p.relative(l.text), maxText))
		if text != "" && (worth >= worthAlarm || len(lines) < blockHead+longTail) {
			texts = append(texts, strings.Clone(shorten(text, excerptWidth)))
		}
	}
	return texts
}

// quotations drops clutter, passes and repeats, and rates the other lines.
func (p *project) quotations(lines []line) []quotation {
	var all []quotation
	families := map[uint64]int{}
	for _, text := range contrastValues(textsOf(lines)) {
		if text, worth := p.rate(shorten(p.relative(text), maxText)); text != "" {
			text = shorten(text, excerptWidth)
			all = append(all, quotation{text: text, worth: worth})
			families[familyOf(text)]++
		}
	}
	var kept []quotation
	seen, members := map[string]bool{}, map[uint64]int{}
	for i, q := range all {
		family := familyOf(q.text)
		members[family]++
		// A short line, such as a label or a value, means something new in each place.
		isShort, isLast := len(q.text) <= shortLine, i >= len(all)-keptAlike
		isLog := families[family] > largeFamily && (!isShort || q.worth == worthAlarm || families[family] > 2*largeFamily)
		isSample := members[family] <= 2 || isLast
		switch {
		case !isShort && seen[q.text]:
			continue
		case isLog && !isSample && q.worth == worthFact:
			q.worth = 1
		case isLog && !isSample:
			continue
		case isLog && q.worth <= worthAlarm:
			q.worth = 0
		}
		q.order, seen[q.text] = len(kept), true
		kept = append(kept, q)
	}
	return kept
}

// rate gives a line as it is quoted, or nothing, and its worth.
func (p *project) rate(text string) (string, int) {
	if at, ok := frameOf(levelTag.replace(text, "")); ok {
		if own := p.own([]place{at}); len(own) > 0 {
			return "at " + own[0].String(), worthAlarm
		}
		return "", 0
	}
	if markedLine.matches(text) {
		return text, 1
	}
	if isClutter(text) || chatter.matches(text) || passing.matches(text) && !strong.matches(text) {
		return "", 0
	}
	text = respell(longRuler.replace(text, "$1"))
	at, placed := placeIn(text)
	switch {
	case exception.matches(text) || strong.matches(text) && !closingFigures.matches(text):
		return text, worthStrong
	case mild.matches(text):
		return text, 1
	case placed && len(p.own([]place{at})) > 0, valueLine.matches(text):
		return text, worthFact
	case alarming.matches(text), isChange(text), strings.Contains(text, " at line "):
		return text, worthAlarm
	default:
		return text, 0
	}
}

// spread lends worth to the lines around a telling one, which name the test or give its values.
func spread(all []quotation) {
	own := slices.Clone(all)
	for i, q := range own {
		if q.worth < worthAlarm {
			continue
		}
		for offset, worth := range map[int]int{-2: 1, -1: worthNearby, 1: worthNearby + 2, 2: worthNearby + 1, 3: worthNearby, 4: 2, 5: 1} {
			if j := i + offset; j >= 0 && j < len(all) {
				all[j].worth = max(all[j].worth, worth)
			}
		}
	}
}

// tail gives the last n lines that say anything.
func (p *project) tail(lines []line, n int) []string {
	var texts []string
	for _, l := range slices.Backward(lines) {
		if len(texts) < n && l.text != "" && !rulerLine.matches(l.text) && !chatter.matches(l.text) && !placelessFrame.matches(l.text) {
			texts = append(texts, shorten(p.relative(l.text), excerptWidth))
		}
	}
	slices.Reverse(texts)
	return texts
}
