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

// SilentReloader describes a server that loads changed files by the next request, and may log nothing when they change.
type SilentReloader struct {
	// Delay is how long its file watcher may take to see a change.
	Delay time.Duration
}

func traitsOf(output, dir string) Traits {
	traits := Traits{Compiles: compilesOnDemand().MatchString(output)}
	banner := silentBanner().FindStringSubmatch(output)
	if banner == nil || strings.Contains(output, "optimized production build") {
		return traits
	}
	traits.Reloader = &SilentReloader{Delay: 500 * time.Millisecond}
	if strings.TrimSpace(banner[1]) != "" {
		traits.Reloader.Delay = signLimit // foreman or concurrently prefixes the line, and also runs other watchers
	} else if settings, _ := textfile.Read(filepath.Join(dir, "config", "environments", "development.rb"), 1<<20); settings != "" && !eventedWatcher().MatchString(settings) {
		traits.Reloader.Delay = 0 // Rails compares the files' times at each request
	}
	return traits
}

var (
	// silentBanner matches the first output of Rails in development and of next dev, after any prefix.
	silentBanner   = lazyre.New(`(?m)^(.*)(?:=> Rails \S+ application starting in development|▲ Next\.js \S+ \((?:Turbopack|webpack)\))`)
	eventedWatcher = lazyre.New(`(?m)^[^#\n]*EventedFileUpdateChecker`)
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
