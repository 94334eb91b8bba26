package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// boostTest reads Boost.Test, whose failures look like a compiler's errors.
type boostTest struct {
	runner
	total  int
	failed map[string]bool
}

var (
	boostBanner  = re(`^Running (\d+) test cases?\.\.\.$`)
	boostFailure = re(`^(.+?)\((\d+)\): (?:fatal )?error: in "(.+?)": (.*)`)
	boostVerdict = re(`^\*\*\* (?:No errors|\d+ failures? (?:is|are)|Errors were) detected`)
)

func (b *boostTest) read(l line) bool {
	if b.begun == 0 && !strings.HasPrefix(l.raw, "Running ") {
		return false
	}
	if total := boostBanner.group(l.raw); total != "" {
		b.begin()
		b.total, b.failed = number(total), map[string]bool{}
	} else if b.begun == 0 {
		return false
	} else if m := boostFailure.find(l.text); m != nil {
		if b.open(m[3]); len(b.failed) < keptAtMost {
			b.failed[m[3]] = true
		}
		if b.keep(newLine(m[4])); m[2] != "0" {
			b.keep(newLine(m[1] + ":" + m[2]))
		}
	} else if boostVerdict.matches(l.text) {
		if strings.HasPrefix(l.text, "*** No") {
			b.failed = nil // they were expected
		} else {
			b.broken = true
		}
		b.count(checks.Counts{Passed: max(0, b.total-len(b.failed)), Failed: len(b.failed), Unit: unitTests})
	} else if checkpoint, _, ok := strings.Cut(l.text, ": last checkpoint"); ok {
		b.keep(newLine(checkpoint))
		b.close()
	} else if l.indent == 0 && !startsWithAny(l.text, "Mismatch ", "Collections ", "Failure occurred") {
		b.close()
		return false
	} else {
		return b.keep(l)
	}
	return true
}
