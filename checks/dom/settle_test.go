package dom

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"golang.org/x/net/websocket"
)

func TestLateFaultsAreSeen(t *testing.T) {
	const late = "fail\n…: uncaught ReferenceError: late is not defined…"
	runPageTests(t, []pageTest{
		{name: "a timer", page: pageWithScript(`setTimeout(() => late(), 800)`), want: late},
		{name: "a long timer", page: pageWithScript(`setTimeout(() => late(), 2000)`), want: late},
		{name: "a chain of timers", page: pageWithScript(`setTimeout(() => setTimeout(() => late(), 300), 300)`), want: late},
		{name: "an interval", page: pageWithScript(`let n = 0; setInterval(() => ++n == 3 && late(), 200)`), want: late},
		{name: "a slow answer", page: pageWithScript(`fetch("/after/1s/").then(() => late())`), want: late},
		{
			name: "a series of queries to one address", want: late,
			page: pageWithScript(`(async () => { for (const body of "abcde") await fetch("/after/400ms/", { method: "POST", body }); late() })()`),
		},
		{name: "a slow module", page: pageWithScript(`import("/after/1s/a.js")`), files: files{"a.js": "late()"}, want: late},
		{name: "animation frames", page: pageWithScript(`let n = 0; (function next() { ++n < 20 ? requestAnimationFrame(next) : late() })()`), want: late},
		{name: "an idle callback", page: pageWithScript(`setTimeout(() => requestIdleCallback(() => late()), 300)`), want: late},
		{name: "a frame's timer", page: `<iframe src="/f.html"></iframe>`, files: files{"f.html": pageWithScript(`setTimeout(() => late(), 800)`)}, want: late},
		{name: "a step's timer", page: `<button onclick="setTimeout(() => late(), 500)">Buy</button>`, table: `steps = [{ click = "button" }]`, want: late},
		{
			name: "what should stay absent", page: pageWithScript(`setTimeout(() => { document.body.append("Sold out"); late() }, 1900)`),
			table: `expect = [{ text = "Sold out", absent = true }]`, want: late + "want \"Sold out\" absent",
		},
	})
}

func TestAlwaysBusyPagesSettle(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "polling by interval", page: pageWithScript(`setInterval(() => fetch("/?t=" + Date.now()), 50)`), want: healthy},
		{name: "polling in a loop", page: pageWithScript(`(async () => { for (;;) await fetch("/after/20ms/") })()`), want: healthy},
		{name: "polling ever new paths", page: pageWithScript(`(async () => { for (let n = 20; ; n++) await fetch("/after/" + n + "ms/") })()`), want: healthy},
		{name: "a clock", page: pageWithScript(`(function tick() { document.title = Date.now(); setTimeout(tick, 100) })()`), want: healthy},
		{name: "a game loop", page: pageWithScript(`(function draw() { requestAnimationFrame(draw) })()`), want: healthy},
		{name: "a spinner", page: `<style>@keyframes turn { to { rotate: 1turn } }</style><b style="display: inline-block; animation: turn 1s infinite">o</b>`, want: healthy},
	})
}

func TestEarlyClicksAreNotLost(t *testing.T) {
	const buy = `steps = [{ click = "button" }]` + "\n" + `expect = [{ title = "Bought" }]`
	const wire = `document.querySelector("button").onclick = () => { document.title = "Bought" }`
	runPageTests(t, []pageTest{
		{name: "wired by a timer", page: "<button>Buy</button>" + pageWithScript(`setTimeout(() => { `+wire+` }, 600)`), table: buy, want: "pass 1 assertion, 1 step"},
		{name: "wired by a lazy module", page: "<button>Buy</button>" + pageWithScript(`import("/after/600ms/a.js")`), files: files{"a.js": wire}, table: buy, want: "pass 1 assertion, 1 step"},
		{name: "wired when idle", page: "<button>Buy</button>" + pageWithScript(`setTimeout(() => requestIdleCallback(() => { `+wire+` }), 300)`), table: buy, want: "pass 1 assertion, 1 step"},
	})
}

