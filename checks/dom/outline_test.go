package dom

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

func TestOutline(t *testing.T) {
	const page = `<!doctype html><title>Cart</title><nav><a href="/">Home</a><a href="/">Start</a></nav>
<main><h1>Cart</h1><h2 hidden>Secret</h2><p role="alert">Sold out</p><ul id="items"><li>Tea<li>Milk</ul><table><tr><td>Sum</table>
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
lists: ul#items (2 items); table (1 row)
links: "Home" /
text: Cart Sold out Tea Milk Sum Card Pay x`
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

func TestOutlinePrefersALabelOrRoleToAPosition(t *testing.T) {
	const page = `<!doctype html><p><label>City <input></label><p><label>Town "B" <input></label>
<p><button><b aria-label="Undo" role="img"></b></button><button><b aria-label="Redo" role="img"></b></button>`
	target := serve(t, files{"index.html": page}, nil)
	_, lines := shared.Outline(t.Context(), settingsOf(t, ""), "/", target)
	var assertions []string
	for _, selector := range []string{`label="City"`, `role=button[name="Redo"]`} {
		if !strings.Contains(strings.Join(lines, "\n"), selector) {
			t.Errorf("%s is not in %q", selector, lines)
		}
		assertions = append(assertions, fmt.Sprintf("selector = '%s', count = 1", selector))
	}
	wantReport(t, shared.Run(t.Context(), settingsOf(t, expectTOML(assertions...)), "/", target), "pass 2 assertions")
}

func TestOutlineOfAPart(t *testing.T) {
	target := serve(t, files{"pay.html": `<!doctype html><input id="card" value="4242">`, "index.html": `<!doctype html><h1>Outside</h1><p class="tip" hidden>Tip</p>
<section id="cart"><div><div><h4>Cart</h4></div></div><table><tr><th>Item<th>Price<tr><td><a href="/tea">Tea</a><td class="price">$3</table>
<label for="size">Size</label><select id="size"><option>S<option selected>M</select><input type="password" id="pin" value="hunter2">
<button aria-expanded="true">More</button><span hidden>Unseen</span></section><iframe id="pay" src="pay.html"></iframe>`}, nil)
	for selector, want := range map[string]string{
		"#cart": `within: section#cart (SIZE)
h4 "Cart"
tr: th "Item"; th "Price"
tr: a[href="/tea"] "Tea"; td.price "$3"
select#size "Size" (2 options, value "M") of "S", "M"; input#pin (password); button:has-text("More") (expanded)`,
		"th":           `within: th "Item" (SIZE; match 1 of 2)`,
		"#pay":         "within: body (SIZE); start selectors with \"#pay >> \"\ninput#card (value \"4242\")",
		"#pay >> #car": "--within: in #pay, #car matches nothing; nearest: input#card",
		".tip":         "--within: .tip is hidden (the hidden attribute)",
	} {
		page := shared.Visit(t.Context(), settingsOf(t, ""), "/", target, Wants{Outline: true, Within: selector})
		got := regexp.MustCompile(`\d+x\d+ at \d+,\d+`).ReplaceAllString(strings.Join(page.Outline, "\n"), "SIZE")
		if page.Result.Status != checks.Pass {
			got = page.Result.Failures[0].Message
		}
		if got != want {
			t.Errorf("%s: got:\n%s\nwant:\n%s", selector, got, want)
		}
	}
}
