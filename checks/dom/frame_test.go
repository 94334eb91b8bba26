package dom

import "testing"

func TestFrames(t *testing.T) {
	const card = `<p style="height: 60em"></p><label>Card <input id="card"></label><input type="checkbox" id="keep"><input type="file" hidden id="f" onchange="out.append(files[0].name)">
<button id="pick" onclick="f.click()">Pick</button><button id="pay" onclick="setTimeout(() => out.append('Paid ' + card.value), 300)">Pay</button><p id="out"></p>`
	inner := files{
		"card.html": card, "a.txt": "a",
		"outer.html":  `<p style="height: 30em"></p><iframe src="$ASSETS/card.html" style="padding: 20px; border: 9px solid; height: 400px; width: 600px"></iframe>`,
		"broken.html": `<button onclick="setTimeout(() => total(), 300)">Pay</button>`,
	}
	frame := func(attributes string) string {
		return `<h1 style="height: 30em">Shop</h1><iframe id="pay" width="700" ` + attributes + `></iframe>`
	}
	pay := func(path string) string {
		return stepsTOML(`fill = "`+path+` >> label=Card", with = "42"`, `type = "`+path+` >> #card", with = "43"`, `check = "`+path+` >> #keep"`, `click = "`+path+` >> #pay"`,
			`upload = "`+path+` >> #pick", with = "a.txt"`) + expectTOML(`selector = "`+path+` >> #out", text = "Paid 4243a.txt"`, `selector = "`+path+` >> .error", absent = true`)
	}
	const paid = "pass 2 assertions, 5 steps"
	crossSite := frame(`src="$CDN/card.html"`)
	tests := []pageTest{
		{name: "of the same origin", page: frame(`src="/card.html"`), table: pay("#pay"), want: paid},
		{name: "nested and scaled", page: frame(`src="$CDN/outer.html" height="900" style="scale: .7"`), table: pay("#pay >> iframe"), want: paid},
		{name: "sandboxed", page: frame(`src="/card.html" sandbox="allow-scripts"`), table: pay("#pay"), want: paid},
		{name: "of another site, the second of two", page: `<iframe srcdoc="Ad"></iframe>` + crossSite, table: pay("iframe"), want: paid},
		{
			name: "without scripts", page: frame(`src="/card.html" sandbox`), want: "pass 1 assertion, 1 step",
			table: stepsTOML(`check = "#pay >> #keep"`) + expectTOML(`selector = "#pay >> #keep", checked = true`),
		},
		{
			name: "written by its parent", page: frame("") + `<script>pay.contentDocument.body.contentEditable = true</script>`, want: "pass 1 assertion, 1 step",
			table: stepsTOML(`fill = "#pay >> body", with = "Hi"`) + expectTOML(`selector = "#pay >> body", text = "Hi"`),
		},
		{
			name: "that comes late", page: frame("") + `<script>setTimeout(() => { pay.src = "$CDN/card.html" }, 2200)</script>`,
			table: expectTOML(`selector = "#pay >> #card"`), want: "pass 1 assertion",
		},
		{
			name: "that throws", page: frame(`src="$ASSETS/broken.html"`), table: stepsTOML(`click = "#pay >> button"`),
			want: "fail\nbroken.html:1: uncaught ReferenceError: total is not defined…",
		},
		{
			name: "that lacks the element", page: crossSite, table: stepsTOML(`click = "#pay >> #cart"`), timesOut: true,
			want: "fail\nstep 1 (click): in #pay: #cart matches nothing; nearest: input#card",
		},
		{
			name: "that the selector does not enter", page: crossSite, table: expectTOML(`selector = "label=Card"`), timesOut: true,
			want: "fail\nlabel=Card matches nothing; nothing has a label; if it is inside a frame, write iframe#pay >> label=Card",
		},
		{
			name: "that did not load", page: frame(`src="http://gone.example/"`), table: expectTOML(`selector = "#pay >> #card"`), timesOut: true,
			want: "fail\nin #pay: #card matches nothing; the page did not load\nWARN third party: …",
		},
		{
			name: "that is missing", page: crossSite, table: expectTOML(`selector = "iframe#pays >> #card"`), timesOut: true,
			want: "fail\niframe#pays >> #card matches nothing; iframe#pays is missing; nearest: iframe#pay",
		},
		{
			name: "that is covered", page: crossSite + `<div id="veil" style="position: fixed; inset: 0"></div>`, table: stepsTOML(`click = "#pay >> #pay"`), timesOut: true,
			want: "fail\nstep 1 (click): #pay is covered by div#veil…",
		},
		{
			name: "that is hidden", page: frame(`src="$CDN/card.html" style="visibility: hidden"`), timesOut: true,
			table: expectTOML(`selector = "#pay >> #card", hidden = true`, `selector = "#pay >> #card", count = 1`, `selector = "#pay >> #card"`),
			want:  "fail\n#pay is hidden (visibility: hidden)",
		},
	}
	for i := range tests {
		tests[i].files, tests[i].browser = inner, isolating
	}
	inProcess := tests[1]
	inProcess.name, inProcess.browser = "nested in one process", shared
	runPageTests(t, append(tests, inProcess))
}

