package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	cargoTitle  = pattern.New(`^---- .+ stdout ----$`)
	cargoBanner = pattern.New(`^running \d+ tests?$`)
	rustPanic   = pattern.New(`^thread '.*' (?:\(\d+\) )?panicked at `)
	// cargoProgress matches the harness's own part of a line, and the stack of another test's panic.
	cargoProgress = pattern.New(`^test \S+(?: - should panic)? \.\.\. (?:ok$|FAILED$|ignored.*)?|^(?:ok|FAILED|stack backtrace:)$|^ +\d+: .*|^ {13}at .*|^note: (?:run with|Some details).*`)
)

func printedInCargo(t *test) *checks.Quote {
	panicked := slices.IndexFunc(t.report, matching(rustPanic))
	if panicked < 0 && !cargoTitle.Matches(t.above(1)) {
		return nil
	}
	if panicked < 0 { // the test returned an error, or did not panic as it should
		panicked = max(0, slices.IndexFunc(t.report, func(l text.Line) bool { return text.HasAnyPrefix(l.Raw, "Error: ", "note: ") }))
	}
	printed := t.report[:panicked]
	t.report = t.report[panicked:]
	banner := t.previous(t.start, matching(cargoBanner))
	if len(printed) > 0 || banner < 0 || strings.HasPrefix(t.above(1), "---- ") {
		return own(printed)
	}
	return shared(stripped(t.outsideReports(banner+1, t.start), cargoProgress), "a run without --nocapture")
}
