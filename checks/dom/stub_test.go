package dom

import "testing"

func TestStubs(t *testing.T) {
	fetching := func(args string) string {
		return pageWithScript(`fetch(` + args + `).then(async (r) => { document.title = [r.status, r.headers.get("Content-Type"), await r.text()] })`)
	}
	const rates = `stubs = [{ url = "/api/rates", status = 500, body = '{"error": "down"}' }]` + "\n"
	down := expectTOML(`title = '500,application/json,{"error": "down"}'`)
	const one = "pass 1 assertion"
	runPageTests(t, []pageTest{
		{name: "an error", page: fetching(`"/api/rates?to=EUR"`), table: rates + down, want: one},
		{name: "on the app's other port", page: fetching(`"$ASSETS/api/rates", { method: "PUT", credentials: "include", headers: { "X-Key": "1" } }`), table: rates + down, want: one},
		{
			name: "of a host that does not exist", page: fetching(`"https://rates.example/v1/eur", { method: "DELETE" }`), want: one,
			table: `stubs = [{ url = "https://rates.example/v1/*", method = "delete", status = 299, body = "gone" }]` + "\n" + expectTOML(`title = "299,text/plain; charset=utf-8,gone"`),
		},
		{name: "without a body", page: fetching(`"/a"`), table: `stubs = [{ url = "/a", status = 204 }]` + "\n" + expectTOML(`title = "204"`), want: one},
		{name: "a script", page: `Hi<script type="module" src="/sdk"></script>`, table: `stubs = [{ url = "/sdk", body = "document.title = 1" }]` + "\n" + expectTOML(`title = "1"`), want: one},
		{name: "a missing image", page: `Hi<img src="/a.png" alt="Tea">`, table: `stubs = [{ url = "/a.png", status = 404 }]`, want: healthy},
		{name: "the page itself", table: `stubs = [{ url = "/", status = 503, body = "Back soon" }]` + "\n" + expectTOML(`text = "Back soon"`), want: one},
		{
			name: "in a frame", page: `<iframe src="$ASSETS/f.html"></iframe>`, files: files{"f.html": fetching(`"/api/rates"`)}, table: rates, want: healthy, browser: isolating,
		},
		{name: "in a new tab", page: `<a href="/f.html" target="_blank">Go</a>`, files: files{"f.html": fetching(`"/api/rates"`)}, table: rates + stepsTOML(`click = "a"`) + down, want: one + ", 1 step"},
		{
			name: "in a worker", page: pageWithScript(`new Worker("/w.js").onmessage = (e) => { document.title = e.data }`),
			files: files{"w.js": `fetch("/api/rates").then((r) => postMessage(r.status))`}, table: rates + expectTOML(`title = "500"`), want: one,
		},
		{
			name: "behind a service worker", files: files{"sw.js": `onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request))`},
			page:  pageWithScript(`navigator.serviceWorker.register("/sw.js"); navigator.serviceWorker.oncontrollerchange = async () => { document.title = (await fetch("/api/rates")).status }`),
			table: rates + expectTOML(`title = "500"`), want: one,
		},
		{name: "another request still fails", page: fetching(`"/api/rates"`) + `<script>fetch("/status/500")</script>`, table: rates, want: "fail\nGET /status/500 answered 500…"},
		{name: "another path", page: fetching(`"/page/rates"`), table: rates, want: "fail\nno request matched the stub /api/rates; nearest: GET /page/rates"},
		{name: "another method", page: fetching(`"/page/a"`), table: `stubs = [{ url = "/page/a", method = "POST" }]`, want: "fail\nno request matched the stub POST /page/a; nearest: GET /page/a"},
		{name: "a third party's path", page: fetching(`"$CDN/page/a", { mode: "no-cors" }`), table: `stubs = [{ url = "/page/a" }]`, want: "fail\nno request matched the stub /page/a; nearest: GET http://cdn.example:…/page/a"},
		{name: "behind another", page: fetching(`"/a"`), table: `stubs = [{ url = "/*" , method = "GET", body = "<p>Hi<script>fetch('/a')</script>" }, { url = "/a" }]`, want: "fail\nno request matched the stub /a; an earlier stub answers it…"},
		{name: "beside a failed assertion", page: "Hi", table: rates + down, timesOut: true, want: "fail\ntitle is …\n| no request matched the stub /api/rates; the page fetched no data"},
	})
}
