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
	switch dir, heading, title := vitestBanner.group(l.text), vitestHeading.group(l.text), vitestTitle.find(l.text); {
	case dir != "":
		v.begin()
		v.enter(dir)
	case heading != "":
		v.end()
		if v.listing, v.file = true, ""; !startsWithAny(heading, "Failed ", "Unhandled Errors") {
			v.open("")
		}
	case title != nil && v.listing:
		v.readTitle(title[1], cmp.Or(title[2], title[1]))
	case strings.HasPrefix(v.previous, "Test Files ") && vitestTotals.matches(l.text):
		v.countWithFiles(figuresOf(vitestTotals.group(l.text)), figuresOf(strings.TrimPrefix(v.previous, "Test Files ")))
		v.listing, v.file = false, ""
	case strings.HasPrefix(v.previous, "Tests ") && vitestErrors.matches(l.text):
		v.amend(checks.Counts{Failed: number(vitestErrors.group(l.text)), Unit: unitTests})
	case v.listing && startsWithAny(l.text, "⎯⎯", "This error originated in", "Test Files "):
		v.end()
	case v.begun > 0 && strings.HasPrefix(l.text, "No test files found"):
		v.count(checks.Counts{Unit: unitTests})
		return false
	default:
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
