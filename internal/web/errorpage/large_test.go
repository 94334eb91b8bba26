package errorpage

import (
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

func TestALargePageStillGivesItsCause(t *testing.T) {
	const trace = "<pre>TypeError: no cart\n    at handle (/app/cart.js:4:1)</pre>"
	rows := strings.Repeat("<p>a row of the order, of which there are many</p>", largePageSize/40)
	for name, c := range map[string]struct{ body, want string }{
		"at the start":  {trace + rows + rows, "cart.js:4 TypeError: no cart"},
		"in the middle": {rows + trace + rows, "cart.js:4 TypeError: no cart"},
		"at the end":    {rows + rows + trace, "cart.js:4 TypeError: no cart"},
		"an alert":      {rows + rows + `<p role="alert">Out of stock</p>`, " Out of stock"},
	} {
		found := Explain([]byte("<h1>Orders</h1>"+c.body), "text/html", checks.Target{Root: "/app"})
		if got := found.Place() + " " + found.Message; got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAPageOfVeryManyElementsKeepsItsEnds(t *testing.T) {
	text := limitTags([]byte("<h1>Start</h1>" + strings.Repeat("<br>", 3*maxTags) + "<b>End</b>"))
	if !strings.HasPrefix(text, "<h1>Start</h1><br>") || !strings.HasSuffix(text, "<br><b>End</b>") || strings.Count(text, "<") > maxTags {
		t.Errorf("%d tags are left, from %.20q", strings.Count(text, "<"), text)
	}
}
