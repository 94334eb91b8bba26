package dom

import (
	"net/url"
	"strings"
	"testing"

	"github.com/verify/verify/internal/phrase"
)

const shop = `<title>Cart | Acme</title>
<h1>Your   cart</h1><h2 style="text-transform: uppercase">Extras</h2>
<ul id="items"><li>Alpha<li>Beta<li class="sold out">Gamma</ul><ol id="saved"></ol>
<button id="buy" style="display: none">Buy now</button><div hidden><a id="help" href="/help">Help</a></div>
<p id="ghost" style="opacity: 0">Ghost</p><details><summary>More</summary><p id="terms">Terms</p></details>
<form><input id="name" value="Ann" required><input id="secret" type="password" value="hunter2">
<input id="gift" type="checkbox" checked><button id="save-order" disabled>Save</button></form>
<cart-total><template shadowrootmode="open"><p class="sum">Total <b><slot></slot></b></p>
<tax-note><template shadowrootmode="open"><i>with tax</i></template></tax-note></template>42</cart-total>
<script>window.app = { ready: true, items: [1, 2] }</script>`

func expectTOML(assertions ...string) string {
	return "expect = [\n{ " + strings.Join(assertions, " },\n{ ") + " }]"
}

func TestAssertionsThatHold(t *testing.T) {
	assertions := []string{
		`selector = "h1"`, `selector = "h1", text = "Your cart"`, `selector = "h2", text = "EXTRAS"`, `selector = "li", text = "Beta"`,
		`selector = "#items li", count = 3`, `selector = "li", min = 2, max = 3`, `selector = "li", text = "Beta", count = 1`, `selector = "#saved li", count = 0`,
		`selector = ".error", absent = true`, `selector = "li", text = "Delta", absent = true`, `selector = "#buy", hidden = true`,
		`selector = "#name", enabled = true`, `selector = "#save-order", enabled = false`, `selector = "#gift", checked = true`, `selector = "#name", value = "Ann"`,
		`selector = "#help", attr = { href = "/help", download = false }`, `selector = "#name", attr = { required = true }`, `selector = "li", attr = { class = "sold" }`,
		`title = "Acme"`, `url = "/"`, `text = "Alpha"`, `text = "Buy now", absent = true`,
		`js = "window.app.ready"`, `js = "(await fetch('/')).ok"`, `js = "Promise.resolve(1)"`,
		`selector = "cart-total .sum", text = "Total 42"`, `selector = "cart-total tax-note > i", count = 1`, `text = "with tax"`,
		`selector = 'li:has-text("Beta") + li', text = "Gamma"`, `selector = "h1 ~ ul > li", count = 3`, `selector = "button:visible", count = 1`, `selector = "text=Alpha"`,
	}
	runPageTests(t, []pageTest{{name: "shop", page: shop, table: expectTOML(assertions...), want: "pass " + phrase.Count(len(assertions), "assertion")}})
}

