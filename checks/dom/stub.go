package dom

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
)

// Stub answers a page's requests in the server's place.
type Stub struct {
	// URL is a path on any of the app's origins, or a whole URL. It matches as the url assertion does.
	URL string `toml:"url" json:"url" expand:"true"`
	// Method is any method if empty, and Status 200 if zero.
	Method string `toml:"method" json:"method,omitempty"`
	Status int    `toml:"status" json:"status,omitempty"`
	Body   string `toml:"body" json:"body,omitempty" expand:"true"`
}

var methodName = lazyre.New(`^[A-Za-z-]*$`)

// Validate names the first key that is wrong.
func (s Stub) Validate() error {
	switch _, err := url.Parse(s.URL); {
	case s.URL == "":
		return errors.New(`url: missing; write what the stub answers, as in { url = "/api/rates", status = 500 }`)
	case err != nil || !strings.HasPrefix(s.URL, "/") && !urls.IsHTTP(s.URL):
		return fmt.Errorf(`url: %q is neither a path nor a URL; write one such as "/api/users/*"`, s.URL)
	case !methodName().MatchString(s.Method):
		return fmt.Errorf(`method: %q is no method; write one such as "POST"`, s.Method)
	case s.Status != 0 && (s.Status < 200 || s.Status > 599):
		return fmt.Errorf("status: no response has the status %d; write one from 200 to 599", s.Status)
	default:
		return nil
	}
}

func (s Stub) String() string {
	return strings.TrimSpace(strings.ToUpper(s.Method) + " " + s.URL)
}

// contentType goes by what the page asks for, then by the body and the URL.
func (s Stub) contentType(r tab.Request) string {
	byExtension := mime.TypeByExtension(path.Ext(urls.StripQuery(r.URL)))
	switch {
	case r.Kind == proto.NetworkResourceTypeScript:
		return "text/javascript; charset=utf-8"
	case r.Kind == proto.NetworkResourceTypeStylesheet:
		return "text/css; charset=utf-8"
	case r.Kind == proto.NetworkResourceTypeEventSource || strings.HasPrefix(s.Body, "data: ") || strings.HasPrefix(s.Body, "event: "):
		return "text/event-stream"
	case json.Valid([]byte(s.Body)):
		return "application/json"
	case r.Kind == proto.NetworkResourceTypeImage && strings.Contains(s.Body, "<svg"):
		return "image/svg+xml"
	case byExtension != "":
		return byExtension
	case r.Kind == proto.NetworkResourceTypeDocument:
		return "text/html; charset=utf-8"
	default:
		return http.DetectContentType([]byte(s.Body))
	}
}

// stubServer answers the requests of one visit. It is safe for concurrent use.
type stubServer struct {
	stubs   []Stub
	app     urls.App
	baseURL string

	mu   sync.Mutex
	uses []stubUse // one for each stub
}

// stubUse says whether a stub has answered, or else what came closest.
type stubUse struct {
	hasAnswered, isShadowed bool
	nearest                 tab.Request
	nearness                int
}

func (s *stubServer) matches(stub Stub, method, address string) bool {
	at, err := url.Parse(address)
	if err != nil || stub.Method != "" && !strings.EqualFold(stub.Method, method) {
		return false
	}
	if s.app.IsFirstParty(address) {
		return matchesURL(at, stub.URL, at, s.baseURL)
	}
	return matchesURL(at, stub.URL, s.app.Home, s.baseURL)
}

// find returns the index of the first stub that matches, or -1.
func (s *stubServer) find(method, address string) int {
	return slices.IndexFunc(s.stubs, func(stub Stub) bool { return s.matches(stub, method, address) })
}

func (s *stubServer) isStubbed(method, address string) bool {
	return s.find(method, address) >= 0
}

func (s *stubServer) respond(r tab.Request) *tab.Response {
	i := s.find(r.Method, r.URL)
	s.mu.Lock()
	defer s.mu.Unlock()
	for n, stub := range s.stubs {
		use := &s.uses[n]
		use.hasAnswered = use.hasAnswered || n == i && !r.IsPreflight
		use.isShadowed = use.isShadowed || i >= 0 && n > i && s.matches(stub, r.Method, r.URL)
		if nearness := s.nearness(stub, r); nearness > use.nearness {
			use.nearest, use.nearness = r, nearness
		}
	}
	if i < 0 {
		return nil
	}
	return &tab.Response{Status: cmp.Or(s.stubs[i].Status, http.StatusOK), ContentType: s.stubs[i].contentType(r), Body: s.stubs[i].Body}
}

// misses names the stubs that have answered nothing.
func (s *stubServer) misses() (misses []miss) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, stub := range s.stubs {
		if !s.uses[i].hasAnswered {
			misses = append(misses, miss{Miss: fmt.Sprintf("no request matched the stub %s; %s", stub, s.explain(s.uses[i]))})
		}
	}
	return misses
}

func (s *stubServer) explain(use stubUse) string {
	switch {
	case use.isShadowed:
		return "an earlier stub answers it, so put this one first"
	case use.nearness == 0:
		return "the page fetched no data"
	default:
		return "nearest: " + use.nearest.Method + " " + s.app.Short(use.nearest.URL)
	}
}

// nearness is zero for a request that is neither for data, as stubs usually are, nor has a similar URL.
func (s *stubServer) nearness(stub Stub, r tab.Request) int {
	const similar = 60
	percent := sharedPairs(urls.StripQuery(stub.URL), urls.StripQuery(s.app.Short(r.URL)))
	switch {
	case r.Kind == proto.NetworkResourceTypeFetch || r.Kind == proto.NetworkResourceTypeXHR:
		return percent + similar
	case percent < similar:
		return 0
	default:
		return percent
	}
}

// sharedPairs returns the percentage of a's pairs of adjacent bytes that are also in b.
func sharedPairs(a, b string) (percent int) {
	for i := 1; i < len(a); i++ {
		if strings.Contains(b, a[i-1:i+1]) {
			percent += 100
		}
	}
	return percent / max(len(a)-1, 1)
}
