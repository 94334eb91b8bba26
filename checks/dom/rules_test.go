package dom

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

func TestStatusAndRedirects(t *testing.T) {
	login := files{"login": "<h1>Log in</h1>"}
	const redirected = "fail\nredirected to /login\n| if that is right, add { url = \"/login\" } to expect; …"
	runPageTests(t, []pageTest{
		{name: "an error status", path: "/status/503", want: "fail 503\n…"},
		{name: "a declared status", path: "/status/404", table: `status = [404]`, want: healthy},
		{name: "another status than declared", page: "Hi", table: `status = [404]`, want: "fail\nstatus is 200, want 404\n| the page says: Hi"},
		{name: "an allowed error page", path: "/status/500", table: `allow = ["error-page"]`, want: healthy},
		{name: "no content", path: "/status/204", want: "fail 204\nthe answer is a download or has no content…"},
		{
			name: "an error page that answers 200",
			page: "<br />\n<b>Fatal error</b>:  Uncaught Error: Call to undefined function total() in /srv/cart.php:3\nStack trace:\n#0 {main}\n  thrown in <b>/srv/cart.php</b> on line <b>3</b><br />",
			want: "fail 200\n…cart.php:3: …Call to undefined function total()…",
		},
		{name: "a redirect by the server", path: "/to/login", files: login, want: redirected},
		{name: "a redirect by script", page: pageWithScript(`setTimeout(() => location.replace("/login"), 300)`), files: login, want: redirected},
		{name: "a redirect by a router", page: pageWithScript(`history.replaceState(null, "", "/login")`), want: redirected},
		{name: "a redirect by meta", page: `<meta http-equiv="Refresh" content="1; url=/login">Wait`, files: login, want: redirected},
		{name: "a page that refreshes itself", page: `<meta http-equiv="refresh" content="30">Scores`, want: healthy},
		{name: "a declared redirect", path: "/to/login", files: login, table: `expect = [{ url = "/login" }]`, want: "pass 1 assertion"},
		{name: "a redirect to an error", path: "/to/status/500", want: "fail 500\n…(redirected to /status/500)…"},
		{name: "state in the query", page: pageWithScript(`history.replaceState(null, "", "/?page=1#top")`), want: healthy},
		{name: "a hash router's start", page: pageWithScript(`location.hash = "#/"`), want: healthy},
		{name: "a hash router's redirect", path: "/#/cart", page: pageWithScript(`location.hash = "#/login"`), want: "fail\nredirected to /#/login\n…"},
		{name: "JSON", path: "/a.json", files: files{"a.json": `{"a": 1}`}, want: healthy},
	})
}

func TestNoContentInANewTab(t *testing.T) {
	target := serve(t, nil, nil)
	result, _ := newTestBrowser(t, onLoopback(BrowserSettings{})).Outline(t.Context(), settingsOf(t, ""), "/status/204", target)
	wantReport(t, result, "fail 204\nthe answer is a download or has no content…")
}

func TestTruncatedPageFailsBeforeItsTimeout(t *testing.T) {
	target := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><h1>Shop</h1>")
		_ = http.NewResponseController(w).Flush()
		_ = web.Sleep(r.Context(), 200*time.Millisecond)
		panic(http.ErrAbortHandler)
	}))
	wantReport(t, shared.Run(t.Context(), settingsOf(t, ""), "/", target), "fail\nthe page did not load (ERR_INCOMPLETE_CHUNKED_ENCODING)")
}

func TestVisibility(t *testing.T) {
	runPageTests(t, []pageTest{
		{
			name: "collapsed text", page: `Hi<div style="max-height: 0; overflow: hidden"><p>Order placed</p></div>`,
			table: `expect = [{ text = "Order placed", absent = true }]`, want: "pass 1 assertion",
		},
		{
			name: "text that escapes its box", page: `Hi<div style="height: 0; overflow: hidden"><p style="position: fixed; top: 0">Saved</p></div>`,
			table: `expect = [{ text = "Saved" }]`, want: "pass 1 assertion",
		},
		{
			name: "a closed drawer", page: `Hi<nav style="position: fixed; top: 0; right: 0; translate: 100%"><a href="/">Menu</a></nav>`,
			table: `expect = [{ selector = "nav a", hidden = true }]`, want: "pass 1 assertion",
		},
		{
			name: "the end of a dialog that scrolls", page: `<div style="position: fixed; inset: 0; overflow: auto"><p style="margin-top: 200em">End</p></div>`,
			table: `expect = [{ selector = "p" }]`, want: "pass 1 assertion",
		},
	})
}

