package dom

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func stepsTOML(steps ...string) string {
	return "steps = [\n{ " + strings.Join(steps, " },\n{ ") + " }]\n"
}

func TestStepsFillAForm(t *testing.T) {
	const form = `<form action="/done"><input name="name" value="old"><input name="gone" value="old"><textarea name="note"></textarea>
<label for="n">Count</label><input id="n" name="n" type="number"><input name="day" type="date"><input name="level" type="range">
<select name="size"><option value="s">Small<option value="m">Medium</select>
<label><input name="gift" type="checkbox" style="display: none">Gift</label><input name="news" type="checkbox" checked>
<input name="pay" type="radio" value="card" checked><input name="pay" type="radio" value="cash"><button>Send</button></form>`
	runPageTests(t, []pageTest{{
		name: "every kind of field", page: form, files: files{"done": "Thanks"},
		table: stepsTOML(
			`fill = "[name=name]", with = "Zoë \"Z\""`, `fill = "[name=gone]", with = ""`, `fill = "textarea", with = "a\nb"`, `fill = "text=Count", with = "3"`,
			`fill = "[name=day]", with = "2030-01-31"`, `fill = "[name=level]", with = "70"`, `select = "select", with = "Medium"`,
			`check = "[name=gift]"`, `check = "[name=gift]"`, `uncheck = "[name=news]"`, `check = "[value=cash]"`, `press = "#n", with = "Enter"`,
		) + expectTOML(`url = "/done"`, `js = "location.search == '?name=Zo%C3%AB+%22Z%22&gone=&note=a%0D%0Ab&n=3&day=2030-01-31&level=70&size=m&gift=on&pay=cash'"`),
		want: "pass 2 assertions, 12 steps",
	}})
}

