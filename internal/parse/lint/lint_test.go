package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// read offers the output to every reader, and describes each finding.
func read(output string, isLint bool) string {
	findings := &Findings{Project: place.NewProject("/app", "", nil), IsLint: isLint}
	readers := Readers(findings)
	for _, l := range append(text.Lines(output), text.Line{}) {
		claimed := false
		for _, reader := range readers {
			claimed = reader.Read(l, claimed) || claimed
		}
	}
	var described []string
	for _, f := range findings.All() {
		described = append(described, fmt.Sprintf("%s [%s] %s, minor %v", f.Place(), f.Rule, f.Message, f.Minor))
	}
	return strings.Join(described, "\n")
}

func TestLayouts(t *testing.T) {
	for output, want := range map[string]string{
		"a.py:3:1: F821 Undefined name":                               "a.py:3 [F821] Undefined name, minor false",
		"psql:db/a.sql:7: ERROR:  no such table":                      "db/a.sql:7 [] no such table, minor false",
		"psql:db/a.sql:2: NOTICE:  table does not exist, skipping":    "",
		"a.c:2:5: warning: unused x [-Wunused]":                       "a.c:2 [-Wunused] unused x, minor true",
		"/app/a.js\n  4:7  error  x is unused  no-unused-vars":        "a.js:4 [no-unused-vars] x is unused, minor false",
		"error[E0425]: no value x\n --> src/a.rs:2:5":                 "src/a.rs:2 [E0425] no value x, minor false",
		"::warning file=a.go,line=9,title=vet::bad%20tag":             "a.go:9 [vet] bad tag, minor true",
		"In a.sh line 2:\necho $x\n     ^-- SC2086 (info): Quote it.": "a.sh:2 [SC2086] Quote it., minor true",
		"a.ts:1:1 lint/style/useConst ━━━━━━\n\n  × Use const.":       "a.ts:1 [lint/style/useConst] Use const., minor false",
		"would reformat /app/a.py":                                    "a.py [] is not formatted, minor false",
	} {
		if got := read(output, true); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOnlyStatedErrorsCountInTestOutput(t *testing.T) {
	const output = "cart.py:8: checked a row\na.c:2:5: warning: unused x\na.c:3:1: error: no y"
	if got, want := read(output, false), "a.c:3 [] no y, minor false"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