func TestExceptionsAndConsole(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "an exception", page: pageWithScript(`cart.total()`), want: "fail\nindex.html:2: uncaught ReferenceError: cart is not defined\n| cart.total()"},
		{name: "a syntax error", page: pageWithScript(`const a = ;`), want: "fail\nindex.html:2: uncaught SyntaxError: Unexpected token ';'…"},
		{name: "a rejection", page: pageWithScript(`Promise.reject(new Error("no stock"))`), want: "fail\nindex.html:2: uncaught Error: no stock…"},
		{name: "a rejection handled late", page: pageWithScript(`const p = Promise.reject(1); setTimeout(() => p.catch(() => {}), 100)`), want: healthy},
		{
			name: "a page in place of JSON", page: pageWithScript(`fetch("/").then((r) => r.json())`),
			want: "fail\nuncaught SyntaxError: Unexpected token '<'…\n| GET / answered with a page",
		},
		{
			name: "a hydration error", page: pageWithScript(`reportError(new Error("Hydration failed:\n\n- A branch\n\n  <p>\n+   client\n-   server"))`),
			want: "fail\n…Hydration failed:\n…| +   client\n| -   server",
		},
		{name: "a thrown object", page: pageWithScript(`throw { code: 7 }`), want: "fail\nindex.html:2: uncaught {code: 7}…"},
		{name: "an allowed exception", page: pageWithScript(`cart.total()`), table: `allow = ["exceptions"]`, want: healthy},
		{name: "a console error", page: pageWithScript(`console.error("%s of %d failed", "one", 2)`), want: "fail\nindex.html:2: console.error: one of 2 failed…"},
		{
			name: "a build error", page: pageWithScript(`console.error("./app/page.jsx:2:9\nExpression expected\n> 2 | let a = ;")`), files: files{"app/page.jsx": "\nlet a = ;"},
			want: "fail\napp/page.jsx:2: console.error: Expression expected\n| let a = ;",
		},
		{name: "an allowed console error", page: pageWithScript(`console.error("x")`), table: `allow = ["console"]`, want: healthy},
		{name: "an ignored message", page: pageWithScript(`console.error("analytics is off")`), table: `ignore = ["analytics"]`, want: healthy},
		{name: "logged and thrown", page: pageWithScript(`const e = new Error("twice"); console.error(e); throw e`), want: "fail\nindex.html:2: …Error: twice\n| const e = new Error(\"twice\"); console.error(e); throw e"},
		{name: "logged twice by Angular", page: pageWithScript(`console.error("ERROR", "no cart"); console.error("no cart")`), want: "fail\nindex.html:2: console.error: ERROR no cart\n| console.error(\"ERROR\", \"no cart\"); console.error(\"no cart\")"},
		{name: "warnings and hot reloading", page: pageWithScript(`console.warn("old"); console.error("[vite] connection lost")`), want: healthy},
		{
			name: "a React warning",
			page: pageWithScript(`console.error('Each child in a list should have a unique "key" prop.%s', " Check List.")`),
			want: healthy + "\nWARN React: Each child in a list should have a unique \"key\" prop. Check List.",
		},
		{
			name: "a third party's exception", page: `Hi<script src="$CDN/ads.js"></script>`, files: files{"ads.js": "track()"},
			want: healthy + "\nWARN third party: http://cdn.example:…/ads.js: uncaught ReferenceError: track is not defined",
		},
		{name: "in a worker", page: pageWithScript(`new Worker("/w.js")`), files: files{"w.js": "\nsum()"}, table: `steps = [{ wait = "1s" }]`, want: "fail\n…w.js:2: …sum is not defined…"},
		{name: "in a frame", page: `<iframe src="/f.html"></iframe>`, files: files{"f.html": pageWithScript("sum()")}, want: "fail\nf.html:2: uncaught ReferenceError: sum is not defined…"},
		{
			name: "a script that the policy refuses", page: pageWithScript("1"), header: http.Header{"Content-Security-Policy": {"script-src 'self'"}},
			want: "fail\n…Content Security Policy…",
		},
		{
			name: "a strict policy", page: "<h1>Shop</h1><button>Buy</button>",
			header: http.Header{"Content-Security-Policy": {"default-src 'none'; img-src 'self'; require-trusted-types-for 'script'"}},
			table:  `steps = [{ click = "button" }]` + "\n" + `expect = [{ selector = "h1" }, { js = "1 + 1 == 2" }]`, want: "pass 2 assertions, 1 step",
		},
		{
			name: "a policy that only reports", page: pageWithScript("1"), header: http.Header{"Content-Security-Policy-Report-Only": {"script-src 'self'"}},
			want: healthy + "…",
		},
		{name: "WebGL", page: pageWithScript(`document.createElement("canvas").getContext("webgl2").clear(0)`), want: healthy},
		{name: "a sandboxed frame", page: `<iframe sandbox="allow-same-origin" srcdoc="<p>Preview</p>"></iframe>`, want: healthy},
		{name: "a button that copies", page: `<button onclick="navigator.clipboard.writeText('a').then(() => { window.copied = true })">Copy</button>`,
			table: `steps = [{ click = "button" }]` + "\n" + `expect = [{ js = "window.copied" }]`, want: "pass 1 assertion, 1 step"},
		{name: "a debugger statement", page: pageWithScript(`debugger`), want: healthy},
	})
}

