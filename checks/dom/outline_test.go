package dom

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	const page = `<!doctype html><title>Cart</title><nav><a href="/">Home</a><a href="/">Start</a></nav>
<main><h1>Cart</h1><h2 hidden>Secret</h2><p role="alert">Sold out</p><ul id="items"><li>Tea<li>Milk</ul>
<form method="post" action="/pay"><label>Card <input name="card" value="4242" required></label><input type="password" id="pin" value="hunter2">
<button disabled>Pay</button></form>
<div><template shadowrootmode="open"><button aria-label="Close">x</button></template></div></main>`
	result, lines := shared.Outline(t.Context(), settingsOf(t, ""), "/", serve(t, files{"index.html": page}, nil))
	wantReport(t, result, "pass 200")
	const want = `title: "Cart"
alerts: "Sold out"
headings: h1 "Cart"
landmarks: nav; main
form[action="/pay"] (POST /pay): input[name=card] "Card" (value "4242", required); input#pin (password); button:has-text("Pay") (disabled)
controls: button[aria-label=Close]
lists: ul#items (2 items)
links: "Home" /
text: Cart Sold out Tea Milk Card Pay x`
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestOutlineSelectorsAreUnique(t *testing.T) {
	const page = `<!doctype html><div><button>Add</button></div><div><button>Add</button></div><button id="1 st">a</button>
<button id=":r1:">Say "hi"</button><input type="radio" name="a[b]" value="x"><input type="radio" name="a[b]" value="y">`
	target := serve(t, files{"index.html": page}, nil)
	selectors := []string{
		`div:nth-of-type(1) > button`, `div:nth-of-type(2) > button`, `button#\31 \ st`, `button:has-text("Say \"hi\"")`,
		`input[name="a[b]"][value=x]`, `input[name="a[b]"][value=y]`,
	}
	_, lines := shared.Outline(t.Context(), settingsOf(t, ""), "/", target)
	var assertions []string
	for _, selector := range selectors {
		if !strings.Contains(strings.Join(lines, "\n"), selector) {
			t.Errorf("%s is not in %q", selector, lines)
		}
		assertions = append(assertions, fmt.Sprintf("selector = '%s', count = 1", selector))
	}
	wantReport(t, shared.Run(t.Context(), settingsOf(t, expectTOML(assertions...)), "/", target), "pass 6 assertions")
}
