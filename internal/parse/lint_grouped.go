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
}

var (
	fileHeading = re(`^(?:FILE: |== |Line {2,}|# )?(.+?)(?: ==|:)?$`)
	groupedRows = []*pattern{
		re(`^(?P<line>\d+):(?P<column>\d+):? +(?P<text>\S.*)`),
		re(`^(?P<severity>[CWEFRI]): *(?P<line>\d+): *(?P<column>\d+): (?P<text>.*)`),
		re(`^(?P<line>\d+) \| (?P<severity>ERROR|WARNING) *\| (?:\[[ x]\] )?(?P<text>.*)`),
		re(`^(?P<severity>[✖⚠]) +(?P<line>\d+):(?P<column>\d+) +(?P<text>.*)`),
		re(`^[Ll]ine (?P<line>\d+)(?::(?P<column>\d+))?: +(?P<text>.*)`),
	}
	// tableRow is too plain to trust, except under PHPStan's heading.
	tableRow    = re(`^:?(?P<line>\d+) {2,}(?P<text>\S.*)`)
	rowGoesOn   = re(`^\| +\| +(.*)`)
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
	// A row without a rule has a line break in its message.
	broken := g.last != nil && g.last.Rule == "" && !closingFigures.matches(l.text) && !findingsTotal.matches(l.text)
	if more := rowGoesOn.group(l.text); g.open && (more != "" || (l.indent > 2 || broken) && !isPath(fileHeading.group(l.text)) || l.text[0] == '(') {
		g.elaborate(strings.TrimLeft(l.text, "| "))
		return true
	}
	g.heading, g.file, g.open = l.text, "", false
	return false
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
	f := finding{at: place{path: g.file, line: number(part("line"))}, column: number(part("column")), severity: part("severity")}
	f.describe(part("text"))
	g.report(f)
	g.open = true
	return true
}
