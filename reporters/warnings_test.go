package reporters

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

func pageWith(name string, faults ...checks.VisualFault) checks.Result {
	r := checks.Result{Name: name, Check: "pages", Kind: checks.DOM, Status: checks.Pass}
	for _, fault := range faults {
		r.Warnings = append(r.Warnings, fault.String())
	}
	return r
}

func warningsIn(report string) (lines []string) {
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line, tagWarn) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestVisualFaultOfManyPagesIsOneLine(t *testing.T) {
	var results []checks.Result
	for i := range 30 {
		results = append(results, pageWith(fmt.Sprint("/p", i),
			checks.VisualFault{Kind: "contrast", Subject: fmt.Sprintf(`a.buy "Buy %c"`, 'a'+i), Fault: "is #fff on #fff", Rule: ".buy { color: white } in a.css", Count: i + 1},
			checks.VisualFault{Kind: "leaked-value", Subject: fmt.Sprintf(`p.price "Tea %c: NaN"`, 'a'+i), Fault: `shows "NaN"`, Count: 1},
		))
	}
	results = append(results, pageWith("/cart", checks.VisualFault{Kind: "leaked-value", Subject: "h1", Fault: `shows "null"`, Others: []string{"h2"}, Count: 4}))
	want := `WARN x30 /p0 and others -- visual contrast: a.buy "Buy a" is #fff on #fff; CSS: .buy { color: white } in a.css
WARN x30 /p0 and others -- visual leaked-value: p.price "Tea a: NaN" shows "NaN"
WARN /cart -- visual leaked-value: h1 shows "null"; also h2, 2 more`
	for name, report := range map[string]string{"summary": Summary(results), "brief": BriefSummary(results)} {
		if got := strings.Join(warningsIn(report), "\n"); got != want {
			t.Errorf("%s has\n%s\nwant\n%s", name, got, want)
		}
	}
	if got := warningsIn(Show(results)); len(got) != 32 {
		t.Errorf("show has room for each text, but has\n%s", strings.Join(got, "\n"))
	}
	if got := warningsIn(ShowMatches(results, "/CART", nil)); len(got) != 1 || !strings.Contains(got[0], `h1 shows "null"`) {
		t.Errorf("show /CART has %q", got)
	}
}

func TestPagesThatFailByOneVisualFaultShareALine(t *testing.T) {
	var results []checks.Result
	for i, element := range []string{"a.buy", "a.buy", "p.note"} {
		fault := checks.VisualFault{Kind: "spill", Subject: element, Fault: fmt.Sprintf("runs %dpx out", 5+i), Rule: ".w-8 { width: 2rem } in a.css", Count: 1}
		results = append(results, checks.Result{Name: fmt.Sprint("/", i), Kind: checks.DOM, Status: checks.Fail, Failures: []checks.Failure{{Message: fault.String()}}})
	}
	if got := Summary(results); strings.Count(got, tagFail) != 2 || !strings.Contains(got, "FAIL x2 /0 and others -- visual spill: a.buy runs 5px out") {
		t.Errorf("got\n%s", got)
	}
}

func TestVisualFaultsDoNotCrowdOutFailures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return strings.Repeat(string(rune('a'+random.IntN(26))), 1+random.IntN(150)) }
	for range 200 {
		var plain, warned []checks.Result
		for i := range 1 + random.IntN(25) {
			r := pageWith(fmt.Sprint("/", i), checks.VisualFault{Kind: "spill", Subject: word(), Fault: word(), Rule: word(), Count: 1})
			if random.IntN(2) == 0 {
				r.Status, r.Failures = checks.Fail, []checks.Failure{{Message: word()[:1] + fmt.Sprint(" fault ", strings.Repeat("x", i))}}
			}
			warned = append(warned, r)
			r.Warnings = nil
			plain = append(plain, r)
		}
		got := Summary(warned)
		lost := strings.Count(Summary(plain), tagFail) - strings.Count(got, tagFail)
		if !summaryLimit.fits(strings.TrimSuffix(got, "\n")) || lost > 2 || !strings.Contains(got, "visual ") {
			t.Fatalf("lost %d failures, or passed the limit, or hid the faults:\n%s", lost, got)
		}
		if shown := Show(warned); !showLimit.fits(strings.TrimSuffix(shown, "\n")) {
			t.Fatalf("show passed its limit:\n%s", shown)
		}
	}
}