// The browser's flags must not break anything that depends on rendering frames.
func TestPagesAreRendered(t *testing.T) {
	const page = `<style>@keyframes in { from { opacity: 0 } } h1 { animation: in .1s } #far { margin-top: 300em; transition: opacity .1s }</style>
<h1>Shop</h1><canvas></canvas><p id="far">End</p><script>
const seen = {}, see = (name) => () => { seen[name] = true };
onanimationend = see("animation");
ontransitionend = see("transition");
new ResizeObserver(see("resize")).observe(far);
new IntersectionObserver(([entry]) => { if (entry.isIntersecting) far.style.opacity = .5 }).observe(far);
onload = () => document.startViewTransition(() => {}).finished.then(() => far.scrollIntoView({ behavior: "smooth" }));
const image = new Image();
image.src = document.querySelector("canvas").toDataURL();
image.decode().then(see("decode"));
document.querySelector("canvas").toBlob(see("blob"));
</script>`
	runPageTests(t, []pageTest{{
		name: "observers and effects", page: page, want: "pass 5 assertions",
		table: expectTOML(`js = "seen.animation"`, `js = "seen.transition"`, `js = "seen.resize"`, `js = "seen.decode"`, `js = "seen.blob"`),
	}})
}

func TestAssertionsPollAcrossAReload(t *testing.T) {
	// The timer is too long to be awaited, so it fires while the assertions poll.
	page := pageWithScript(`if (sessionStorage.again) document.title = "Ready"; else setTimeout(() => { sessionStorage.again = 1; location.reload() }, 2500)`)
	runPageTests(t, []pageTest{
		{name: "in the page", page: page, table: `expect = [{ title = "Ready" }]`, want: "pass 1 assertion"},
		{name: "in a promise", page: page, table: `expect = [{ js = "document.title || new Promise(() => {})" }]`, want: "pass 1 assertion"},
	})
}

func TestColdViteIsNoFailure(t *testing.T) {
	for name, onError := range map[string]string{"it reloads the page": "setTimeout(() => location.reload(), 300)", "it does not": ""} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Int32
			mux := http.NewServeMux()
			mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `<!doctype html><div id="root"></div><script type="module" src="/node_modules/.vite/deps/react.js" onerror="%s"></script>`, onError)
			})
			mux.HandleFunc("/node_modules/", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				if asked.Add(1) == 1 {
					w.WriteHeader(http.StatusGatewayTimeout)
				}
				fmt.Fprint(w, `root.append("Shop")`)
			})
			wantReport(t, shared.Run(t.Context(), settingsOf(t, `expect = [{ text = "Shop" }]`), "/", listen(t, mux)), "pass 1 assertion")
		})
	}
}

func TestStepsAreRetriedAfterADevServerReload(t *testing.T) {
	var clicks atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<p>Cart<button onclick="new WebSocket('/hot').onmessage = (e) => e.data == 'Added' ? this.append(e.data) : location.reload()">Add</button>`)
	})
	mux.Handle("/hot", websocket.Handler(func(socket *websocket.Conn) {
		if clicks.Add(1) == 1 {
			fmt.Fprint(socket, `{"type":"full-reload","path":"*"}`)
		} else {
			fmt.Fprint(socket, "Added")
		}
	}))
	// The syntax error ends the first attempt at once.
	table := stepsTOML(`click = "button"`, `wait = "500ms"`) + expectTOML(`js = "document.body.innerText.includes('Added') || eval('[[')"`)
	wantReport(t, shared.Run(t.Context(), settingsOf(t, table), "/", listen(t, mux)), "pass 1 assertion, 2 steps")
}

func TestPagesThatNeverLoad(t *testing.T) {
	runPageTests(t, []pageTest{
		{name: "no answer", path: "/after/1h/", timesOut: true, want: "fail\ntimed out after …: no answer to GET /after/1h/"},
		{name: "a script that never comes", page: `Hi<script src="/after/1h/a.js"></script>`, timesOut: true, want: "fail\ntimed out after …, still waiting for script /after/1h/a.js"},
		{name: "reloading for ever", page: pageWithScript(`setTimeout(() => location.reload(), 20)`), want: "fail\nthe page reloads or redirects itself in a loop"},
		{name: "scripts that redirect in a loop", page: pageWithScript(`location.replace("/b")`), files: files{"b": pageWithScript(`location.replace("/")`)}, want: "fail\nthe page reloads or redirects itself in a loop"},
	})
}
