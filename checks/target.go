package checks

import (
	"context"
	"io"
)

// Target is everything that a kind of check knows about the project.
type Target struct {
	// Root is the project's absolute directory. Failures' paths are relative to it.
	Root string
	// Secrets are values that must not reach a result or a log.
	Secrets []string
	// IsFixture, if set, recognises the made-up credentials of the project's tests.
	IsFixture func(value string) bool
	// AddSecrets, if set, receives the credentials that the app returns, so that they are also redacted in its
	// log and in later checks.
	AddSecrets func(secrets []string)

	// Files replace {files} in a command. They are relative to Root.
	Files []string
	// KeepAll raises the limit on the failures that are kept, so that each can be compared with checks.baseline.
	KeepAll bool
	// Output, if set, receives a command's redacted output.
	Output io.Writer

	// Variables are what the run adds to a command's environment: its servers' addresses, its captures and its folder.
	Variables map[string]string

	// BaseURL is the server's address, without a trailing slash. It is empty when the check's path is an absolute URL.
	BaseURL string
	// OtherServers are those whose output Log has too.
	OtherServers []OtherServer
	// Dir is the server's absolute working directory. Paths in its stack traces may be relative to it.
	Dir string
	// Started is set when this run started the server.
	Started bool
	// Compiles is set when the server compiles each page on its first request.
	Compiles bool
	// Log is nil when the server's output is not available.
	Log ServerLog
	// LogPath is the Result.Log of a failure on this server, or "".
	LogPath string
	// Session is the state that the check's login produced.
	Session Session
	// Origins holds the headers and insecure keys of the servers, by scheme://host:port.
	Origins map[string]Origin
}

// OtherServer is an HTTP server that a check needs besides its own.
type OtherServer struct {
	// Origin is its scheme://host:port. Variable names the variable with its address, or is "" if that is fixed.
	Origin, Variable string
	LogPath          string
}

// ServerLog gives access to what a server prints.
type ServerLog interface {
	// Follow returns a function that reads everything logged since Follow was called, without escape codes.
	Follow() func() string
	// BeginRequest counts a request as in flight until end is called.
	BeginRequest() (end func())
	// RunExclusive calls do once no request is in flight, so that do caused whatever is logged. It may give up instead.
	RunExclusive(ctx context.Context, do func(context.Context))
}

// Origin says how to speak to one server.
type Origin struct {
	// Headers go with every request to it, and to no other. A check's own header of the same name wins.
	Headers map[string]string
	// Insecure accepts its certificate.
	Insecure bool
}