func TestSteps(t *testing.T) {
	const mark = `document.title = 'Done'`
	const button = `<button onclick="` + mark + `">Buy</button>`
	done := expectTOML(`title = "Done"`)
	click := stepsTOML(`click = "button"`) + done
	const one, two = "pass 1 assertion, 1 step", "pass 1 assertion, 2 steps"
	runPageTests(t, []pageTest{
		{name: "a real click", page: `<button onclick="if (event.isTrusted) ` + mark + `">Buy</button>`, table: click, want: one},
		{name: "in a shadow root", page: `<buy-now><template shadowrootmode="open"><button onclick="` + mark + `"><slot></slot></button></template>Buy</buy-now>`, table: click, want: one},
		{name: "the visible one of two", page: `<button hidden>Buy</button>` + button, table: click, want: one},
		{name: "far down, under a sticky bar", page: `<p style="height: 770px"></p>` + button + `<p style="height: 200em"></p><div style="position: fixed; inset: auto 0 0; height: 90px">Cookies</div>`, table: click, want: one},
		{name: "under a tall banner", page: `<p style="height: 200em"></p>` + button + `<p style="height: 200em"></p><div style="position: fixed; inset: auto 0 0; height: 60%">Cookies</div>`, table: click, want: one},
		{name: "once a cover has gone", page: button + `<div id="c" style="position: fixed; inset: 0"></div><script>setTimeout(() => c.remove(), 1500)</script>`, table: click, want: one},
		{name: "once it has stopped", page: `<style>@keyframes in { from { margin-left: 900px } } button { animation: in 1s linear }</style>` + button, table: click, want: one},
		{
			name: "once the layout has shifted", table: click, want: one,
			page: `<a id="ad" href="/status/500" hidden style="height: 9em">Ad</a><p onmouseover="ad.style.display = 'block'">` + button,
		},
		{name: "a hover", page: `<style>button { display: none } nav:hover button { display: block }</style><nav>Menu` + button + `</nav>`, table: stepsTOML(`hover = "nav"`, `click = "button"`) + done, want: two},
		{name: "a shortcut", page: pageWithScript(`onkeydown = (e) => { if (e.ctrlKey && e.key == "k") ` + mark + ` }`), table: stepsTOML(`press = "Control+k"`) + done, want: one},
		{name: "Escape", page: `Hi<dialog id="d" onclose="` + mark + `">x</dialog><script>d.showModal()</script>`, table: stepsTOML(`press = "Escape"`) + done, want: one},
		{name: "an editor", page: `<div contenteditable>old</div>`, table: stepsTOML(`fill = "div", with = "new"`) + expectTOML(`selector = "div", value = "new"`), want: one},
		{
			name: "a field in a shadow root", page: `<p><template shadowrootmode="open"><input></template></p><script>oninput = () => { ` + mark + ` }</script>`,
			table: stepsTOML(`fill = "p input", with = "a"`) + done, want: one,
		},
		{name: "a search that listens for keys", page: `<input onkeyup="if (value == 'tea') ` + mark + `">`, table: stepsTOML(`fill = "input", with = "tea"`) + done, want: one},
		{name: "a field that listens for change", page: `<input onchange="` + mark + `">`, table: stepsTOML(`fill = "input", with = "2"`, `press = "Tab"`) + done, want: two},
		{
			name: "a double click that replaces its element", table: stepsTOML(`dblclick = "b"`) + done, want: one,
			page: `<p onclick="this.innerHTML = '<b>Title</b>'" onmousedown="if (event.detail == 2) ` + mark + `"><b>Title</b></p>`,
		},
		{name: "a double click", page: `<b ondblclick="` + mark + `">Title</b>`, table: stepsTOML(`dblclick = "b"`) + done, want: one},
		{
			name: "typing after what is there", page: `<input type="email" value="x" onkeydown="document.title += event.key"><textarea>a</textarea><p contenteditable>a</p>`,
			table: stepsTOML(`type = "input", with = "A+b@"`, `type = "textarea", with = "é\n😀 b"`, `type = "p", with = "b"`) +
				expectTOML(`title = "A+b@"`, `selector = "input", value = "xA+b@"`, `selector = "textarea", value = "aé\n😀 b"`, `selector = "p", value = "ab"`),
			want: "pass 4 assertions, 3 steps",
		},
		{
			name: "typing a code", page: `<p oninput="event.target.nextSibling?.focus()"><input maxlength="1"><input maxlength="1" id="last"></p>`,
			table: stepsTOML(`type = "input", with = "42"`) + expectTOML(`selector = "#last", value = "2"`), want: one,
		},
		{name: "a script", page: "Hi", table: stepsTOML(`js = "const r = await fetch('/'); if (r.ok) `+mark+`"`) + done, want: one},
		{name: "a script that leaves", page: "Hi", files: files{"b": "<title>Done</title>B"}, table: stepsTOML(`js = "location = '/b'; await new Promise(() => {})"`) + done, want: one},
		{name: "a script that throws", page: "Hi", table: stepsTOML(`js = "cart.clear()"`), want: "fail\nstep 1 (js): the script threw ReferenceError: cart is not defined"},
		{name: "a script that is a function", page: "Hi", table: stepsTOML(`js = "() => cart.clear()"`), want: "fail\nstep 1 (js): the script is a function that nothing calls; …"},
		{name: "a goto", page: "Hi", files: files{"b": button}, table: stepsTOML(`goto = "/b"`, `click = "button"`) + done, want: two},
		{name: "a wait", page: pageWithScript(`setTimeout(() => document.body.append(document.createElement("hr")), 2500)`), table: stepsTOML(`wait = "hr"`, `wait = "10ms"`), want: "pass 2 steps"},
		{name: "a link is no redirect", page: `<a href="/to/b">Next</a>`, files: files{"b": "There"}, table: stepsTOML(`click = "a"`) + expectTOML(`text = "There"`), want: one},
		{name: "a download", page: `<a href="/a.zip" download>Get</a>`, files: files{"a.zip": "PK"}, table: stepsTOML(`click = "a"`) + expectTOML(`text = "Get"`), want: one},
		{
			name: "a message that disappears", page: `<button onclick="this.append(' saved'); setTimeout(() => this.lastChild.remove(), 9000)">Save</button>`,
			table: stepsTOML(`click = "button"`) + expectTOML(`text = "saved"`), want: one,
		},
	})
}