const pixel = `<svg xmlns="http://www.w3.org/2000/svg"><rect width="1" height="1"/></svg>`

func TestRequests(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "a missing script", page: `Hi<script src="/app.js"></script>`, want: "fail\nscript /app.js answered 404"},
		{name: "a missing stylesheet", page: `<link rel="stylesheet" href="/a.css">Hi`, want: "fail\nstylesheet /a.css …"},
		{name: "a failed fetch", page: pageWithScript(`fetch("/status/500", { method: "POST" })`), want: "fail\nPOST /status/500 answered 500…"},
		{name: "allowed", page: pageWithScript(`fetch("/status/401")`), table: `allow = ["requests"]`, want: healthy},
		{name: "ignored", page: pageWithScript(`fetch("/status/401")`), table: `ignore = ["/status/401"]`, want: healthy},
		{name: "a cancelled fetch", page: pageWithScript(`const c = new AbortController(); fetch("/after/1h/", c).catch(() => {}); c.abort()`), want: healthy},
		{name: "a missing image", page: `<img src="/logo.png" alt="Logo">`, want: "fail\nimage /logo.png answered 404"},
		{name: "a page in place of an image", page: `<img id="logo" src="/" alt="Logo">`, want: "fail\nimage / is broken: what was served is no image (img#logo)"},
		{name: "a page in place of a module", page: `Hi<script type="module" src="/a.html"></script>`, files: files{"a.html": "<p>"}, want: "fail\nscript /a.html is missing, or has the wrong type: text/html"},
		{name: "a page in place of a stylesheet", page: `<link rel="stylesheet" href="/page/a.css">Hi`, want: "fail\nstylesheet /page/a.css is missing, or has the wrong type: text/html"},
		{name: "a page in place of a script", page: `Hi<script src="/page/a.js"></script>`, want: "fail\n…script /page/a.js is missing, or has the wrong type: text/html…"},
		{name: "a script that is served as HTML", page: `Hi<script src="/script"></script>`, files: files{"script": "1"}, want: healthy},
		{name: "a socket that fails", page: pageWithScript(`new WebSocket("/status/500")`), want: "fail\nwebsocket /status/500 answered 500"},
		{name: "a socket that is refused", page: pageWithScript(`new WebSocket("/status/403")`), want: healthy + "\nWARN websocket /status/403 answered 403"},
		{name: "a lazy image far down", page: `<p style="height: 900em">Hi</p><img loading="lazy" src="/a.png">`, want: "fail\nimage /a.png answered 404"},
		{name: "valid images", page: `<img src="/a.svg"><img alt="later"><img src="">`, files: files{"a.svg": pixel}, want: healthy},
		{name: "a missing frame", page: `<iframe src="/map.html"></iframe>`, want: "fail\n… /map.html answered 404"},
		{name: "a missing service worker", page: pageWithScript(`navigator.serviceWorker.register("/sw.js")`), table: `steps = [{ wait = "1s" }]`, want: "fail\n…sw.js…"},
		{name: "a third party's 404", page: `Hi<script src="$CDN/ads.js"></script>`, want: healthy + "\nWARN third party: script http://cdn.example:…/ads.js …"},
		{name: "an unreachable third party", page: `Hi<script src="http://gone.example/a.js?id=7"></script>`, want: healthy + "\nWARN third party: script http://gone.example/a.js failed (ERR_NAME_NOT_RESOLVED)"},
		{name: "a third party's broken frame", page: `<iframe src="$CDN/ad.html"></iframe>`, files: files{"ad.html": pageWithScript("track()")}, want: healthy + "…"},
		{name: "a third party that hangs", page: `Hi<script async src="$CDN/after/1h/a.js"></script><img src="$CDN/after/1h/a.svg">`, want: healthy},
	})
}