func TestFailedAssertionMessages(t *testing.T) {
	misses := [][2]string{
		{`url = "/cart"`, `url is /, want /cart`},
		{`selector = "h1", text = "Basket"`, `h1 has the text "Your cart", want "Basket"`},
		{`selector = "li", text = "Betta"`, `li has the text "Beta", want "Betta" (the closest of 3 matches)`},
		{`selector = "#items li", count = 4`, `#items li: found 3, want 4 ("Alpha", "Beta", "Gamma")`},
		{`selector = "li", max = 2`, `li: found 3, want at most 2 (…)`},
		{`selector = "#saved li", min = 1`, `#saved li: found 0, want at least 1; #saved is empty`},
		{`selector = "#save"`, `#save matches nothing; nearest: ol#saved, button#save-order`},
		{`selector = "cart-total .summ"`, `cart-total .summ matches nothing; nearest: p.sum`},
		{`selector = "#buy"`, `#buy is hidden (display: none)`},
		{`selector = "#help"`, `#help is hidden (the hidden attribute on div)`},
		{`selector = "#ghost", text = "Ghost"`, `#ghost is hidden (opacity: 0)`},
		{`selector = "#terms"`, `#terms is hidden (inside a closed details)`},
		{`selector = ".sold", absent = true`, `.sold is present ("Gamma"), want it absent`},
		{`selector = "h1", hidden = true`, `h1 is visible ("Your cart"), want it hidden`},
		{`selector = "#save-order", enabled = true`, `#save-order is disabled, want it enabled`},
		{`selector = "#gift", checked = false`, `#gift is checked, want it unchecked`},
		{`selector = "#name", value = "Bob"`, `#name has the value "Ann", want "Bob"`},
		{`selector = "#secret", value = "x"`, `#secret holds another password`},
		{`selector = "#help", attr = { href = "/faq" }`, `#help has href="/help", want "/faq"`},
		{`title = "Shop"`, `title is "Cart | Acme", want it to hold "Shop"`},
		{`text = "Your Cart"`, `the page lacks the text "Your Cart"; nearest: "Your cart"`},
		{`text = "Buy now"`, `the page lacks the text "Buy now"; button#buy has it, but is hidden (display: none)`},
		{`text = "with tax", absent = true`, `i shows "with tax", want "with tax" absent`},
		{`selector = "li[["`, `li[[ is not a valid selector; …`},
		{`js = "app.items.length === 3"`, "js `app.items.length === 3` is false; its left side is 2"},
		{`js = "app.user.name"`, "js `app.user.name` threw TypeError: Cannot read properties of undefined (reading 'name')"},
		{`js = "Promise.resolve(0)"`, "js `Promise.resolve(0)` is 0"},
		{`js = "() => false"`, "js `() => false` is a function, which would always pass; write the expression alone"},
	}
	var assertions []string
	want := "fail"
	for _, m := range misses {
		assertions, want = append(assertions, m[0]), want+"\n"+m[1]
	}
	runPageTests(t, []pageTest{
		// The invalid selector is a final miss, so this ends after one attempt.
		{name: "shop", page: shop, table: expectTOML(assertions...), want: want},
		{name: "a promise that never ends", page: "Hi", table: expectTOML(`js = "new Promise(() => {})"`), timesOut: true, want: "fail\njs `new Promise(() => {})` gave no value in time"},
		{
			name: "what is in a frame", page: `<iframe srcdoc="<button id=pay>Pay</button>"></iframe>`, table: expectTOML(`selector = "#pay"`), timesOut: true,
			want: "fail\n#pay matches nothing; it is inside a frame; write iframe >> #pay",
		},
	})
}

func TestPagesMayRedefineBuiltIns(t *testing.T) {
	const page = `<form><input name="children"><input name="id"><input name="length"><div style="width: 2000px">a</div><div>b</div></form>
<script>const CSS = "a {}"; class Text {}; class Element {}; function Map() {}; var Set = 1, Promise = null, scheduler = {};
Array.prototype.toJSON = () => "old"</script>`
	runPageTests(t, []pageTest{{
		name: "globals and fields", page: page, table: expectTOML(`text = "b"`, `selector = "[name=kids]"`, `selector = "[["`),
		want: "fail\n[name=kids] matches nothing; …\n[[ is not a valid selector; …form > div:nth-of-type(1) reaches 2008px",
	}})
}

func TestSecretsAreMaskedBeforeTextIsCut(t *testing.T) {
	const secret = "s3cr3t-0123456789"
	target := serve(t, files{"index.html": "<title>" + strings.Repeat("x", quoteWidth-8) + secret + "</title>Hi"}, nil)
	target.Secrets = []string{secret}
	got := report(shared.Run(t.Context(), settingsOf(t, expectTOML(`title = "Shop"`, `selector = "[["`)), "/", target))
	if !strings.Contains(got, "title is") || strings.Contains(got, secret[:6]) {
		t.Errorf("got %s", got)
	}
}

func TestMatchesURL(t *testing.T) {
	home, _ := url.Parse("http://localhost:3000/")
	for _, tt := range []struct {
		at, want string
		holds    bool
	}{
		{"/account/", "/account", true},
		{"/account?tab=1", "/account", true},
		{"/login?next=/account", "/account", false},
		{"/account/edit", "/account", false},
		{"/orders/17", "/orders/*", true},
		{"/search?q=a&page=2", "/search?q=a", true},
		{"/search?q=b", "/search?q=a", false},
		{"/#/cart", "/#/login", false},
		{"/caf%C3%A9", "/café", true},
		{"http://sso.example/account", "/account", false},
		{"http://sso.example/account", "sso.example", true},
	} {
		at, _ := home.Parse(tt.at)
		if got := matchesURL(at, tt.want, home, "http://localhost:3000"); got != tt.holds {
			t.Errorf("at %s, url = %q holds: %v", tt.at, tt.want, got)
		}
	}
}
