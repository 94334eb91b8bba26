package dom

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	phoneMeta = `<meta name="viewport" content="width=device-width, initial-scale=1">`
	onPhone   = `viewport = ["390x844"]` + "\n"
)

func grayPNG(width, height int) string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	return data.String()
}

func TestVisualFaults(t *testing.T) {
	const head = phoneMeta + `<style>* { box-sizing: border-box } main { padding: 20px }
body { margin: 0; font: 15px/1.5 sans-serif; color: #1b2230; background: #f4f6fa }
.card { padding: 18px; background: #fff; border: 1px solid #d5dae4; border-radius: 10px }
button { padding: 9px 16px; font: inherit; color: #fff; background: #2257d6; border: 0 }</style>`
	assets := files{
		"/photo.png": grayPNG(900, 600), "/square.png": grayPNG(200, 200), "/icon.png": grayPNG(24, 24), "/page.html": "<p>App",
		"/site.css": ".top, .brand, .card, .muted { color: red }", "/site.json": ".card { color: red }", "/print.css": ".a { color: #000 }", "/raw.css": "@tailwind utilities;",
	}
	archive, err := txtar.ParseFile("testdata/visual.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var tests []pageTest
	kinds := map[string]bool{}
	for _, file := range archive.Files {
		flags := strings.Fields(file.Name)
		kind, name, _ := strings.Cut(flags[0], "/")
		test := pageTest{name: flags[0], files: assets, want: healthy + "\nWARN visual " + kind + ": …"}
		test.page = strings.ReplaceAll(string(file.Data), "ROWS", strings.Repeat(`<p style="margin: 12px 0">An entry of the list</p>`, 40))
		if !slices.Contains(flags, "bare") && !strings.Contains(test.page, "<body") {
			test.page = "<main><p>Acme</p>" + test.page + "</main>"
		}
		if !slices.Contains(flags, "bare") {
			test.page = head + test.page
		}
		if slices.Contains(flags, "phone") {
			test.table = onPhone
		}
		if strings.HasPrefix(name, "ok-") {
			test.want = healthy
		}
		tests, kinds[kind] = append(tests, test), true
	}
	if len(kinds) != 17 {
		t.Errorf("the pages have %d kinds, want 17", len(kinds))
	}
	runPageTests(t, tests)
}

func TestVisualFaultsNameTheirCause(t *testing.T) {
	const warns = healthy + "\nWARN visual "
	const save = `<link rel="stylesheet" href="/app.css?v=2"><form id="profile"><button class="primary">Save</button></form>`
	cause := func(name, css, want string) pageTest {
		return pageTest{name: name, page: save, files: files{"app.css": css}, want: warns + `contrast: form#profile button.primary "Save" is #ffffff on #ffffff, contrast 1.00; CSS: ` + want}
	}
	runPageTests(t, []pageTest{
		cause("a missing variable", `.primary { color: white; background: var(--brand) }`, ".primary { background: var(--brand) } in app.css, where --brand is not defined"),
		cause("an inherited color", `body { color: white; background: black } button { color: inherit; background: white }`, "body { color: white } in app.css and button { background: white } in app.css"),
		cause("specificity", `a, #profile button { color: white } .primary { color: red; background: none }`, "#profile button { color: white } in app.css"),
		cause("importance", `button { color: white !important } #profile .primary { color: red; background: none }`, "button { color: white } in app.css"),
		cause("layers", `button { color: white } @layer base { #profile .primary { color: red; background: none } }`, "button { color: white } in app.css"),
		cause("nesting and media", `form { .primary { @media screen { color: white } } } @media print { form .primary { color: red } } * { background: none }`, "form .primary { color: white } in app.css"),
		{
			name: "a backdrop", page: `<button id="new">New</button><div id="veil" style="position: fixed; inset: 0; z-index: 9"></div>`,
			want: warns + `covered: button#new "New" lies under div#veil (1280x800px, invisible), which takes its clicks; CSS: style="position: fixed; z-index: 9" on div#veil`,
		},
		{
			name: "a picture", page: `<img id="ann" src="/ann.png" alt="Ann" style="width: 300px; height: 100px">`, files: files{"/ann.png": grayPNG(200, 200)},
			want: warns + `distorted: img#ann "Ann" is drawn 300x100px without object-fit, but ann.png is 200x200px; CSS: style="height: 100px; width: 300px" on img#ann`,
		},
		{
			name: "a box that takes all the width", page: `<style>.wrap { width: 100%; overflow: hidden }</style><div style="width: 200px"><div class="wrap"><a class="next" href="#">` + strings.Repeat("w", 40) + `</a></div></div>`,
			want: warns + `clipped: a.next "…" is cut off by …; CSS: .wrap { overflow: hidden } in <style>`,
		},
		{
			name: "a dialog that nearly fills the screen", table: onPhone,
			page: phoneMeta + `<div style="position: fixed; inset: 0; background: #0008"><form id="address" style="margin: 9px; padding-top: 900px; background: white"><button>Save</button></form></div>`,
			want: warns + `tall-modal: form#address is … tall, and no scrolling reaches button "Save", …`,
		},
		{
			name: "a long text", page: `<p id="note">The parcel that you ordered last week will be handed over at your door by undefined</p>`,
			want: warns + `leaked-value: p#note "The parcel that you ordered last week will be…" shows "undefined"`,
		},
	})
}

func TestVisualSettings(t *testing.T) {
	const page = `<p id="a">NaN</p><p id="b">NaN</p><p id="c">NaN</p><p id="d">NaN</p><p id="e">{{ name }}</p>`
	const leaked, unfilled = `visual leaked-value: p#a shows "NaN"; also p#b, p#c, 1 more`, `visual template: p#e shows the unfilled "{{ name }}"`
	runPageTests(t, []pageTest{
		{name: "the default", page: page, want: healthy + "\nWARN " + leaked + "\nWARN " + unfilled},
		{name: "fail", page: page, table: `visual = "fail"`, want: "fail\n" + leaked + "\n" + unfilled},
		{name: "off", page: page, table: `visual = "off"`, want: healthy},
		{name: "an ignored kind", page: page, table: `ignore = ["visual leaked-value"]`, want: healthy + "\nWARN " + unfilled},
		{name: "an ignored element", page: page, table: `ignore = ["p#a", "p#c", '"{{ name }}"']`, want: healthy + "\nWARN " + `visual leaked-value: p#b shows "NaN"; also p#d`},
		{name: "rules that cannot run", page: pageWithScript(`document.createRange = Document.prototype.createRange = null`), table: `visual = "fail"`, want: "fail\nvisual faults were not looked for: …"},
	})
}

func TestOneFaultIsSaidOnce(t *testing.T) {
	const icon = `<p><svg viewBox="0 0 24 24"><path d="M4 4h16v16z"/></svg>Saved</p>`
	runPageTests(t, []pageTest{
		{
			name: "text that widens the page", page: phoneMeta + `<p style="border: 1px solid">` + strings.Repeat("w", 90), table: onPhone,
			want: "fail\ncontent is … does not wrap",
		},
		{name: "a missing stylesheet", page: `<link rel="stylesheet" href="/a.css">` + icon, want: "fail\nstylesheet /a.css is missing, or has the wrong type: text/plain"},
		{name: "a third party's stylesheet", page: `<link rel="stylesheet" href="$CDN/a.css">` + icon, want: healthy + "\nWARN third party: stylesheet http://cdn.example:…/a.css …"},
		{name: "a picture that does not decode", page: `<img src="/" alt="Logo" width="90" height="90">`, want: "fail\nimage / is broken: what was served is no image (img)"},
		{
			name: "text that spills onto other text", page: `<p style="height: 20px; width: 60px; margin: 0; border: 1px solid; line-height: 20px">one two three four five six</p><div>Another line</div>`,
			want: healthy + "\nWARN " + `visual spill: p "one two three four five six" runs …; CSS: style="height: 20px" on p`,
		},
	})
}

func TestVisualRulesLeaveMovingPagesAlone(t *testing.T) {
	const pair = `<p style="position: absolute; top: 0">The first sentence</p><p id="second" style="position: absolute; top: 0; %s">Another sentence</p>`
	runPageTests(t, []pageTest{
		{name: "a long animation", page: `<style>@keyframes part { to { top: 90px } }</style>` + fmt.Sprintf(pair, "animation: part 900s"), want: healthy},
		{
			name: "a script's animation", want: healthy,
			page: fmt.Sprintf(pair, "") + `<script>let x = 0; const move = () => { second.style.left = (x += 0.05) + "em"; second.firstChild.data = "Sentence " + x; x %= 3; requestAnimationFrame(move) }; move()</script>`,
		},
		{
			name: "the end of a short animation", page: `<style>@keyframes in { from { opacity: 0 } }</style><h1>Shop</h1><p style="animation: in .4s">NaN</p>`,
			want: healthy + "\nWARN " + `visual leaked-value: p shows "NaN"`,
		},
	})
}

func TestVisualRulesScrollUnseen(t *testing.T) {
	const page = `<h1>Shop</h1><p style="position: relative; margin-top: 3000px"><button>Buy</button><b style="position: absolute; inset: -9px"></b></p><script>
const tell = () => document.querySelector("h1").append(" saw it");
document.addEventListener("scroll", tell);
new IntersectionObserver(([entry]) => entry.isIntersecting && tell()).observe(document.querySelector("button"));
</script>`
	result, outline := shared.Outline(t.Context(), settingsOf(t, ""), "/", serve(t, files{"index.html": "<!doctype html>" + page}, nil))
	wantReport(t, result, "pass 200\nWARN visual covered: button \"Buy\" lies under b …")
	if text := strings.Join(outline, "\n"); !strings.Contains(text, "Shop") || strings.Contains(text, "saw it") {
		t.Errorf("the page noticed, or has no outline:\n%s", text)
	}
}

func TestNarrowViewportIsAPhone(t *testing.T) {
	const isTouch = `matchMedia('(hover: none) and (pointer: coarse)').matches && navigator.maxTouchPoints > 0`
	const page = phoneMeta + "<h1>Shop</h1>"
	expect := func(js string) string { return expectTOML(fmt.Sprintf("js = %q", js)) }
	// In this order the second page could get the tab of the first.
	for _, test := range []pageTest{
		{name: "a phone", page: page, table: onPhone + expect(isTouch), want: "pass 1 assertion"},
		{name: "a desktop", page: page, table: expect("!(" + isTouch + ") && matchMedia('(hover: hover)').matches"), want: "pass 1 assertion"},
		{name: "no meta viewport", page: "<h1>Shop</h1>", table: onPhone + expect("innerWidth == 390"), want: "pass 1 assertion\nWARN visual viewport-meta: meta[name=viewport] is missing, … 980px wide, not 390px…"},
		{name: "a step that needs a mouse", page: page, table: onPhone + stepsTOML(`hover = "h1"`) + expect("matchMedia('(hover: hover)').matches"), want: "pass 1 assertion, 1 step"},
	} {
		t.Run(test.name, test.run)
	}
}
