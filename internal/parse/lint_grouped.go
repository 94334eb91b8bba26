package parse

import "strings"

// grouped reads findings that stand under their file's name, as ESLint's stylish
// format, Stylelint, yamllint, PHP_CodeSniffer and PHPStan print them.
type grouped struct {
	*findings
	// heading is the last line that was no finding, and file what it names.
	heading, file string
	// open is set while a table's row may go on in the next line.
	open bool
	// broken is set within an ESLint message of several lines, the last of which has the rule.
	broken bool
}

var (
	fileHeading = re(`^(?:FILE: |== \[?|Line {2,}|# )?(.+?)(?: ==|:|\] FAIL)?$`)
	groupedRows = []*pattern{
		re(`^(?P<line>\d+):(?P<column>\d+):? +(?P<text>\S.*)`),
		re(`^(?P<severity>[CWEFRI]): *(?P<line>\d+): *(?P<column>\d+): (?P<text>.*)`),
		re(`^(?P<line>\d+) \| (?P<severity>ERROR|WARNING) *\| (?:\[[ x]\] )?(?P<text>.*)`),
		re(`^(?P<severity>[✖⚠]) +(?P<line>\d+):(?P<column>\d+) +(?P<text>.*)`),
		re(`^\((?P<line>\d+), (?P<column>\d+)\) {2,}(?P<text>.*)`),
		re(`^L: *(?P<line>\d+) \| P: *(?P<column>\d+) \| +(?P<rule>\w+) \| (?P<text>.*)`),
		re(`^[Ll]ine (?P<line>\d+)(?::(?P<column>\d+))?: +(?P<text>.*)`),
	}
	// tableRow is too plain to trust, except under PHPStan's heading.
	tableRow    = re(`^:?(?P<line>\d+) {2,}(?P<text>\S.*)`)
	rowGoesOn   = re(`^\| `)
	lastColumn  = re(`\S {2,}([\w@-]+(?:/[\w-]+)*)$`)
	tableTotals = re(`^FOUND \d+ `)
)

func (g *grouped) read(l line, spent bool) bool {
	if spent || l.text == "" || l.text[0] == '-' && rulerLine.matches(l.text) || tableTotals.matches(l.text) {
		g.open = false
		return false
	}
	inTable := strings.HasPrefix(g.heading, "Line  ")
	for _, row := range groupedRows {
		if g.readRow(row, l.text) {
			return true
		}
	}
	if inTable && g.readRow(tableRow, l.text) {
		return true
	}
	if g.broken = g.broken && !isPath(l.text) && !findingsTotal.matches(l.text) && !chatter.matches(l.text); g.broken {
		g.readBroken(l.text)
		return true
	}
	if g.open && (rowGoesOn.matches(l.text) || l.indent > 2 && !isPath(l.text) || l.text[0] == '(') {
		g.elaborate(strings.TrimLeft(l.text, "| "))
		return true
	}
	g.heading, g.file, g.open = l.text, "", false
	return false
}

// readBroken keeps the first line that goes on with a message, and looks for the rule.
func (g *grouped) readBroken(text string) {
	rule := lastColumn.group(text)
	if g.last == nil {
		g.broken = rule == ""
		return
	}
	if len(g.last.Detail) == 0 && !codeLine.matches(text) {
		g.elaborate(strings.TrimSpace(strings.TrimSuffix(text, rule)))
	}
	if rule != "" {
		g.last.Rule, g.broken = strings.Clone(rule), false
	}
}

func (g *grouped) readRow(row *pattern, text string) bool {
	m := row.find(text)
	if m == nil {
		return false
	}
	if g.file == "" {
		name := fileHeading.group(g.heading[:min(len(g.heading), maxText)])
		if !isPath(name) && !isPath("./"+name) {
			return false
		}
		g.file = name
	}
	part := func(name string) string {
		if i := row.compiled().SubexpIndex(name); i >= 0 {
			return m[i]
		}
		return ""
	}
	f := finding{at: place{path: g.file, line: number(part("line"))}, column: number(part("column")), severity: part("severity"), rule: part("rule")}
	f.describe(part("text"))
	g.report(f)
	g.open, g.broken = true, row == groupedRows[0] && f.rule == "" && f.severity != ""
	return true
}