func TestRequestsToOtherPortsOfThisMachine(t *testing.T) {
	const caught = ".catch(() => {})"
	runPageTests(t, []pageTest{
		{name: "a script", page: `Hi<script src="$ASSETS/status/500"></script>`, want: "fail\nscript http://localhost:…/status/500 …"},
		{name: "a stylesheet", page: `<link rel="stylesheet" href="$ASSETS/a.css">Hi`, want: "fail\nstylesheet http://localhost:…/a.css …"},
		{name: "a module that is refused", page: `Hi<script type="module" src="$DOWN/main.js"></script>`, want: "fail\nscript http://localhost:4/main.js failed (ERR_CONNECTION_REFUSED)"},
		{name: "an API that is down", page: pageWithScript(`fetch("$DOWN/api")` + caught), want: "fail\nGET http://localhost:4/api failed (ERR_CONNECTION_REFUSED)"},
		{name: "an error behind CORS", page: pageWithScript(`fetch("$ASSETS/status/500")` + caught), want: "fail\nGET http://localhost:…/status/500 …"},
		{name: "a preflight", page: pageWithScript(`fetch("$ASSETS/status/404", { method: "PUT" })` + caught), want: "fail\nPUT http://localhost:…/status/404 failed (CORS: Preflight…)"},
		{name: "valid assets", page: `<img src="$ASSETS/a.svg"><script src="$ASSETS/a.js"></script>`, files: files{"a.svg": pixel, "a.js": "1"}, want: healthy},
		{name: "live reloading", page: `Hi<script src="$DOWN/livereload.js"></script>`, want: healthy},
	})
}

func TestFloodOfOneFaultKeepsOthers(t *testing.T) {
	const sixty = "for (let i = 0; i < 60; i++) "
	runPageTests(t, []pageTest{
		{name: "console errors", page: pageWithScript(sixty + `console.error("row", i); setTimeout(() => total())`), want: "fail\nindex.html:2: uncaught ReferenceError: total is not defined…"},
		{
			name: "rejections that are handled late", want: "fail\nindex.html:2: uncaught Error: lost…",
			page: pageWithScript(`const all = []; ` + sixty + `all.push(Promise.reject(i)); Promise.reject(new Error("lost")); setTimeout(() => all.forEach((p) => p.catch(() => {})), 100)`),
		},
	})
	page := pageWithScript(sixty + `fetch("/missing/" + i); total()`)
	result := shared.Run(t.Context(), settingsOf(t, ""), "/", serve(t, files{"index.html": page}, nil))
	if got := report(checks.Result{Failures: result.Failures[:min(len(result.Failures), 3)]}); !strings.Contains(got, "total is not defined") {
		t.Errorf("the first failures are:%s", got)
	}
}

func TestRateLimitedPageIsRetried(t *testing.T) {
	for name, c := range map[string]struct{ retryAfter, body, table, want string }{
		"with a page":       {"0", `<img src="/sorry.png">`, "", healthy},
		"without a body":    {"0", "", "", healthy},
		"past the time-out": {"3600", "Wait", "", "fail 429\nrate limited: Retry-After asks for 1h0m0s…"},
		"declared":          {"0", "Wait", "status = [429]", healthy},
	} {
		var asked atomic.Int32
		mux := http.NewServeMux()
		mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
			if asked.Add(1) > 2 {
				_, _ = io.WriteString(w, "<h1>Shop</h1>")
				return
			}
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(w, c.body)
		})
		t.Run(name, func(t *testing.T) {
			wantReport(t, shared.Run(t.Context(), settingsOf(t, c.table), "/#top", listen(t, mux)), c.want)
		})
	}
}