func TestNewTabs(t *testing.T) {
	pages := files{
		"b":        `<title>B</title><button onclick="opener.document.title = 'Signed in'; window.close()">Allow</button><a href="/c" target="_blank">On</a>`,
		"bye":      `<script>opener.document.title = "Bye"; close()</script>`,
		"c":        "<title>C</title>There",
		"bad.html": pageWithScript("sum()"),
		"a.pdf":    "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj trailer<</Root 1 0 R>>",
		"a.zip":    "PK",
	}
	link := func(href string) string { return `<title>Home</title><a href="` + href + `" target="_blank">Go</a>` }
	opener := func(script string) string { return `<title>Home</title><a onclick="` + script + `">Go</a>` }
	click := stepsTOML(`click = "a"`)
	const one = "pass 1 assertion, 1 step"
	tests := []pageTest{
		{name: "from a link", page: link("/c"), table: "viewport = ['700x500']\n" + click + expectTOML(`url = "/c"`, `text = "There"`, `js = "innerWidth == 700"`), want: "pass 3 assertions, 1 step"},
		{name: "of another site", page: link("$CDN/after/300ms/c"), table: click + expectTOML(`title = "C"`), want: one, browser: isolating},
		{name: "that closes", page: opener(`window.open('/b', '', 'width=400')`), table: stepsTOML(`click = "a"`, `click = "button"`) + expectTOML(`title = "Signed in"`, `url = "/"`), want: "pass 2 assertions, 2 steps"},
		{name: "from another new tab", page: link("/b"), table: stepsTOML(`click = "a"`, `click = "a"`, `expect = [{ title = "C" }]`, `js = "close()"`) + expectTOML(`url = "/b"`), want: "pass 1 assertion, 4 steps"},
		{name: "written by its opener", page: opener(`window.open().document.body.append('Invoice')`), table: click + expectTOML(`text = "Invoice"`), want: one},
		{name: "sent on by its opener", page: opener(`const w = window.open(); setTimeout(() => { w.location = '/bad.html' }, 400)`), table: click, want: "fail\nbad.html:2: uncaught ReferenceError…"},
		{name: "for a download", page: link("/a.zip"), table: stepsTOML(`download = "a", with = "PK"`) + expectTOML(`title = "Home"`), want: one},
		{name: "opened blank for a download", page: opener(`const w = window.open(); setTimeout(() => { w.location = '/a.zip' }, 200)`), table: stepsTOML(`download = "a"`) + expectTOML(`title = "Home"`), want: one},
		{
			name: "written with a link to a download", page: opener(`window.open().document.write('<a href=/a.zip download>Invoice</a>')`),
			table: stepsTOML(`click = "a"`, `download = "a"`) + expectTOML(`text = "Invoice"`), want: "pass 1 assertion, 2 steps",
		},
		{name: "for a PDF", page: link("/a.pdf"), table: click, want: "pass 1 step"},
		{name: "for a mail", page: link("mailto:a@b.example"), table: click + expectTOML(`title = "Home"`), want: one},
		{name: "that closes at once", page: opener(`window.open('/bye')`), table: click + expectTOML(`title = "Bye"`), want: one},
		{name: "without content", page: link("/status/204"), table: click + expectTOML(`title = "Home"`), want: one},
		{name: "opened unasked", page: pageWithScript(`open("/bad.html")`), table: expectTOML(`text = "Shop"`), want: "pass 1 assertion"},
		{name: "that throws", page: link("/bad.html"), table: click, want: "fail\nbad.html:2: uncaught ReferenceError: sum is not defined\n| sum()…"},
		{name: "that is an error page", page: link("/status/500"), table: click, want: "fail 500\n…(GET /status/500, after step 1 (click))…"},
		{name: "that does not load", page: link("$DOWN/"), table: click, want: "fail\nthe page did not load (ERR_CONNECTION_REFUSED) (GET http://localhost:4/, after step 1 (click))…"},
		{
			name: "that the check did not expect", page: link("/c"), table: click + expectTOML(`text = "Go"`), timesOut: true,
			want: "fail\nthe page lacks the text \"Go\"…\n| this is the new tab, at /c; { js = \"close()\" } returns from it",
		},
	}
	for i := range tests {
		tests[i].files = pages
	}
	runPageTests(t, tests)
}
