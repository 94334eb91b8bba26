package testsite

import (
	"net/http"
)

// The JavaScript-rendered page: ul#items is empty until 300 ms after load.

func addSPA(mux *http.ServeMux) {
	mux.Handle("GET /api/items", fixed(http.StatusOK, "application/json",
		`{"items":[{"id":1,"name":"Alpha"},{"id":2,"name":"Beta"},{"id":3,"name":"Gamma"}]}`))
	mux.Handle("GET /spa", fixedPage("Items", `<ul id="items"></ul>
<script>
addEventListener("load", () => setTimeout(async () => {
  const { items } = await (await fetch("/api/items")).json();
  for (const item of items) {
    const li = document.createElement("li");
    li.textContent = item.name;
    document.getElementById("items").append(li);
  }
}, 300));
</script>`))
}

// The login flow: user "demo", password "demo".

const (
	sessionCookie = "session"
	sessionValue  = "demo-session"

	loginForm = `<form action="/login" method="post">
  <label for="user">User</label> <input id="user" name="user" autocomplete="username">
  <label for="password">Password</label> <input id="password" name="password" type="password" autocomplete="current-password">
  <button type="submit">Log in</button>
</form>`
)

func addLogin(mux *http.ServeMux) {
	rejectLogin := fixed(http.StatusUnauthorized, htmlType,
		layout("Log in", `<p id="error" role="alert">Wrong user or password.</p>`+loginForm))
	account := fixedPage("Welcome, demo", "<p>You are on the Team plan.</p>")

	mux.Handle("GET /login", fixedPage("Log in", loginForm))
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("user") != "demo" || r.PostFormValue("password") != "demo" {
			rejectLogin(w, r)
			return
		}
		http.SetCookie(w, &http.Cookie{
			Name: sessionCookie, Value: sessionValue,
			Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	})
	mux.HandleFunc("GET /account", func(w http.ResponseWriter, r *http.Request) {
		if c, err := r.Cookie(sessionCookie); err != nil || c.Value != sessionValue {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		account(w, r)
	})
}
