package parse

import (
	"slices"
	"strings"
)

// rspec reads RSpec's progress and documentation formats.
type rspec struct {
	runner
	// section is "Failures" or "Pending", whose examples are printed alike.
	section string
}

func newRSpec(r runner) *rspec {
	r.dissect, r.ownFiles = dissectRSpec, rubyFile
	return &rspec{runner: r}
}

var (
	rubyFile     = re(`\.(?:rb|rake|erb)$`)
	rspecTotals  = re(`^\d+ examples?, \d+ failures?`)
	rspecOutside = re(`^(?:An error occurred (?:while loading (.+)\.|in an? .+ hook\.)|While loading (.+) a .* occurred.*)$`)
	rspecSource  = re(`^(?:\d+\.\d+\) )?Failure/Error:(.*)`)
)

func (r *rspec) read(l line) bool {
	if l.raw == "Failures:" || strings.HasPrefix(l.raw, "Pending: (Failures listed") {
		r.close()
		r.section, _, _ = strings.Cut(l.raw, ":")
		return false // other runners have this heading too
	}
	if m := rspecOutside.find(l.raw); m != nil {
		r.open(strings.TrimPrefix(m[1]+m[2], "./"))
		r.section = ""
	} else if rspecTotals.matches(l.raw) && strings.HasPrefix(r.previous, "Finished in ") {
		found := figuresOf(l.text)
		r.broken = r.broken || strings.Contains(l.text, "outside of examples")
		inside, _, _ := strings.Cut(l.text, " error")
		found["passed"] = figuresOf(inside).counts().Passed
		r.count(found.counts())
	} else if title := numbered.group(l.text); title != "" && l.indent == 2 && r.section == "Failures" {
		r.open(title)
		if at, _, rest, ok := cutPlace(r.previous); ok && rest == ":" {
			r.keep(newLine(at.String())) // Hspec puts the place above the title
		}
	} else if l.indent == 0 && l.text != "" && (r.section != "" || startsWithAny(l.text, "Finished in ", "No examples found")) {
		r.close()
		r.section = ""
		return false
	} else {
		if l.indent == 2 && r.section == "Failures" && isFrame(l.text) {
			r.close() // the next title's place
		}
		return r.keep(l) || r.section == "Pending"
	}
	return true
}

// dissectRSpec sets aside the statement that RSpec quotes first, and gives a cause one line.
func dissectRSpec(lines []line) account {
	source, quoting := "", false
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		if m := rspecSource.find(l.text); m != nil {
			source, quoting = strings.TrimSpace(m[1]), m[1] == ""
			return true
		}
		quoting = quoting && l.raw != "" && !isFrame(l.text)
		return quoting
	})
	for i := 2; i < len(lines); i++ {
		if lines[i-2].text == "# --- Caused by: ---" {
			lines[i] = newLine(joined(" ", "Caused by:", strings.TrimLeft(lines[i-1].text, "# "), strings.TrimLeft(lines[i].text, "# ")))
			lines[i-2], lines[i-1] = line{}, line{}
		}
	}
	a := dissect(lines)
	if a.source == "" {
		a.source = source
	}
	return a
}
