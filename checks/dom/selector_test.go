package dom

import (
	"fmt"
	"testing"
)

const labelledPage = `<style>.icon::before { content: "\e900" } .next::after { content: " ›" / "" } .new::before { content: "New " }</style>
<header id="banner"><nav id="nav" aria-label="Main"><a id="home" href="/"><img alt="Home"></a><a>No link</a></nav></header>
<main><header>No banner</header><h2 id="h2">Account</h2><div id="h3" role="heading" aria-level="3">Account</div>
<form id="form" aria-labelledby="h2">
<label for="confirm">Confirm Email</label><input id="confirm"><label>Email <b aria-hidden="true">*</b><input id="mail" type="email" value="a@b.c"></label>
<label style="text-transform: uppercase">Size <select id="size"><option id="small">Small</select></label><span id="l1" hidden>First</span><i id="l2">name</i><input id="first" aria-labelledby="l1 l2">
<input id="search" type="search" placeholder="Find tea"><label><input id="terms" type="checkbox" checked> I agree</label><label>Town</label><input>
<button id="all" style="text-transform: uppercase">Save all</button><button id="save" class="next"><i class="icon"></i> Save </button><button id="gone" hidden>Undo</button>
<input id="submit" type="submit"><button id="close" aria-label="Close">×</button><button id="trash"><svg><title>Delete</title></svg></button>
<button id="tip" title="Help"></button><button id="new" class="new" aria-expanded="false" disabled>note</button><span id="fake" role="bogus button">Say "hi" >> ]</span>
<div class="btn">Pay</div></form>
<table><tr id="row"><th id="rowhead">Tea<td id="cell">3<td><button id="edit">Edit</button><tr><th>Milk<td><button>Edit</button></table>
<x-box><template shadowrootmode="open"><button id="inner"><slot></slot></button></template>Slotted</x-box></main>`

func TestRolesAndLabels(t *testing.T) {
	var assertions []string
	for selector, id := range map[string]string{
		`role=banner`: "banner", `role=navigation[name="Main"]`: "nav", `role=link`: "home", `role=link[name=Home]`: "home",
		`role=heading[level=2]`: "h2", `role=heading[name="Account"][level=3]`: "h3", `role=form[name="Account"]`: "form",
		`role=textbox[name="Email"]`: "mail", `role=combobox[name="Size"]`: "size", `role=option[selected]`: "small", `role=textbox[name="First name"]`: "first",
		`role=searchbox[name^="Find"]`: "search", `role=checkbox[name="I agree"][checked]`: "terms",
		`role=button[name="Save"]`: "save", `role=button[name="save ALL" i]`: "all", `role=button[name*="ubmi"]`: "submit", `role=button[name="SAVE ALL"]`: "all", `label=SIZE`: "size", `role=button[name="Close"]`: "close",
		`role=button[name="Delete"]`: "trash", `role=button[name="Help"]`: "tip", `role=button[name="New note"][expanded=false][disabled]`: "new",
		`role=button[name="Say \"hi\" >> ]"]`: "fake", `role=button[name="Slotted"]`: "inner", `x-box >> role=button`: "inner",
		`role=rowheader[name="Tea"]`: "rowhead", `role=cell[name="3"]`: "cell", `role=row[name*="Tea"] >> role=button[name="Edit"]`: "edit",
		`label="Email"`: "mail", `label=Confirm`: "confirm", `label=Size`: "size", `label=First name`: "first", `label=Close`: "close", `form >> label=agree`: "terms",
		`text=hi" >> ]`: "fake",
	} {
		assertions = append(assertions, fmt.Sprintf(`selector = '%s', count = 1`, selector), fmt.Sprintf(`selector = '%s', attr = { id = %q }`, selector, id))
	}
	assertions = append(assertions, `selector = 'role=button[name="Undo"]', absent = true`)
	runPageTests(t, []pageTest{
		{name: "in assertions", page: labelledPage, table: "allow = ['requests']\n" + expectTOML(assertions...), want: fmt.Sprintf("pass %d assertions…", len(assertions))},
		{
			name: "in steps", page: labelledPage, want: "pass 2 assertions, 2 steps…",
			table: stepsTOML(`fill = "label=Email", with = "x@y.z"`, `uncheck = "role=checkbox"`) + expectTOML(`selector = "#mail", value = "x@y.z"`, `selector = "label=I agree", checked = false`),
		},
	})
}

func TestRoleAndLabelMessages(t *testing.T) {
	var assertions []string
	want := "fail"
	for _, tt := range [][2]string{
		{`role=button[name="Safe"]`, ` matches nothing; nearest: role=button[name="Save"]…`},
		{`role=button[name="Home"]`, ` matches nothing; nearest: role=link[name="Home"]`},
		{`role=button[name="Undo"]`, ` matches nothing; button#gone would match, but is hidden (the hidden attribute)`},
		{`role=button[name="Pay"]`, ` matches nothing; div.btn shows that text, but is no button of that name`},
		{`role=checkbox[checked=false]`, ` matches nothing; role=checkbox[name="I agree"] has checked=true`},
		{`role=dialog`, ` matches nothing; nothing has the role dialog`},
		{`role=buton`, `: no role is called "buton"; nearest: button`},
		{`role=button[text="Save"]`, ` is not a valid selector; write role=button[name="Save"], with any of name, …`},
		{`label=email`, ` matches nothing; nearest: label="Confirm Email", label="Email"`},
		{`label=Find tea`, ` matches nothing; nearest: [placeholder="Find tea"]…`},
		{`label=Eiaml`, ` matches nothing; there is label="Email", …`},
		{`label=Town`, ` matches nothing; the label "Town" belongs to no field; …`},
		{`table >> role=link`, ` matches nothing; nothing has the role link`},
		{`#forms >> role=link`, ` matches nothing; #forms is missing; nearest: form#form…`},
		{`form >>`, ` is not a valid selector; write one on each side of >>…`},
	} {
		assertions, want = append(assertions, fmt.Sprintf(`selector = '%s'`, tt[0])), want+"\n"+tt[0]+tt[1]
	}
	runPageTests(t, []pageTest{{page: labelledPage, table: "visual = 'off'\n" + expectTOML(assertions...), want: want}})
}
