package checks

import "net/http"

// Session is a signed-in browser's state.
type Session struct {
	// Cookies apply to the host in their Domain. A leading dot includes its subdomains.
	Cookies []*http.Cookie
	// LocalStorage holds keys and values by origin.
	LocalStorage map[string]map[string]string
	// Headers holds the headers that the browser adds to its requests, by origin.
	Headers map[string]map[string]string
}
