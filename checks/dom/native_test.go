package dom

import (
	"slices"
	"testing"
)

// The results must not change when named elements hide every member of the form and of the document.
func TestDOMClobberingChangesNothing(t *testing.T) {
	const page = `<title>League</title><h1>League</h1><iframe name="next" sandbox></iframe>
<form class="alert" style="overflow: hidden; position: relative; width: 2000px" tabindex="0" onsubmit="return false">Scores
<label>Games <input id="games"></label><input id="done" type="checkbox"><button>Save</button><span id="spare" hidden></span></form>
<form style="position: fixed; left: 100%">Drawer</form><p>End</p><script>
const spot = spare, create = document.createElement.bind(document), members = (node) => { const all = []; for (const name in node) all.push(name); return all };
const hide = (tag, names) => names.map((name) => Object.assign(create(tag), { name, type: "hidden" }));
if (location.search) spot.append(...hide("input", members(document.forms[1])), ...hide("img", members(document)));
</script>`
	target := serve(t, files{"index.html": "<!doctype html>" + page}, nil)
	table := stepsTOML(`fill = "#games", with = "12"`, `check = "#done"`, `hover = "form"`, `press = "form", with = "Tab"`, `click = "form > button:has-text('Save')"`) + expectTOML(
		`title = "League"`, `text = "Scores"`, `selector = "form + form:visible", count = 0`, `selector = "form", value = "x"`,
		`selector = "form", text = "Scores", enabled = true, checked = false, attr = { class = "alert", id = true }`,
		`selector = "h1 + iframe + form.alerts"`, `text = "Scored"`, `selector = "p ~~"`,
	)
	plain, plainLines := shared.Outline(t.Context(), settingsOf(t, table), "/", target)
	wantReport(t, plain, "fail…\nform has the value…\nform has no id…form.alerts matches nothing…is not a valid selector…form.alert reaches 2008px…")
	hidden, hiddenLines := shared.Outline(t.Context(), settingsOf(t, table), "/?hide", target)
	if wantReport(t, hidden, report(plain)); len(plainLines) == 0 || !slices.Equal(hiddenLines, plainLines) {
		t.Errorf("the outline is\n%q, want\n%q", hiddenLines, plainLines)
	}
}
