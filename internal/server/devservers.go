package server

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/web"
)

// This file holds what is known of particular development servers, from what they print.

var compiler = lazyre.New(`(?i)\b(?:next dev|turbopack|compil(?:ing|ed)|vite v\d|nuxt \d|astro +v\d|webpack|application starting in development)`)

func compilesOnDemand(output string) bool {
	return compiler().MatchString(output)
}

// stillLoading recognises the screen with which Nuxt answers until it has built the app.
func stillLoading(r web.Response) bool {
	return r.Status == http.StatusServiceUnavailable && bytes.Contains(r.Body, []byte("nuxt-loader-bar"))
}

// supervisorGaveUp recognises a file watcher that lives on after the server in it has crashed.
func supervisorGaveUp(output string) bool {
	return slices.ContainsFunc([]string{
		"Failed running '",                       // node --watch
		"[nodemon] app crashed",                  // nodemon
		"Exception in thread django-main-thread", // Django's reloader
		"Application bundle generation failed",   // ng serve
	}, func(notice string) bool {
		return strings.HasPrefix(output, notice) || strings.Contains(output, "\n"+notice)
	})
}

const secondNext = "Another next dev server is already running"

// secondCopy gives the remedy for a server that refuses to run beside the developer's own.
func secondCopy(output string) string {
	switch {
	case strings.Contains(output, "A server is already running"):
		return "another Rails server holds the pid file; add -P tmp/pids/verify-$PORT.pid to run"
	case strings.Contains(output, "Found another Vite"):
		return "another Vite server runs in this project; add --bypass-lock to run"
	case strings.Contains(output, "Another Nuxt dev server"):
		return `another Nuxt server runs in this project; set env = { NUXT_IGNORE_LOCK = "1" }`
	case strings.Contains(output, "Another astro dev server"):
		return "another Astro server runs in this project; add --ignore-lock to run"
	case strings.Contains(output, secondNext), strings.Contains(output, "another instance of next dev running"):
		return "another next dev server runs in this project; stop it, or set its url with reuse = true"
	default:
		return ""
	}
}

var nextFolder = lazyre.New(`(?m)^- Dir: +(.+?)\s*$`)

// runningNext finds the server that ours gave way to: Next.js allows a project
// one development server, which serves the same files.
func runningNext(ctx context.Context, folder, output string) (*url.URL, bool) {
	if !strings.Contains(output, secondNext) {
		return nil, false
	}
	if m := nextFolder().FindStringSubmatch(output); m != nil {
		folder = m[1] // the command may have changed folders
	}
	address, ok := nextAddress(folder)
	return address, ok && accepts(ctx, web.HostPort(address))
}

func nextAddress(folder string) (*url.URL, bool) {
	lock, _ := textfile.Read(filepath.Join(folder, ".next", "dev", "lock"), 1<<16)
	address, err := parseBase(gjson.Get(lock, "appUrl").Str)
	return address, err == nil && web.IsLocal(address.Hostname())
}
