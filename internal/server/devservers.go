package server

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/web"
)

// This file recognises particular development servers by what they print.

// compilesOnDemand matches the output of a server that compiles each page on its first request.
var compilesOnDemand = lazyre.New(`(?i)\b(?:next dev|turbopack|compil(?:ing|ed)|vite v\d|nuxt \d|astro +v\d|webpack|application starting in development)`)

// forwardsPorts matches a command whose port may accept connections long before the app behind it does.
var forwardsPorts = lazyre.New(`\b(?:docker|podman|nerdctl|kubectl|ssh|socat)\b`)

// SilentReloader describes a server that loads changed files by the next request, and logs nothing when they change.
type SilentReloader struct {
	// Delay is how long its file watcher may take to see a change.
	Delay time.Duration
}

func traitsOf(output, dir string) Traits {
	traits := Traits{Compiles: compilesOnDemand().MatchString(output)}
	switch {
	case strings.Contains(output, "application starting in development"):
		// Rails compares file times at each request, unless it is set to use the listen gem's thread.
		traits.Reloader = new(SilentReloader)
		if settings, _ := textfile.Read(filepath.Join(dir, "config", "environments", "development.rb"), 1<<20); eventedWatcher().MatchString(settings) {
			traits.Reloader.Delay = 500 * time.Millisecond
		}
	case nextDevBanner().MatchString(output):
		traits.Reloader = &SilentReloader{Delay: 500 * time.Millisecond}
	}
	return traits
}

var (
	eventedWatcher = lazyre.New(`(?m)^[^#\n]*EventedFileUpdateChecker`)
	nextDevBanner  = lazyre.New(`(?s)\bnext dev\b.*Next\.js \d|Next\.js [\d.]+ \((?:Turbopack|webpack)\)`)
)

// isDatabaseStarting recognises PostgreSQL 12 and later between listening and "ready to accept connections",
// when it turns clients away. After "redirecting log output" it logs to a file.
func isDatabaseStarting(output string) bool {
	start := strings.LastIndex(output, "starting PostgreSQL ")
	return start >= 0 && !text.ContainsAny(output[start:], "ready to accept", "redirecting log output", "ending log output to stderr")
}

// isLoadingScreen recognises the 503 that Nuxt 4.7 sends until it has built the app.
func isLoadingScreen(r web.Response) bool {
	return r.Status == http.StatusServiceUnavailable && bytes.Contains(r.Body, []byte("nuxt-loader-bar"))
}

// watcherReportsCrash recognises the notice of a file watcher that keeps running after the server has crashed.
func watcherReportsCrash(output string) bool {
	return text.ContainsAny("\n"+output,
		"\nFailed running '",                       // node --watch, in Node 20
		"\n[nodemon] app crashed",                  // nodemon 3.1
		"\nException in thread django-main-thread", // the reloader of Django 3.2
		"\nApplication bundle generation failed",   // ng serve, in Angular 22
	)
}

const nextAlreadyRunning = "Another next dev server is already running"

// secondInstanceHint returns the remedy for a server that refuses to run beside the developer's own.
// Rails 6.1, Vite 8.4, Nuxt 4.7, Astro 7.5 and Next.js 16.5 each lock the project.
func secondInstanceHint(output string) string {
	switch {
	case strings.Contains(output, "A server is already running"):
		return "another Rails server holds the pid file; add -P tmp/pids/verify-$PORT.pid to run"
	case strings.Contains(output, "Found another Vite"):
		return "another Vite server runs in this project; add --bypass-lock to run"
	case strings.Contains(output, "Another Nuxt dev server"):
		return `another Nuxt server runs in this project; set env = { NUXT_IGNORE_LOCK = "1" }`
	case strings.Contains(output, "Another astro dev server"):
		return "another Astro server runs in this project; add --ignore-lock to run"
	case strings.Contains(output, nextAlreadyRunning), strings.Contains(output, "another instance of next dev running"):
		return "another next dev server runs in this project; stop it, or set its url with reuse = true"
	default:
		return ""
	}
}

var nextDirLine = lazyre.New(`(?m)^- Dir: +(.+?)\s*$`)

// findRunningNext finds the server that made ours exit. Next.js 16.5 allows one dev server per
// project, and the running one serves the same files.
func findRunningNext(ctx context.Context, dir, output string) (*url.URL, bool) {
	if !strings.Contains(output, nextAlreadyRunning) {
		return nil, false
	}
	if m := nextDirLine().FindStringSubmatch(output); m != nil {
		dir = m[1] // the command may have changed directory
	}
	address, ok := nextAddress(dir)
	return address, ok && isListening(ctx, address)
}

func nextAddress(dir string) (*url.URL, bool) {
	lock, _ := textfile.Read(filepath.Join(dir, ".next", "dev", "lock"), 1<<16)
	address, err := parseBase(gjson.Get(lock, "appUrl").Str)
	return address, err == nil && web.IsLocal(address.Hostname())
}
