package testsite

import (
	"fmt"
	"html"
	"net/http"
	"strings"
)

// A page describes one healthy page. The counts set how much filler it has.
type page struct {
	path, label, heading  string
	cards, sections, rows int
}

var pages = []page{
	{"/", "Home", "Ship with confidence", 12, 4, 8},
	{"/apps", "Apps", "App directory", 36, 1, 20},
	{"/pricing", "Pricing", "Plans and pricing", 4, 5, 24},
	{"/about", "About", "About Acme", 8, 6, 10},
	{"/blog", "Blog", "Blog", 24, 2, 6},
	{"/blog/first", "First post", "Our first post", 3, 14, 6},
	{"/docs", "Docs", "Documentation", 6, 34, 60},
	{"/contact", "Contact", "Contact us", 6, 5, 14},
	{"/search", "Search", "Search", 20, 1, 15},
	{"/status", "Status", "System status", 6, 2, 60},
}

// Paths lists the ten healthy pages.
func Paths() []string {
	paths := make([]string, len(pages))
	for i, p := range pages {
		paths[i] = p.path
	}
	return paths
}

func addPages(mux *http.ServeMux) {
	for i, p := range pages {
		pattern := "GET " + p.path
		if p.path == "/" {
			pattern += "{$}" // the root only, so that unknown paths are 404s
		}
		mux.Handle(pattern, fixedPage(p.heading, p.body(i)))
	}
	mux.HandleFunc("GET /sitemap.xml", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/xml")
		fmt.Fprintln(w, `<?xml version="1.0" encoding="UTF-8"?>`)
		fmt.Fprintln(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
		for _, p := range pages {
			fmt.Fprintf(w, "  <url><loc>http://%s%s</loc></url>\n", html.EscapeString(r.Host), p.path)
		}
		fmt.Fprintln(w, `</urlset>`)
	})
}

var (
	products  = []string{"Atlas", "Beacon", "Cargo", "Delta", "Ember", "Forge", "Grove", "Harbor", "Iris", "Juniper", "Keystone"}
	topics    = []string{"Billing", "Deployments", "Analytics", "Access control", "Backups", "Monitoring", "Webhooks"}
	regions   = []string{"Dublin", "Frankfurt", "Oregon", "Singapore", "Sydney"}
	sentences = []string{
		"Every change is built, tested and previewed before it reaches your customers.",
		"Teams share one dashboard, so nobody has to ask which version is live.",
		"Usage is metered by the minute and itemised on a single monthly invoice.",
		"Snapshots are taken each night and kept for thirty days in a second region.",
		"Roles decide who may read logs, change settings or promote a release.",
		"Alerts arrive by email or chat within a minute of the first failed probe.",
		"A rollback takes one click and leaves the audit trail intact.",
		"The command line and the web console use the same documented interface.",
		"Custom domains get their certificates issued and renewed automatically.",
		"Traffic moves to a new release gradually while response times are watched.",
		"Our support engineers answer most questions within one working day.",
	}
)

// pick returns an element of list, wrapping around at the end.
func pick(list []string, n int) string { return list[n%len(list)] }

// prose returns count sentences, chosen by seed.
func prose(seed, count int) string {
	out := make([]string, count)
	for i := range out {
		out[i] = pick(sentences, seed+3*i)
	}
	return strings.Join(out, " ")
}

