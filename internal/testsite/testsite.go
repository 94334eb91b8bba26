// Package testsite is a web app for testing and benchmarking page checkers.
//
// It serves ten healthy pages, a JavaScript-rendered page, a login flow and a
// set of seeded faults under /broken/. Every response is deterministic and
// nothing is loaded from another host.
package testsite

import (
	"fmt"
	"net/http"
	"time"
)

// Handler returns the whole site, with delay added to every request.
func Handler(delay time.Duration) http.Handler {
	mux := http.NewServeMux()
	addPages(mux)
	addAssets(mux)
	addSPA(mux)
	addLogin(mux)
	addFaults(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pause(r, delay) {
			mux.ServeHTTP(w, r)
		}
	})
}

// pause waits for d and reports whether the client is still connected.
func pause(r *http.Request, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-r.Context().Done():
		return false
	}
}

const htmlType = "text/html; charset=utf-8"

// fixed returns a handler that always gives the same response.
func fixed(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// fixedPage returns a handler that serves body inside the site layout.
func fixedPage(heading, body string) http.HandlerFunc {
	return fixed(http.StatusOK, htmlType, layout(heading, body))
}
