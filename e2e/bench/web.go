//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/verify/verify/internal/testsite"
)

// page is a page of the test site. A query string makes it unique when more than ten are needed.
type page struct {
	Path    string `json:"path"`
	Heading string `json:"heading"`
}

func pages(n int) []page {
	all, paths := make([]page, n), testsite.Paths()
	for i := range all {
		path := paths[i%len(paths)]
		response := httptest.NewRecorder()
		testsite.Handler(0).ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		_, heading, _ := strings.Cut(response.Body.String(), "<h1>")
		heading, _, _ = strings.Cut(heading, "</h1>")
		if i >= len(paths) {
			path += fmt.Sprintf("?n=%d", i)
		}
		all[i] = page{path, heading}
	}
	return all
}

// serve leaves the site up until the program ends.
func serve(delay time.Duration) string {
	return httptest.NewServer(testsite.Handler(delay)).URL
}

func serverTable(site string) string {
	return fmt.Sprintf("[[servers]]\nurl = %q\n", site)
}

func routesTable(all []page) string {
	var paths strings.Builder
	for _, p := range all {
		fmt.Fprintf(&paths, "%q,\n", p.Path)
	}
	return "[[routes]]\npaths = [" + paths.String() + "]\n"
}

func domTables(all []page) string {
	var tables strings.Builder
	fmt.Fprintf(&tables, "[browser]\npath = %q\nargs = [%q]\n", browser(), loopbackOnly)
	for _, p := range all {
		fmt.Fprintf(&tables, "[[dom]]\npath = %q\nexpect = [{ selector = 'h1', text = %q }, { selector = 'nav' }, { title = 'Acme' }]\n", p.Path, p.Heading)
	}
	return tables.String()
}

func allPassed(n int) string {
	return fmt.Sprintf("\n%d passed, 0 failed", n)
}

func slowRoutes(dir string, size int) comparison  { return routes(dir, size, 50*time.Millisecond) }
func quickRoutes(dir string, size int) comparison { return routes(dir, size, 0) }

func routes(dir string, size int, delay time.Duration) comparison {
	site, all := serve(delay), pages(size)
	write(dir, "checks.toml", serverTable(site)+routesTable(all))
	curl := []string{"curl", "-fsS", "--fail-early", "--parallel", "--parallel-immediate", "--parallel-max", "16"}
	for _, p := range all {
		curl = append(curl, "-o", os.DevNull, site+p.Path)
	}
	return comparison{command{dir: dir, args: []string{*verify, "routes"}, wantOutput: allPassed(size)}, command{dir: dir, args: curl}, "curl"}
}

const loopbackOnly = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

func browser() string {
	return must(exec.LookPath("chromium-headless-shell"))
}

func peerBrowserArgs() []string {
	args := []string{"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", loopbackOnly}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	return args
}

func coldPages(dir string, size int) comparison {
	site, all := serve(0), pages(size)
	write(dir, "checks.toml", serverTable(site)+domTables(all))
	job := must(json.Marshal(map[string]any{"site": site, "pages": all, "executablePath": browser(), "args": peerBrowserArgs()}))
	return comparison{
		command{dir: dir, args: []string{*verify, "dom"}, wantOutput: allPassed(size)},
		command{dir: dir, args: []string{"node", filepath.Join(*peers, "playwright.js"), string(job)}},
		"Playwright",
	}
}

// largePage is one page of about size elements, in positioned cards that give every visual rule work.
func largePage(dir string, size int) comparison {
	const card = `<article><h2>Order %d</h2><p>Two lamps and a desk, <a href="/">sent on Monday</a> to <b>ann.lee</b></p>` +
		`<div><svg viewBox="0 0 24 24" width="16"><path d="M4 12h16"/></svg><span>Paid</span> <button>Open</button></div></article>`
	var body strings.Builder
	body.WriteString(`<!doctype html><style>main { display: grid; grid-template-columns: repeat(4, 1fr); gap: 8px }
article { position: relative; overflow: hidden; padding: 8px; border: 1px solid #ccc } span { position: absolute; top: 0; right: 0 }</style><main>`)
	for i := range size / 10 {
		fmt.Fprintf(&body, card, i)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body.String()) })).URL
	write(dir, "checks.toml", serverTable(site)+domTables(nil)+"[[dom]]\npath = '/'\nvisual = 'fail'\n")
	return comparison{ours: command{dir: dir, args: []string{*verify, "dom"}, wantOutput: allPassed(1)}}
}
