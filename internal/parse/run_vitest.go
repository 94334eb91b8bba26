package parse

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
)

// vitest reads Vitest's default, verbose and dot reporters.
type vitest struct {
	runner
	// listing is set within the failures that close a run.
	listing bool
	// sharing are the tests that were named above the open one, and have its error.
	sharing []string
}

var (
	vitestBanner  = re(`^RUN +v\d\S* (.+)`)
	vitestHeading = re(`^⎯+ (.+?) ⎯+$`)
	vitestTitle   = re(`^FAIL +(?:\|.+?\| +|\S+  +)?(\S.*?)(?: > (.+)| \[ .+ \])?$`)
	vitestTotals  = re(`^Tests +(\d+ \w+.*\(\d+\)|no tests)$`)
	vitestErrors  = re(`^Errors +(\d+) errors?$`)
)

func (v *vitest) read(l line) bool {
	if dir := vitestBanner.group(l.text); dir != "" {
		v.begin()
		v.enter(dir)
	} else if heading := vitestHeading.group(l.text); heading != "" {
		v.end()
		if v.listing, v.file = true, ""; !startsWithAny(heading, "Failed ", "Unhandled Errors") {
			v.open("")
		}
	} else if m := vitestTitle.find(l.text); m != nil && v.listing {
		v.readTitle(m[1], cmp.Or(m[2], m[1]))
	} else if totals := vitestTotals.group(l.text); totals != "" && strings.HasPrefix(v.previous, "Test Files ") {
		v.broken = v.broken || strings.Contains(v.previous, " failed")
		v.count(figuresOf(totals).counts())
		v.listing, v.file = false, ""
	} else if n := vitestErrors.group(l.text); n != "" && strings.HasPrefix(v.previous, "Tests ") {
		v.amend(checks.Counts{Failed: number(n), Unit: unitTests})
	} else if v.listing && startsWithAny(l.text, "⎯⎯", "This error originated in", "Test Files ") {
		v.end()
	} else if v.begun > 0 && startsWithAny(l.text, "No test files found") {
		v.count(checks.Counts{Unit: unitTests})
		return false
	} else {
		return v.keep(l)
	}
	return true
}

func (v *vitest) readTitle(file, name string) {
	if v.body != nil && len(v.body.kept) == 0 && len(v.sharing) < keptAtMost {
		v.sharing, v.title = append(v.sharing, v.title), name
		return
	}
	v.end()
	v.open(name)
	v.file = file
}

func (v *vitest) end() {
	for _, name := range v.sharing {
		if v.body != nil {
			v.fail(name, v.body.lines())
		}
	}
	v.sharing = nil
	v.close()
}
