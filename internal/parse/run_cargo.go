package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// cargo reads Rust's test harness. Compile errors are read by framed.
type cargo struct {
	runner
	// failed are the tests that failed in this run. Without capture, no section explains them.
	failed []string
}

var (
	cargoBanner = re(`^running \d+ tests?$`)
	cargoTitle  = re(`^---- (.+) std(?:out|err) ----$`)
	cargoFailed = re(`^test (.+?)(?: - should panic)? \.\.\. FAILED$`)
	cargoTotals = re(`^test result: \w+\. (\d+ passed; \d+ failed; \d+ ignored); (\d+) measured`)
	docTest     = re(`^(\S+) - .*\(line (\d+)\)`)
)

func (c *cargo) read(l line) bool {
	if cargoBanner.matches(l.raw) && c.previous == "" && c.body == nil {
		c.begin()
		c.failed, c.dissect = nil, c.dissectPanic
		return true
	}
	if c.begun == 0 {
		if strings.HasPrefix(l.raw, "error: could not compile `") && !c.findings.lint {
			c.broken = true
			c.note()
		}
		return false
	}
	if title := cargoTitle.group(l.raw); title != "" && c.failed != nil {
		c.open(title)
	} else if m := cargoTotals.find(l.raw); m != nil {
		c.close()
		c.explainUncaptured()
		c.ran = c.ran || m[2] != "0"
		c.count(figuresOf(m[1]).counts())
	} else if l.raw == "failures:" {
		c.close()
		c.failed = append(c.failed, "")
	} else if name := cargoFailed.group(l.raw); name != "" && len(c.failed) < keptInFull {
		c.failed = append(c.failed, name)
	} else {
		return c.keep(l) || strings.HasPrefix(l.raw, "test ") && holdsAny(l.raw, " ... ok", " ... ignored")
	}
	return true
}

// dissectPanic leads with the panic, and keeps what the test printed before it as an aside.
func (r *runner) dissectPanic(lines []line) account {
	start := max(0, slices.IndexFunc(lines, func(l line) bool { return strings.Contains(l.text, " panicked at ") }))
	a := dissect(lines[start:])
	for _, text := range r.tail(lines[:start], 2) {
		if !startsWithAny(text, "Test executable failed", "stderr:") {
			a.asides = append(a.asides, "printed: "+text)
		}
	}
	if i := slices.IndexFunc(a.said, func(l line) bool { return framePlace.matches(l.text) }); i >= 0 {
		m := framePlace.find(a.said[i].text) // a doctest that does not compile
		a.frames, a.said = append(a.frames, place{path: m[1], line: number(m[2])}), slices.Delete(a.said, i, i+1)
	}
	if m := docTest.find(r.title); m != nil {
		a.frames = append(a.frames, place{path: m[1], line: number(m[2])})
	}
	return a
}

func (c *cargo) explainUncaptured() {
	for _, name := range c.failed {
		if name == "" || slices.ContainsFunc(c.failures.kept, func(f checks.Failure) bool { return f.Name == name }) {
			continue
		}
		printed := c.rest.since(c.begun)
		start := slices.IndexFunc(printed, func(l line) bool { return strings.Contains(l.text, "thread '"+name+"'") })
		if start < 0 {
			c.record(checks.Failure{Name: name, Message: "failed", Detail: c.tail(slices.DeleteFunc(printed, func(l line) bool { return !exception.matches(l.text) }), 1)})
			continue
		}
		length := slices.IndexFunc(printed[start+1:], func(l line) bool {
			return l.text == "" || startsWithAny(l.text, "note: ", "thread '", "stack backtrace")
		})
		if length < 0 {
			length = len(printed) - start - 1
		}
		c.fail(name, printed[start:start+1+length])
	}
}