func TestFailedStepMessages(t *testing.T) {
	const page = `<button id="off" disabled>Off</button><button id="hid" hidden>Hid</button><input id="fixed" readonly><input id="day" type="date">
<select><option>Small<option>Large</select><input id="stuck" type="checkbox" onclick="return false">
<p style="position: relative"><button id="under">Buy</button><b id="promo" style="position: absolute; inset: -5px">Sale</b></p>`
	var tests []pageTest
	for step, want := range map[string]string{
		`click = "#of"`:                    `(click): #of matches nothing; nearest: button#off`,
		`click = "#off"`:                   `(click): #off is disabled`,
		`click = "#hid"`:                   `(click): #hid is hidden (the hidden attribute)`,
		`click = "#under"`:                 `(click): #under is covered by b#promo ("Sale")`,
		`fill = "#fixed", with = "a"`:      `(fill): #fixed is read-only`,
		`fill = "#under", with = "a"`:      `(fill): #under is button#under, which takes no text`,
		`fill = "#day", with = "31.1.30"`:  `(fill): #day is a date field, which refuses "31.1.30"`,
		`select = "select", with = "Huge"`: `(select): select has no option "Huge"; it has "Small", "Large"`,
		`check = "#stuck"`:                 `(check): #stuck stays unchecked after a click`,
		`dblclick = "#under"`:              `(dblclick): #under is covered by b#promo ("Sale")`,
		`type = "#fixed", with = "a"`:      `(type): #fixed is read-only`,
		`type = "#under", with = "a"`:      `(type): #under is button#under, which takes no text`,
		`wait = "#hid"`:                    `(wait): #hid is hidden (the hidden attribute)`,
	} {
		tests = append(tests, pageTest{name: step, page: page, table: "visual = 'off'\n" + stepsTOML(step), timesOut: true, want: "fail\nstep 1 " + want})
	}
	runPageTests(t, append(tests,
		pageTest{name: "a form that ends in an error", page: `<form method="post" action="/status/500"><button>Go</button></form>`, table: stepsTOML(`click = "button"`), want: "fail 500\n…(POST /status/500, after step 1 (click))…"},
		pageTest{
			name: "a form that fails validation", page: `<form><input id="mail" required><button>Go</button></form>`, timesOut: true,
			table: stepsTOML(`click = "button"`) + expectTOML(`url = "/done"`), want: "fail\nurl is /, want /done\n| input#mail is invalid: \"…\"",
		},
		pageTest{
			name: "a form that comes back", timesOut: true, table: stepsTOML(`click = "button"`) + expectTOML(`url = "/done"`),
			page: `<style>.off { display: none }</style><p class="errornote off">Locked out</p><p class="errornote">Wrong password</p><button>Go</button>`,
			want: "fail\nurl is /, want /done\n| the page says: Wrong password",
		},
	))
}

func TestExactTextMatchComesFirst(t *testing.T) {
	const page = `<button onclick="document.title = 'all'">Save all</button><button onclick="document.title = 'one'">Save</button>`
	runPageTests(t, []pageTest{
		{name: "in a step", page: page, table: `steps = [{ click = "text=Save" }]` + "\n" + `expect = [{ title = "one" }]`, want: "pass 1 assertion, 1 step"},
		{name: "alone in quotes", page: page, table: `expect = [{ selector = 'text="Save"', count = 1 }, { selector = "text=Save", count = 2 }]`, want: "pass 2 assertions"},
	})
}

func TestEachFieldOfStepHasOneRow(t *testing.T) {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Step]()) {
		key := field.Tag.Get("toml")
		if key == "with" || key == "to" {
			continue
		}
		keys = append(keys, key)
		var step Step
		if key == "expect" {
			step.Expect = []Assertion{{}}
		} else {
			reflect.ValueOf(&step).Elem().FieldByIndex(field.Index).SetString("x")
		}
		if actions := step.actions(); len(actions) != 1 || actions[0].key != key || actions[0].run == nil {
			t.Errorf("Step.%s needs one row in stepKinds with the key %q and a run function", field.Name, key)
		}
	}
	for _, kind := range stepKinds {
		if !slices.Contains(keys, kind.key) {
			t.Errorf("the row %q has no field in Step", kind.key)
		}
	}
}
