package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

// resolve returns a source's paths, or else the status and message of its failure.
func resolve(t *testing.T, s Source, target checks.Target) string {
	paths, blocked := s.Resolve(t.Context(), target)
	if blocked == nil {
		return strings.Join(paths, " ")
	}
	f := blocked.Failures[0]
	return strings.Join(strings.Fields(fmt.Sprintln(blocked.Status, f.Place(), f.Message, strings.Join(f.Detail, " "))), " ")
}

func sitemapXML(root, item string, locations ...string) string {
	var items strings.Builder
	for _, location := range locations {
		fmt.Fprintf(&items, "<%s><loc>%s</loc></%[1]s>", item, location)
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?><%s xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">%s</%[1]s>`, root, &items)
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

func TestSitemaps(t *testing.T) {
	const production = "https://shop.invalid"
	var tooMany strings.Builder
	for i := range maxPaths + 1 {
		fmt.Fprintf(&tooMany, "%s/%d\n", production, i)
	}
	latin := strings.Replace(sitemapXML("urlset", "url", production+"/caf\xe9"), "UTF-8", "ISO-8859-1", 1)
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/pages.xml":    "\ufeff" + sitemapXML("urlset", "url", production, "\r\n  "+production+"/a?x=1&amp;y=2\r\n", "<![CDATA["+production+"/café]]>", production+"/"),
		"/more.xml.gz":  zipped(sitemapXML("urlset", "url", production+"/b")),
		"/index.xml":    sitemapXML("sitemapindex", "sitemap", production+"/index.xml", production+"/more.xml.gz", production+"/pages.txt"),
		"/pages.txt":    production + "/c\r\n" + production + "/d\r\n",
		"/shop/map.xml": sitemapXML("urlset", "url", production+"/shop/e"),
		"/empty.xml":    sitemapXML("urlset", "url"),
		"/shell.xml":    "<!doctype html><html></html>",
		"/cut.xml":      "<urlset><url><loc>" + production,
		"/many.txt":     tooMany.String(),
		"/bomb.gz":      strings.Repeat(zipped(strings.Repeat(" ", 1<<20)), maxSitemapSize>>20+1),
		"/large.gz":     zipped(production+"/f") + strings.Repeat(zipped(strings.Repeat(" ", 1<<20)), MaxBody>>20+1),
		"/latin.xml":    latin,
		"/latin.xml.gz": zipped(latin),
		"/wide.txt":     "\xff\xfe" + strings.Join(strings.Split(production+"/g\n", ""), "\x00") + "\x00",
		"/rss.xml":      `<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel><link>` + production + `</link><item><title>a&nbsp;b</title><link>` + production + `/h</link><atom:link href="/no"/></item></channel></rss>`,
		"/atom.xml":     `<feed><link href="/no"/><entry><link rel="edit" href="/no"/><link href="` + production + `/i"/></entry><entry><link rel="alternate" href="/j"/></entry></feed>`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	mux.Handle("/moved.xml", http.RedirectHandler("/pages.txt", http.StatusFound))
	mux.Handle("/away.xml", http.RedirectHandler(production+"/pages.txt", http.StatusFound))
	mux.HandleFunc("/gate.xml", func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Cookie") {
		case "":
			w.Header().Set("Set-Cookie", `seen="1"`)
			http.Redirect(w, r, "/gate.xml", http.StatusFound)
		case `seen="1"`:
			w.Header().Set("Set-Cookie", "seen=2")
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, production+"/k")
		}
	})
	mux.HandleFunc("/busy.xml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	s := httptest.NewServer(mux)
	defer s.Close()
	for sitemap, want := range map[string]string{
		"/pages.xml":         "/ /a?x=1&y=2 /caf%C3%A9",
		"/index.xml":         "/b /c /d",
		"/moved.xml":         "/c /d",
		s.URL + "/pages.txt": s.URL + "/c " + s.URL + "/d",
		"/large.gz":          "/f",
		"/latin.xml":         "/caf%C3%A9",
		"/latin.xml.gz":      "/caf%C3%A9",
		"/wide.txt":          "/g",
		"/rss.xml":           "/h",
		"/atom.xml":          "/i /j",
		"/gate.xml":          "/k",
		"/busy.xml":          "fail /busy.xml answers 429: rate limited: Retry-After asks for 1m0s",
		"/away.xml":          "fail /away.xml answers 302",
		"/none.xml":          "fail /none.xml answers 404",
		"/empty.xml":         "fail it lists no path",
		"/shell.xml":         "fail /shell.xml cannot be read: it is not a sitemap",
		"/cut.xml":           "fail /cut.xml cannot be read: XML syntax error on line 1",
		"/many.txt":          "fail it lists more than the limit of 50000 paths",
		"/bomb.gz":           "fail /bomb.gz cannot be read: the body is larger than the limit of 50 MiB",
	} {
		if got := resolve(t, Source{Sitemap: sitemap}, checks.Target{BaseURL: s.URL}); got != want && (!strings.HasPrefix(want, "fail") || !strings.HasPrefix(got, want)) {
			t.Errorf("%s: got %.200q, want %q", sitemap, got, want)
		}
	}
	if got := resolve(t, Source{Sitemap: "/map.xml"}, checks.Target{BaseURL: s.URL + "/shop"}); got != "/e" {
		t.Errorf("under a folder, got %q", got)
	}
}

func TestPathsFromACommand(t *testing.T) {
	target := checks.Target{Root: t.TempDir()}
	for command, want := range map[string]string{
		`printf '\357\273\277/a\r\n\r\n# a note\r\n  /b c \r\n/a'; echo noise >&2`: "/a /b c",
		`printf '\377\376/\0a\0'`:          "/a",
		"echo /a; echo Loading":            `fail line 2 of its output: "Loading" is neither a path nor a URL; start it with / or http://`,
		"true":                             "fail it lists no path",
		"echo /a; echo so long >&2; false": "fail it exited with code 1 so long",
		"no-such-lister":                   "error no-such-lister was not found",
		"yes /a":                           "fail it prints more than the limit of 16 MiB",
	} {
		if got := resolve(t, Source{PathsFrom: command}, target); got != want && (want[0] == '/' || !strings.HasPrefix(got, want)) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