func TestEmptyResponseWithoutContentTypeIsBlank(t *testing.T) {
	t.Parallel()
	target := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	wantReport(t, shared.Run(t.Context(), settingsOf(t, ""), "/", target), "fail\nthe page is blank: …")
}

func TestBlankPages(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "an empty mount", page: `<div id="root"></div><noscript>Enable scripts</noscript>`, want: "fail\nthe page is blank: div#root is empty"},
		{name: "a skip link alone", page: `<a href="#root" style="position: absolute; width: 1px; height: 1px; overflow: hidden">Skip</a><div id="root"></div>`,
			want: "fail\nthe page is blank: div#root is empty"},
		{name: "a hidden body", page: `<body style="display: none"><h1>Shop</h1>`, want: "fail\nthe page is blank: h1 is hidden (display: none on body)"},
		{name: "allowed", table: `allow = ["blank"]`, want: healthy},
		{name: "a canvas alone", page: `<canvas></canvas>`, want: healthy},
		{name: "a shadow root alone", page: `<div><template shadowrootmode="open">Shop</template></div>`, want: healthy},
		{name: "filled late", page: `<body><script>setTimeout(() => document.body.append("Shop"), 2500)</script>`, want: healthy},
		{name: "faded in late", page: `<style>@keyframes in { from { opacity: 0 } }</style><h1 style="animation: in .1s 3s backwards">Shop</h1>`, want: healthy},
	})
}

func TestOverflow(t *testing.T) {
	const phone = `viewport = ["390x844"]` + "\n" + `ignore = ["viewport-meta"]` + "\n"
	const wide = `<p>Prices</p><table id="prices" width="600"><tr><td>1</table>`
	runPageTests(t, []pageTest{
		{name: "a wide table", page: wide, table: phone, want: "fail\ncontent is 608px wide in a 390px viewport: table#prices reaches 608px"},
		{name: "on a wide screen", page: wide, want: healthy},
		{name: "allowed", page: wide, table: phone + `allow = ["overflow"]`, want: healthy},
		{name: "in a box that scrolls", page: `<div style="overflow-x: auto">` + wide + `</div>`, table: phone, want: healthy},
		{name: "right to left", page: `<html dir="rtl">` + wide, table: phone, want: "fail\n…table#prices reaches 608px"},
		{name: "a long line", page: `<p id="key" style="white-space: nowrap; font-size: 90px">one long line of text</p>`, table: phone, want: "fail\n…the text of p#key does not wrap"},
		{name: "a drawer off the screen", page: `Hi<nav style="position: fixed; left: 100%; width: 300px">Menu</nav>`, table: phone, want: healthy},
		{name: "sliding in", page: `<style>@keyframes in { from { translate: 100% } }</style><h1 style="animation: in 2s">Shop</h1>`, table: phone, want: healthy},
	})
}

func TestDialogsAreAnswered(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "on load", page: pageWithScript(`alert("Trial over"); window.sure = confirm("Sure?"); window.who = prompt("Name?", "Ann")`),
			table: `expect = [{ js = "sure && who == 'Ann'" }]`, want: "pass 1 assertion, 3 dialogs"},
		{name: "on leaving", page: `<a href="/next">Next</a><script>onbeforeunload = (e) => e.preventDefault()</script>`, files: files{"next": "Next"},
			table: `steps = [{ click = "a" }]` + "\n" + `expect = [{ url = "/next" }]`, want: "pass 1 assertion, 1 step, 1 dialog"},
		{name: "quoted with a miss", page: pageWithScript(`alert("Out of stock")`), table: `expect = [{ selector = "h1", count = 2 }]`, timesOut: true,
			want: "fail\nh1: found 1, want 2…\n| a dialog said \"Out of stock\""},
	})
}

