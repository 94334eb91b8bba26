package route

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

func serveTLS(t *testing.T, handler http.Handler) string {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	return s.URL
}

func echoHeaders(w http.ResponseWriter, r *http.Request) {
	if to := r.FormValue("to"); to != "" {
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		return
	}
	fmt.Fprintf(w, "(%s|%s|%s)", r.Header.Get("X-Stage"), r.UserAgent(), r.Header.Get("Cookie"))
}

func TestAServersHeadersGoToItAlone(t *testing.T) {
	target, second, stranger := serve(t, http.HandlerFunc(echoHeaders)), serve(t, http.HandlerFunc(echoHeaders)).BaseURL, serve(t, http.HandlerFunc(echoHeaders)).BaseURL
	target.Origins = map[string]checks.Origin{
		target.BaseURL: {Headers: map[string]string{"x-stage": "first", "User-Agent": "staging", "Cookie": "gate=open; lang=en"}},
		second:         {Headers: map[string]string{"X-Stage": "second"}},
	}
	for _, c := range []struct {
		path string
		Settings
		sent string
	}{
		{"/", Settings{}, "(first|staging|gate=open; lang=en)"},
		{"/", Settings{Headers: map[string]string{"X-STAGE": "own", "Cookie": "lang=de"}}, "(own|staging|lang=de; gate=open)"},
		{"/?to=/next", Settings{Redirect: "/next"}, "(first|staging|gate=open; lang=en)"},
		{"/?to=" + second, Settings{Redirect: second}, "(second|verify|)"},
		{"/?to=" + stranger, Settings{Redirect: stranger}, "(|verify|)"},
		{stranger, Settings{}, "(|verify|)"},
	} {
		c.Contains = []string{c.sent}
		want(t, run(t, c.Settings, c.path, target), "pass *")
	}
}

func TestInsecureAcceptsOneOriginsCertificate(t *testing.T) {
	own, other := serveTLS(t, http.HandlerFunc(echoHeaders)), serveTLS(t, http.HandlerFunc(echoHeaders))
	target := checks.Target{BaseURL: own, Origins: map[string]checks.Origin{own: {Insecure: true}}}
	want(t, run(t, Settings{}, "/", target), "pass 200 *")
	want(t, run(t, Settings{Redirect: other, Contains: []string{"verify"}}, "/?to="+other, target), "error the certificate of "+other+" is not trusted; set insecure = true *")
}

func TestASitemapIsFetchedAsItsServerRequires(t *testing.T) {
	address := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "https://shop.example/%s\n", r.Header.Get("X-Stage"))
	}))
	origins := map[string]checks.Origin{address: {Insecure: true, Headers: map[string]string{"X-Stage": "beta"}}}
	paths, blocked := web.Source{Sitemap: "/sitemap.txt"}.Resolve(t.Context(), checks.Target{BaseURL: address, Origins: origins})
	if !slices.Equal(paths, []string{"/beta"}) {
		t.Errorf("got %q, %+v", paths, blocked)
	}
}
