package testsite

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// Seeded faults. Each route has exactly one thing wrong with it.

// errorPage imitates a web framework's development error page: the cause is
// near the top, followed by a long trace that is mostly library frames.
func errorPage() string {
	var frames strings.Builder
	layers := []string{"routing", "callbacks", "rescue", "cookies", "session", "logger", "static"}
	for i := range 42 {
		fmt.Fprintf(&frames, "vendor/bundle/gems/webstack-7.1.3/lib/middleware/%s.rb:%d:in 'call'\n", pick(layers, i), 17+i*5)
	}
	return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Action Controller: Exception caught</title>
<style>body { margin: 0; font-family: sans-serif; } header { padding: 1em; background: #c00; color: #fff; }</style>
</head>
<body>
<header><h1>NoMethodError in CartsController#show</h1></header>
<main id="container">
<h2 class="message">undefined method 'price' for nil</h2>
<div class="source">
<div class="info">Extracted source (around line <strong>#12</strong>):</div>
<pre>11  def total
12    items.sum { |item| item.product.price * item.quantity }
13  end</pre>
</div>
<h3>Application Trace</h3>
<pre id="Application-Trace">app/models/cart.rb:12:in 'total'
app/controllers/carts_controller.rb:7:in 'show'</pre>
<h3>Framework Trace</h3>
<pre id="Framework-Trace">` + frames.String() + `</pre>
</main>
</body>
</html>
`
}

func addFaults(mux *http.ServeMux) {
	mux.Handle("GET /broken/500", fixed(http.StatusInternalServerError, htmlType, errorPage()))

	// These answer 200, so a status check alone passes them.
	mux.Handle("GET /broken/js", fixedPage("Uncaught exception", `<script>
function renderCart(cart) { return cart.items.length; }
renderCart(undefined);
</script>`))
	mux.Handle("GET /broken/console", fixedPage("Console error",
		`<script>console.error("payment widget failed to initialise");</script>`))
	mux.Handle("GET /broken/asset", fixedPage("Missing asset",
		`<script src="/static/missing.js"></script>`))
	mux.Handle("GET /broken/hidden", fixedPage("Hidden button",
		`<button id="buy" style="display:none">Buy now</button>`))
	mux.Handle("GET /broken/dialog", fixedPage("Dialog on load",
		`<script>addEventListener("load", () => alert("Your trial has ended"));</script>`))
	mux.Handle("GET /broken/spin", fixedPage("Infinite loop",
		`<script>for (;;) {}</script>`))
	// The app never mounts, and logs no error.
	mux.Handle("GET /broken/blank", fixed(http.StatusOK, htmlType, `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>Dashboard | Acme</title></head>
<body>
<div id="root"></div>
<script>document.getElementById("app")?.append("Dashboard");</script>
</body>
</html>
`))

	slow := fixedPage("Slow page", "<p>This took thirty seconds.</p>")
	mux.HandleFunc("GET /broken/slow", func(w http.ResponseWriter, r *http.Request) {
		if pause(r, 30*time.Second) {
			slow(w, r)
		}
	})
	mux.HandleFunc("GET /broken/loop", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/broken/loop", http.StatusFound)
	})
	// About 100 KB a second until the client hangs up.
	mux.HandleFunc("GET /broken/endless", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", htmlType)
		if r.Method == http.MethodHead {
			return
		}
		fmt.Fprint(w, "<!doctype html>\n<title>Endless page | Acme</title>\n<h1>Endless page</h1>\n")
		chunk := "<p>" + prose(0, 14) + "</p>\n"
		for pause(r, 10*time.Millisecond) {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
			_ = http.NewResponseController(w).Flush() // the next write fails too
		}
	})
}
