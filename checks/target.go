package checks

import (
	"context"
	"io"
	"net/http"
)

// Target is all that a kind knows of the project that it checks.
type Target struct {
	// Root is the project's absolute folder. Places are relative to it.
	Root string
	// Secrets are values that must not reach a result or a log.
	Secrets []string
	// IsFixture, if set, recognises the made-up credentials of the project's tests.
	IsFixture func(value string) bool
	// Issued, if set, is told of the credentials that an app hands out, so that
	// they are masked in its log and in later checks too.
	Issued func(secrets []string)

	// Files are what {files} stands for in a command, relative to Root.
	Files []string
	// Output, if set, receives a command's redacted output.
	Output io.Writer

	// BaseURL is the server's address, without a final slash. It is empty when
	// the check's path is a whole URL.
	BaseURL string
	// Dir is the absolute folder that the server runs in, and that its places may be relative to.
	Dir string
	// Started is set when this run started the server.
	Started bool
	// Compiles is set when the server builds each page when it is first asked for.
	Compiles bool
	// Log is nil when the server's output is out of reach.
	Log ServerLog
	// Session is what the check's login left behind.
	Session Session
}

// ServerLog gives access to what a server prints.
type ServerLog interface {
	// Follow marks the log's present end. Each call of the returned function
	// gives the text written since that mark, without escape codes.
	Follow() func() string
	// Visit counts a request as under way until end is called. Alone calls do
	// while none is, so that what is logged meanwhile is do's own, or else gives up.
	Visit() (end func())
	Alone(ctx context.Context, do func(context.Context))
}

// Session is a signed-in browser's state.
type Session struct {
	// Cookies hold for their Domain: that host alone, or with a leading dot
	// its subdomains too.
	Cookies []*http.Cookie
	// LocalStorage holds keys and values by origin.
	LocalStorage map[string]map[string]string
	// Headers holds names and values that a browser adds to its requests, by origin.
	Headers map[string]map[string]string
}
