package lint

import (
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// grouped reads findings listed under a file name, as ESLint's stylish format, Stylelint, yamllint,
// PHP_CodeSniffer and PHPStan print them.
type grouped struct {
	*Findings
	// heading is the last line that was not a finding, and file the path in it.
	heading, file string
	// open is set while a row may continue on the next line.
	open bool
	// multiline is set within a multi-line ESLint message, whose last line has the rule.
	multiline bool
}

var (
	fileHeading = pattern.New(`^(?:FILE: |== \[?|Line {2,}|# )?(.+?)(?: ==|:|\] FAIL)?$`)
	groupedRows = []*pattern.Pattern{
		pattern.New(`^(?P<line>\d+):(?P<column>\d+):? +(?P<text>\S.*)`),                             // ESLint: 3:9  error  text
		pattern.New(`^(?P<severity>[CWEFRI]): *(?P<line>\d+): *(?P<column>\d+): (?P<text>.*)`),      // RuboCop: C:  3:  9: text
		pattern.New(`^(?P<line>\d+) \| (?P<severity>ERROR|WARNING) *\| (?:\[[ x]\] )?(?P<text>.*)`), // PHP_CodeSniffer: 3 | ERROR | text
		pattern.New(`^(?P<severity>[✖⚠]) +(?P<line>\d+):(?P<column>\d+) +(?P<text>.*)`),             // XO: ✖  3:9  text
		pattern.New(`^\((?P<line>\d+), (?P<column>\d+)\) {2,}(?P<text>.*)`),                         // staticcheck: (3, 9)  text
		pattern.New(`^L: *(?P<line>\d+) \| P: *(?P<column>\d+) \| +(?P<rule>\w+) \| (?P<text>.*)`),  // SQLFluff: L: 3 | P: 9 | rule | text
		pattern.New(`^[Ll]ine (?P<line>\d+)(?::(?P<column>\d+))?: +(?P<text>.*)`),                   // Line 3:9: text
	}
	// tableRow would match too much elsewhere, so it is used only under PHPStan's heading.
	tableRow        = pattern.New(`^:?(?P<line>\d+) {2,}(?P<text>\S.*)`)
	rowContinuation = pattern.New(`^\| `)
	lastColumn      = pattern.New(`\S {2,}([\w@-]+(?:/[\w-]+)*)$`)
	tableTotals     = pattern.New(`^FOUND \d+ `)
)

func (g *grouped) Read(l text.Line, claimed bool) bool {
	if claimed || l.Text == "" || l.Text[0] == '-' && explain.RulerLine.Matches(l.Text) || tableTotals.Matches(l.Text) {
		g.open = false
		return false
	}
	for _, row := range groupedRows {
		if g.readRow(row, l.Text) {
			return true
		}
	}
	if strings.HasPrefix(g.heading, "Line  ") && g.readRow(tableRow, l.Text) {
		return true
	}
	if g.multiline = g.multiline && !place.IsPath(l.Text) && !findingsTotal.Matches(l.Text) && !explain.Noise.Matches(l.Text); g.multiline {
		g.readMultiline(l.Text)
		return true
	}
	if g.open && (rowContinuation.Matches(l.Text) || l.Indent > 2 && !place.IsPath(l.Text) || l.Text[0] == '(') {
		g.addDetail(strings.TrimLeft(l.Text, "| "))
		return true
	}
	g.heading, g.file, g.open = l.Text, "", false
	return false
}

// readMultiline keeps a message's first continuation line as detail, and looks for the rule.
func (g *grouped) readMultiline(s string) {
	rule := lastColumn.Group(s)
	if g.last == nil {
		g.multiline = rule == ""
		return
	}
	if len(g.last.Detail) == 0 && !explain.CodeLine.Matches(s) {
		g.addDetail(strings.TrimSpace(strings.TrimSuffix(s, rule)))
	}
	if rule != "" {
		g.last.Rule, g.multiline = strings.Clone(rule), false
	}
}

func (g *grouped) readRow(row *pattern.Pattern, s string) bool {
	m := row.Find(s)
	if m == nil {
		return false
	}
	if g.file == "" {
		name := fileHeading.Group(g.heading[:min(len(g.heading), explain.MaxText)])
		if !place.IsPath(name) && !place.IsPath("./"+name) {
			return false
		}
		g.file = name
		g.claim(g.heading)
	}
	part := func(name string) string {
		if i := row.Regexp().SubexpIndex(name); i >= 0 {
			return m[i]
		}
		return ""
	}
	f := Finding{At: place.At(g.file, part("line")), Column: text.Number(part("column")), Severity: part("severity"), Rule: part("rule")}
	f.parseText(part("text"))
	g.Report(f)
	g.open, g.multiline = true, row == groupedRows[0] && f.Rule == "" && f.Severity != ""
	return true
}
