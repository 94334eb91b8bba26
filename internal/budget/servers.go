package budget

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
)

// upFront is how much of a server an agent puts in its first request.
type upFront int

const (
	toolSchemas upFront = iota
	toolNames
	serverNote
)

// server is an MCP server in an agent's settings.
type server struct {
	name, file string
	command    []string
	dir        string
	env        map[string]string
	url        string
	// sse is the transport that came before streamable HTTP.
	sse     bool
	headers map[string]string
	// Only the tools in only, if any, and none in except reach the agent.
	only, except []string
	alwaysLoad   bool
	loads        upFront
}

// syntax matches an agent's way of writing a variable: its name, then any default.
type syntax func() *regexp.Regexp

var (
	bracedVariable = lazyre.New(`\$\{(\w+)(?::-([^}]*))?\}`)
	anyVariable    = lazyre.New(`\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)`)
	envVariable    = lazyre.New(`\{env:(\w+)()\}`)
)

func (s syntax) expand(text string) string {
	if s == nil {
		return text
	}
	return s().ReplaceAllStringFunc(text, func(reference string) string {
		m := s().FindStringSubmatch(reference)
		return cmp.Or(os.Getenv(cmp.Or(m[1], m[len(m)-1])), m[2])
	})
}

// servers gives the enabled servers under key, by name. A later layer's replaces an earlier one's.
func (ls layers) servers(key string, variables syntax) []server {
	byName := map[string]server{}
	for _, l := range ls.within(key) {
		for name, entry := range l.value.Map() {
			if entry.Get("enabled").Type == gjson.False || entry.Get("disabled").Type == gjson.True {
				delete(byName, name)
			} else {
				byName[name] = newServer(name, l.file, entry, variables)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b server) int { return strings.Compare(a.name, b.name) })
}

// newServer reads the keys of every agent, since no two use one for different things.
func newServer(name, file string, entry gjson.Result, variables syntax) server {
	list := func(keys ...string) []string { return layers{{value: entry}}.all(keys...) }
	table := func(keys ...string) map[string]string {
		values := map[string]string{}
		for _, key := range keys {
			for name, value := range entry.Get(key).Map() {
				values[name] = variables.expand(value.String())
			}
		}
		return values
	}
	s := server{
		name: name, file: file, dir: variables.expand(entry.Get("cwd").Str), env: table("env", "environment"),
		url:     variables.expand(cmp.Or(entry.Get("httpUrl").Str, entry.Get("url").Str)),
		headers: table("headers", "http_headers"), alwaysLoad: entry.Get("alwaysLoad").Bool(),
		only: list("enabled_tools", "includeTools"), except: list("disabled_tools", "excludeTools"),
	}
	if entry.Get("tools").IsArray() {
		s.only = list("tools")
	}
	s.sse = entry.Get("type").Str == "sse" || entry.Get("type").Str != "http" && strings.HasSuffix(s.url, "/sse")
	for _, word := range list("command", "args") {
		s.command = append(s.command, variables.expand(word))
	}
	for header, variable := range table("env_http_headers") {
		s.headers[header] = os.Getenv(variable)
	}
	if variable := entry.Get("bearer_token_env_var").Str; variable != "" {
		s.headers["Authorization"] = "Bearer " + os.Getenv(variable)
	}
	return s
}

func without(servers []server, names []string) []server {
	return slices.DeleteFunc(servers, func(s server) bool { return slices.Contains(names, s.name) })
}

func (s server) offers(tool string) bool {
	return !slices.Contains(s.except, tool) && (len(s.only) == 0 || slices.Contains(s.only, "*") || slices.Contains(s.only, tool))
}

var browserWord = lazyre.New(`(?i)playwright|puppeteer|chrome-?devtools|selenium|browser-?(mcp|use|base|tools)|agent-browser|^browser\b`)

func (s server) drivesBrowser() bool {
	return browserWord().MatchString(s.name + " " + strings.Join(s.command, " "))
}
