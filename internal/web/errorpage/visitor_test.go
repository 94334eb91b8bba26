package errorpage

import (
	"strings"
	"testing"
)

func TestGist(t *testing.T) {
	const top = `<title>Join - Shop</title><nav><h1>Shop</h1><a href="/">Home</a></nav><script>track()</script><h1>Join</h1>`
	for name, c := range map[string]struct {
		body string
		want Gist
	}{
		"a flash":    {`<div class="flash">Wrong` + "\n" + `password.</div>`, Gist{"Wrong password.", true}},
		"a toast":    {`<aside><div role="alert">Sold out <button>Close</button></div></aside>`, Gist{"Sold out", true}},
		"a list":     {`<div id="error_explanation"><h2>2 errors:</h2><ul><li class="error">No name<li>No price</ul></div>`, Gist{"2 errors: No name; No price", true}},
		"in its row": {`<form><div class="errors"><ul class="errorlist"><li>Required.</ul><label>Name</label><input name="name"></div></form>`, Gist{"name: Required.", true}},
		"above each field": {
			`<form><ul class="errorlist"><li>Required.</ul><p><input name="a"></p><ul class="errorlist"><li>Required.</ul><p><input name="b"></p></form>`,
			Gist{"a: Required. b: Required.", true},
		},
		"Bootstrap's feedback": {
			`<form><div><input name="a"><div class="invalid-feedback">Unused</div></div><div><input name="b" class="is-invalid"><div class="invalid-feedback">Taken</div></div></form>`,
			Gist{"b: Taken", true},
		},
		"an invalid field":  {`<input name="mail" aria-invalid="true" aria-describedby="why"><p id="why">No @ in it</p>`, Gist{"mail: No @ in it", true}},
		"hidden alerts":     {`<p role="alert" hidden>A</p><div style="display: none"><p class="error">B</p></div><p class="alert d-none">C</p><p>Free</p>`, Gist{Text: "Join: Free"}},
		"a required mark":   {`<form><label>Name <b class="text-danger">*</b></label><textarea>typed</textarea></form><footer>Legal</footer>`, Gist{Text: "Join"}},
		"a standing notice": {`<p role="status">Closed on Sunday</p><p>Members only</p>`, Gist{Text: "Closed on Sunday; Join: Members only"}},
		"no heading":        {`<main>Members only</main>`, Gist{Text: "Join - Shop: Members only"}},
	} {
		if got := GistOf([]byte(top+c.body), htmlType, nil); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestGistShowsNoPartOfASecret(t *testing.T) {
	const secret = "Zq8vK2mW7xR4pL9n"
	for padding := gistWidth - 2*len(secret); padding < gistWidth; padding++ {
		got := GistOf([]byte(`<p role="alert">`+strings.Repeat(".", padding)+secret+" was refused</p>"), htmlType, []string{secret})
		if !got.IsAlert || strings.Contains(got.Text, secret[:2]) {
			t.Errorf("after %d bytes: got %+v", padding, got)
		}
	}
}
