package dom

import "testing"

func TestDrag(t *testing.T) {
	const card = `<p id="card" draggable="true" ondragstart="event.dataTransfer.setData('text/x-card', 'Tea')">Tea</p>`
	const zone = `<p id="done" ondragover="return false" ondrop="document.title = event.dataTransfer.getData('text/x-card')">Done</p>`
	// As libraries do, this waits for a long press, and shows a copy under the pointer.
	const pointer = `<p id="card" style="user-select: none">Tea</p><p id="done" hidden style="margin: 90px">Done</p><b id="copy" style="position: fixed; padding: 2em; translate: -50% -50%"></b><script>
let isHeld, timer;
card.onpointerdown = () => { timer = setTimeout(() => { isHeld = true; done.hidden = false }, 250) };
onpointermove = (e) => { clearTimeout(timer); if (isHeld && e.buttons == 1) Object.assign(copy.style, { left: e.x + "px", top: e.y + "px" }) };
onpointerup = () => { const { x, y } = copy.getBoundingClientRect(); if (document.elementsFromPoint(x + 32, y + 32).includes(done)) document.title = "Tea" }</script>`
	drag, dropped := stepsTOML(`drag = "#card", to = "#done"`), expectTOML(`title = "Tea"`)
	const one = "pass 1 assertion, 1 step"
	runPageTests(t, []pageTest{
		{name: "HTML drag and drop", page: card + zone, table: drag + dropped, want: one},
		{name: "far down", page: card + `<p style="height: 200em"></p>` + zone, table: drag + dropped, want: one},
		{name: "twice, then a click", page: card + zone + `<button onclick="document.title += '!'">Go</button>`, want: "pass 1 assertion, 3 steps",
			table: stepsTOML(`drag = "#card", to = "#done"`, `drag = "#card", to = "#done"`, `click = "button"`) + expectTOML(`title = "Tea!"`)},
		{name: "pointer events", page: pointer, table: drag + dropped, want: one},
		{name: "a list that reorders on the way", page: card + `<p id="done" ondragenter="this.after(card)">Done</p>`, table: drag + expectTOML(`selector = "#done + #card"`), want: one},
		{
			name: "in a frame", page: `<h1>Board</h1><iframe src="$CDN/board.html"></iframe>`, files: files{"board.html": card + zone + `<script>ondragend = () => done.append(document.title)</script>`},
			table: stepsTOML(`drag = "iframe >> #card", to = "iframe >> #done"`) + expectTOML(`selector = "iframe >> #done", text = "Tea"`), want: one, browser: isolating,
		},
		{name: "no drop zone", page: card + `<p id="done">Done</p>`, table: drag, want: "fail\nstep 1 (drag): #done takes no drop: no dragover listener of p#done calls preventDefault()"},
		{
			name: "nothing to drag", page: `<p id="card">Tea</p>` + zone, table: drag + dropped, timesOut: true,
			want: "fail\ntitle is …\n| step 1 (drag): no element changed while #card was dragged; …",
		},
		{name: "no target", page: card + `<p id="dones">Done</p>`, table: drag, timesOut: true, want: "fail\nstep 1 (drag): #done matches nothing; nearest: p#dones"},
	})
}

func TestDialogs(t *testing.T) {
	const page = `<button onclick="document.title += [confirm('Sure?'), prompt('Name?', 'Ann')] + ';'">Go</button><a>Stay</a>`
	runPageTests(t, []pageTest{
		{
			name: "in order, then the default", page: page, want: "pass 1 assertion, 4 steps, 4 dialogs",
			table: stepsTOML(`dialog = "dismiss"`, `dialog = "accept", with = "Bo"`, `click = "button"`, `click = "button"`) + expectTOML(`title = "false,Bo;true,Ann;"`),
		},
		{
			name: "before leaving", page: page + `<script>onbeforeunload = (e) => e.preventDefault()</script>`, want: "pass 1 assertion, 3 steps, 1 dialog",
			table: stepsTOML(`click = "a"`, `dialog = "dismiss"`, `goto = "/page/b"`) + expectTOML(`url = "/"`),
		},
		{name: "that never comes", page: page, table: stepsTOML(`dialog = "dismiss"`, `click = "a"`), want: "fail\nstep 1 (dialog): no dialog came; it answers only alert(), …"},
		{name: "that came earlier", page: page, table: stepsTOML(`click = "button"`, `dialog = "dismiss"`), want: "fail\nstep 2 (dialog): no dialog came; one came earlier, …"},
	})
}

func TestExpectStep(t *testing.T) {
	const toast = `<script>function toast(text) { const p = document.createElement("p"); p.append(text); document.body.append(p); setTimeout(() => p.remove(), 60) }</script>`
	button := func(script string) string { return `<button onclick="` + script + `">Save</button>` + toast }
	const click, saved = `click = "button"`, `expect = [{ text = "Saved" }]`
	runPageTests(t, []pageTest{
		{name: "a short toast", page: button(`toast('Saved')`), table: stepsTOML(click, saved) + expectTOML(`text = "Saved", absent = true`), want: "pass 1 assertion, 2 steps"},
		{
			name: "two in a row, and one that waits for quiet", page: button(`toast('Busy'); fetch('/after/300ms/index.html').then(() => toast('Saved'))`), want: "pass 4 steps",
			table: stepsTOML(click, `expect = [{ text = "Busy" }]`, `expect = [{ text = "Busy", absent = true }]`, saved),
		},
		{name: "on load", page: "Hi" + toast + `<script>onload = () => toast("Saved")</script>`, table: stepsTOML(saved, `goto = "/?again"`, saved), want: "pass 3 steps"},
		{name: "after a form", page: `<form action="/b"><button>Go</button></form>`, files: files{"b": "B" + toast + `<script>onload = () => toast("Saved")</script>`},
			table: stepsTOML(click, `expect = [{ text = "Saved" }, { url = "/b" }]`), want: "pass 2 steps"},
		{name: "after a tab has closed", page: button(`window.open('/b')`), files: files{"b": `<a onclick="opener.toast('Saved'); window.close()">Allow</a>`},
			table: stepsTOML(click, `click = "a"`, saved), want: "pass 3 steps"},
		{name: "during a wait", page: button(`setTimeout(() => toast('Saved'), 1100)`), table: stepsTOML(click, `wait = "1500ms"`, saved), want: "pass 3 steps"},
		{
			name: "a toast of an earlier action", page: button(`toast('Saved')`) + `<a>Other</a>`, table: stepsTOML(click, saved, `click = "a"`, saved), timesOut: true,
			want: "fail\nstep 4 (expect): the page lacks the text \"Saved\"; nearest: \"Save\"",
		},
		{
			name: "a late error", page: button(`setTimeout(() => document.body.append('Failed'), 300)`), table: stepsTOML(click, `expect = [{ text = "Failed", absent = true }]`), timesOut: true,
			want: "fail\nstep 2 (expect): body shows …, want \"Failed\" absent",
		},
		{
			name: "what only the old page had", page: `Saved<form action="/after/200ms/b"><button>Go</button></form>`, files: files{"b": "Lost"}, table: stepsTOML(click, saved), timesOut: true,
			want: "fail\nstep 2 (expect): the page lacks the text \"Saved\"…",
		},
		{
			name: "an error page", page: `<a href="/status/500">Go</a>`, table: stepsTOML(`click = "a"`, `expect = [{ selector = "h1" }]`),
			want: "fail 500\n…(GET /status/500, after step 1 (click))…",
		},
	})
}
