package route

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAFailureSaysWhatThePageTells(t *testing.T) {
	const form = `<!doctype html><title>Register</title><nav>Home</nav><h1>Register</h1><div class="flash">User demo is already registered.</div>`
	const says = "User demo is already registered."
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		Settings
		want string
	}{
		"a redirect":       {respond(200, htmlType, form), Settings{Method: "POST", Redirect: "/login"}, "want a redirect to /login; the page says: " + says},
		"a text":           {respond(200, htmlType, form), Settings{Contains: []string{"Welcome"}}, `does not contain "Welcome"; the page says: ` + says},
		"a similar text":   {respond(200, htmlType, form+"<p>Some more text, so that the excerpt is cut. Total: 3</p>"), Settings{Contains: []string{"Total: 4"}}, "nearest: *Total: 3; the page says: " + says},
		"JSON":             {respond(200, jsonType, form), Settings{}, "the body is HTML, not JSON; the page says: " + says},
		"a client error":   {respond(409, htmlType, form), Settings{Status: []int{201}}, "want 201; " + says},
		"a stock title":    {respond(403, htmlType, "<title>403 Forbidden</title><div><h1>Forbidden</h1><p>The form has expired.</p></div>"), Settings{}, "Forbidden: The form has expired."},
		"an empty shell":   {respond(200, htmlType, `<div id="app"></div>`), Settings{Status: []int{404}}, "want 404; the page has no text"},
		"an error in JSON": {respond(200, jsonType, `{"error":"name is taken"}`), Settings{Status: []int{201}}, `want 201; it reads: {"error":"name is taken"}`},
		"data in JSON":     {respond(200, jsonType, `{"error":null,"users":[1]}`), Settings{Status: []int{401}}, "want 401"},
	} {
		t.Run(name, func(t *testing.T) { want(t, run(t, c.Settings, "/", serve(t, c.handler)), "fail * "+c.want) })
	}
}

func TestRoutesFoldByWhatThePageTells(t *testing.T) {
	for name, c := range map[string]struct {
		Settings
		page  string
		folds bool
	}{
		"one page that names the request": {Settings{Contains: []string{"Welcome"}}, "<h1>Log in</h1><p>to see %s (request %d)</p>", true},
		"pages that were not refused":     {Settings{Status: []int{403}}, "<h1>Admin %s</h1><p>%d</p>", true},
		"different alerts":                {Settings{Status: []int{403}}, `<p role="alert">%s</p><p>%d</p>`, false},
	} {
		target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			subject := r.URL.Path
			if len(c.Status) > 0 {
				subject = subject[1:]
			}
			fmt.Fprintf(w, "<html>"+c.page, subject, len(subject))
		}))
		results := runAll(t, c.Settings, []string{"/users", "/orders"}, target)
		if a, b := results[0].Failures[0], results[1].Failures[0]; a.Message == b.Message || (a.Cause == b.Cause) != c.folds {
			t.Errorf("%s: got %+v and %+v", name, a, b)
		}
	}
}