// body renders the page's cards, text, table and form; seed varies the wording.
func (p page) body(seed int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<p class=\"lead\">%s</p>\n<div class=\"grid grid-cols-3 gap-4\">\n", prose(seed, 2))
	for i := range p.cards {
		n := seed + i
		fmt.Fprintf(&b, `  <article class="card rounded-lg border shadow-sm" data-card-id="%d">
    <svg class="icon icon-md" viewBox="0 0 24 24" width="24" height="24" aria-hidden="true"><path d="M4 12l5 5L20 6" fill="none" stroke="currentColor" stroke-width="2"/></svg>
    <h2 class="card-title text-lg font-semibold">%s %s</h2>
    <p class="card-text text-sm text-muted">%s</p>
    <a class="btn btn-link" href="%s">Learn more</a>
  </article>
`, i+1, pick(products, n), pick(topics, n), prose(n, 1), pages[n%len(pages)].path)
	}
	b.WriteString("</div>\n")

	for i := range p.sections {
		n := seed + i
		fmt.Fprintf(&b, `<section id="section-%d" class="prose mt-8">
  <h2 class="text-xl font-semibold">%s in %s</h2>
  <p class="leading-relaxed">%s</p>
  <p class="leading-relaxed">%s</p>
</section>
`, i+1, pick(topics, n), pick(products, n), prose(n, 4), prose(n+1, 3))
	}

	b.WriteString(`<table id="data" class="table table-striped mt-8">
  <caption>Services by region</caption>
  <thead><tr><th scope="col">Service</th><th scope="col">Region</th><th scope="col">Price</th><th scope="col">State</th></tr></thead>
  <tbody>
`)
	for i := range p.rows {
		n := seed + i
		fmt.Fprintf(&b, `    <tr class="table-row" data-row-id="%d">
      <td class="px-4 py-2 font-medium">%s %s</td><td class="px-4 py-2">%s</td>
      <td class="px-4 py-2 text-right">$%d.00</td><td class="px-4 py-2"><span class="badge badge-ok">Operational</span></td>
    </tr>
`, i+1, pick(products, n), pick(topics, n), pick(regions, n), 5+n*7%90)
	}
	b.WriteString("  </tbody>\n</table>\n")

	b.WriteString(`<form id="enquiry" class="form mt-8" action="/search" method="get">
  <label for="q">Question</label> <input id="q" class="form-control" name="q" type="search" placeholder="How can we help?">
  <label for="email">Email</label> <input id="email" class="form-control" name="email" type="email" autocomplete="email">
  <label for="topic">Topic</label> <select id="topic" class="form-control" name="topic">
`)
	for _, t := range topics {
		fmt.Fprintf(&b, "    <option>%s</option>\n", t)
	}
	b.WriteString("  </select>\n  <button class=\"btn btn-primary\" type=\"submit\">Send</button>\n</form>\n")
	return b.String()
}

// layout wraps body in the shared page: one title, one nav, one h1, a footer.
func layout(heading, body string) string {
	var nav strings.Builder
	for _, p := range pages {
		fmt.Fprintf(&nav, "    <li class=\"nav-item\"><a class=\"nav-link\" href=\"%s\">%s</a></li>\n", p.path, p.label)
	}
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="description" content="Acme builds, tests and hosts web applications.">
<title>%[1]s | Acme</title>
<link rel="stylesheet" href="/static/site.css">
<script src="/static/site.js" defer></script>
</head>
<body>
<header class="site-header">
  <nav aria-label="Main"><ul>
%[2]s    <li class="nav-item"><a class="nav-link" href="/login">Log in</a></li>
  </ul></nav>
</header>
<main class="container">
<h1>%[1]s</h1>
%[3]s
</main>
<footer class="site-footer"><p>Acme is a made-up company. <a href="/sitemap.xml">Sitemap</a></p></footer>
</body>
</html>
`, heading, nav.String(), body)
}

const siteCSS = `body { margin: 0; font: 16px/1.5 sans-serif; color: #1f2937; }
.site-header { background: #111827; }
nav ul { display: flex; flex-wrap: wrap; gap: 1.25rem; margin: 0; padding: 1rem 2rem; list-style: none; }
.nav-link { color: #f9fafb; text-decoration: none; }
.nav-link[aria-current] { text-decoration: underline; }
.container, .site-footer { max-width: 64rem; margin: 0 auto; padding: 1rem 2rem; }
.grid { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1rem; }
.card { padding: 1rem; border: 1px solid #d1d5db; border-radius: .5rem; }
.table { width: 100%; border-collapse: collapse; text-align: left; }
.table td, .table th { padding: .4rem 1rem; border-bottom: 1px solid #e5e7eb; }
.badge-ok { color: #047857; }
.mt-8 { margin-top: 2rem; }
`

const siteJS = `for (const a of document.querySelectorAll("nav a")) {
  if (a.pathname === location.pathname) a.setAttribute("aria-current", "page");
}
`

func addAssets(mux *http.ServeMux) {
	mux.Handle("GET /static/site.css", fixed(http.StatusOK, "text/css", siteCSS))
	mux.Handle("GET /static/site.js", fixed(http.StatusOK, "text/javascript", siteJS))
	// Browsers ask for this unprompted, and a 404 would be logged as an error.
	mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	})
}
