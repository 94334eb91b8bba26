package agents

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

// Preload is how much of an MCP server an agent puts in its first request.
type Preload int

// Each Preload includes the server's instructions.
const (
	ToolSchemas Preload = iota
	ToolNames
	InstructionsOnly
)

// MCPServer is an entry in an agent's settings. It has a Command or a URL.
type MCPServer struct {
	Name, File   string
	Command      []string
	Dir, URL     string
	Env, Headers map[string]string
	// SSE selects the transport that preceded streamable HTTP.
	SSE bool
	// The agent gets the tools in Include, or all if it is empty, except those in Exclude.
	Include, Exclude []string
	Preload          Preload
	alwaysLoad       bool
}

// variableSyntax matches a reference to an environment variable. The first or the
// last group is its name, and the second its default. A nil one expands nothing.
type variableSyntax func() *regexp.Regexp

var (
	bracedVariable = lazyre.New(`\$\{(\w+)(?::-([^}]*))?\}`)
	shellVariable  = lazyre.New(`\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)`)
)

func (s variableSyntax) expand(text string) string {
	if s == nil {
		return text
	}
	return s().ReplaceAllStringFunc(text, func(reference string) string {
		m := s().FindStringSubmatch(reference)
		return cmp.Or(os.Getenv(cmp.Or(m[1], m[len(m)-1])), m[2])
	})
}

// servers returns the enabled servers under key, sorted by name. A later layer overrides an earlier one.
func (ls layers) servers(key string, variables variableSyntax) []MCPServer {
	byName := map[string]MCPServer{}
	for _, l := range ls.get(key) {
		for name, entry := range l.value.Map() {
			if entry.Get("enabled").Type == gjson.False || entry.Get("disabled").Type == gjson.True {
				delete(byName, name)
			} else {
				byName[name] = parseServer(name, l.file, entry, variables)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b MCPServer) int { return strings.Compare(a.Name, b.Name) })
}

// parseServer accepts the keys of all agents, because no key has two meanings.
func parseServer(name, file string, entry gjson.Result, variables variableSyntax) MCPServer {
	list := layers{{value: entry}}.list
	table := func(keys ...string) map[string]string {
		values := map[string]string{}
		for _, key := range keys {
			for name, value := range entry.Get(key).Map() {
				values[name] = variables.expand(value.String())
			}
		}
		return values
	}
	s := MCPServer{
		Name: name, File: file, Dir: variables.expand(entry.Get("cwd").Str), Env: table("env", "environment"),
		URL:     variables.expand(cmp.Or(entry.Get("httpUrl").Str, entry.Get("url").Str)),
		Headers: table("headers", "http_headers"), alwaysLoad: entry.Get("alwaysLoad").Bool(),
		Include: list("enabled_tools", "includeTools"), Exclude: list("disabled_tools", "excludeTools"),
	}
	if entry.Get("tools").IsArray() {
		s.Include = list("tools")
	}
	s.SSE = entry.Get("type").Str == "sse" || entry.Get("type").Str != "http" && strings.HasSuffix(s.URL, "/sse")
	for _, word := range list("command", "args") {
		s.Command = append(s.Command, variables.expand(word))
	}
	for header, variable := range table("env_http_headers") {
		s.Headers[header] = os.Getenv(variable)
	}
	if variable := entry.Get("bearer_token_env_var").Str; variable != "" {
		s.Headers["Authorization"] = "Bearer " + os.Getenv(variable)
	}
	return s
}

func withoutServers(servers []MCPServer, names []string) []MCPServer {
	return slices.DeleteFunc(servers, func(s MCPServer) bool { return slices.Contains(names, s.Name) })
}