// The fixtures hold only the elements that js/overlays.js reads from each overlay.
func TestOverlays(t *testing.T) {
	const vite = `<h1>Shop</h1><vite-error-overlay><template shadowrootmode="open">
<span class="message-body">Failed to resolve import "./tax"</span><pre class="file">src/Cart.jsx:2:17</pre>
<pre class="frame">1  |  import a from "a";
2  |  import tax from "./tax";</pre></template></vite-error-overlay>`
	const next = `<h1>Shop</h1><nextjs-portal><template shadowrootmode="open"><div data-nextjs-dialog>
<p id="nextjs__container_errors_desc">total is not defined</p>
<div data-nextjs-codeframe><p class="code-frame-header">app/page.jsx (3:10) @ Page</p><pre>> 3 |   return total;</pre></div></div></template></nextjs-portal>`
	receives := func(message string) string {
		return "<script>s = new WebSocket('/echo'); s.onopen = () => s.send('" + message + "'); s.onmessage = () => document.body.append('Told')</script>"
	}
	const awaitMessage = `steps = [{ wait = "text=Told" }]`
	const elsewhere = "pass 1 step\nWARN elsewhere in the app: src/Cart.jsx:2: error overlay: Failed to resolve…"
	runPageTests(t, []pageTest{
		{name: "Vite broadcasts another page's error", page: vite + receives(`{"type":"error","err":{}}`), table: awaitMessage, want: elsewhere},
		{name: "Astro broadcasts another page's error", page: vite + receives(`{"__isEnhancedAstroErrorPayload":true}`), table: awaitMessage, want: elsewhere},
		{
			name: "Sass", want: "fail\nerror overlay: [sass] Undefined variable.\n| root stylesheet",
			page: `<h1>Shop</h1><vite-error-overlay><template shadowrootmode="open"><pre class="message-body">[sass] Undefined variable.
  ╷
8 │ a { padding: $gap; }
  ╵
root stylesheet</pre></template></vite-error-overlay>`,
		},
		{
			name: "an edited module", page: pageWithScript(`console.error("/a.jsx?t=T, /b.vue?t=T&vue".replaceAll("T", Date.now()), "/c?t=5")`),
			want: "fail\nindex.html:2: console.error: /a.jsx, /b.vue?vue /c?t=5\n| console.error(\"/a.jsx?t=T, /b.vue?t=T&vue\".replaceAll(\"T\", Date.now()), \"/c?t=5\")",
		},
		{name: "Vite", page: vite, want: "fail\nsrc/Cart.jsx:2: error overlay: Failed to resolve import \"./tax\"\n| import tax from \"./tax\";"},
		{name: "allowed", page: vite, table: `allow = ["error-page"]`, want: healthy},
		{
			name: "a name without its folder", page: strings.NewReplacer("src/Cart.jsx", "Cart.jsx", "Failed to", "src/shop/Cart.jsx:2:17 Failed to").Replace(vite),
			want: "fail\nsrc/shop/Cart.jsx:2: error overlay: src/shop/Cart.jsx:2:17 Failed to resolve import \"./tax\"\n| import tax from \"./tax\";",
		},
		{
			name: "Astro", want: "fail\nsrc/pages/cart.astro:4: error overlay: Unexpected token",
			page: `<h1>Shop</h1><vite-error-overlay><template shadowrootmode="open"><p id="message-content">Unexpected token</p>
<div id="code"><header><h2 title="src/pages/cart.astro:4:23">pages/cart.astro:4:23</h2></header></div></template></vite-error-overlay>`,
		},
		{name: "Next.js", page: next, want: "fail\napp/page.jsx:3: error overlay: total is not defined\n| return total;"},
		{name: "Next.js locates an exception", page: next + "<script>total</script>", want: "fail\napp/page.jsx:3: uncaught ReferenceError: total is not defined\n| return total;"},
		{name: "Next.js when healthy", page: `<h1>Shop</h1><nextjs-portal><template shadowrootmode="open"><button>N</button></template></nextjs-portal>`, want: healthy},
		{
			name: "webpack", page: `<iframe id="webpack-dev-server-client-overlay" srcdoc="<pre>ERROR in ./src/a.js 3:10-14&#10;Module not found</pre>"></iframe>`,
			want: "fail\nsrc/a.js:3: error overlay: Module not found",
		},
	})
}

func TestEachRuleScriptHasARow(t *testing.T) {
	paths, _ := filepath.Glob("../../internal/browser/tab/js/rules/*.js")
	var scripts []string
	for _, path := range paths {
		scripts = append(scripts, strings.TrimSuffix(filepath.Base(path), ".js"))
	}
	slices.Sort(scripts)
	if rows := slices.Sorted(slices.Values(ruleNames(true))); !slices.Equal(rows, scripts) {
		t.Errorf("the rows with a script are %v, but js/rules has %v", rows, scripts)
	}
}
