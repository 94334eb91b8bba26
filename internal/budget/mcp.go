package budget

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/tokens"
)

type server agents.MCPServer

// listing is what an MCP server sends an agent, or the error from asking it.
type listing struct {
	instructions string
	tools        []*mcp.Tool
	err          error
}

const maxParallelServers = 4

var browserServer = lazyre.New(`(?i)playwright|puppeteer|chrome-?devtools|selenium|browser-?(mcp|use|base|tools)|agent-browser|^browser\b`)

func (r *Report) addServers(ctx context.Context, options Options, servers []agents.MCPServer) {
	listings := make([]listing, len(servers))
	if options.StartServers {
		var group errgroup.Group
		group.SetLimit(maxParallelServers)
		for i, s := range servers {
			group.Go(func() error {
				listings[i] = server(s).fetchTools(ctx, options)
				return nil
			})
		}
		_ = group.Wait() // each listing holds its own error
	} else if len(servers) > 0 {
		r.Hints = append(r.Hints, "--mcp starts the MCP servers and measures them")
	}
	for i, s := range servers {
		r.Rows = append(r.Rows, server(s).rows(r.Agent, listings[i], options.StartServers)...)
		isBrowserTool := func(tool *mcp.Tool) bool { return tool.Name == "browser_navigate" || tool.Name == "navigate_page" }
		if browserServer().MatchString(s.Name+" "+strings.Join(s.Command, " ")) || slices.ContainsFunc(listings[i].tools, isBrowserTool) {
			r.Hints = append(r.Hints, s.Name+" drives a browser; for checking pages, [[dom]] in checks.toml and `verify page` can replace it")
		}
	}
}

func (s server) rows(agent string, l listing, started bool) []Row {
	if !started || l.err != nil {
		reason := "not started"
		if started {
			reason = "not measured: " + l.err.Error()
		} else if s.Preload != agents.ToolSchemas {
			reason += "; " + agent + " defers its schemas"
		}
		return []Row{{Group: groupMCP, Name: s.Name, Unmeasured: true, Note: "from " + s.File + "; " + reason}}
	}
	row := Row{Group: groupMCP, Name: s.Name, Tokens: tokens.Count(schemas(l.tools))}
	row.Note = fmt.Sprintf("from %s; schemas of %s", s.File, phrase.Count(len(l.tools), "tool"))
	if s.Preload == agents.ToolSchemas {
		row.Tokens += tokens.Count(l.instructions)
		return []Row{row}
	}
	row.Deferred, row.Note = true, row.Note+fmt.Sprintf("; %s defers them until a tool is needed", agent)
	return []Row{row, s.preloadRow(l)}
}

// preloadRow counts what the first request has of a server whose schemas are deferred.
func (s server) preloadRow(l listing) Row {
	row := Row{Group: groupMCP, Name: s.Name + " (up front)", Note: "its name and instructions"}
	lines := []string{s.Name, l.instructions}
	if s.Preload == agents.ToolNames {
		row.Note = "its tools' names and its instructions"
		for _, tool := range l.tools {
			lines = append(lines, "mcp__"+s.Name+"__"+tool.Name)
		}
	}
	row.Tokens = tokens.Count(strings.Join(lines, "\n"))
	return row
}

// schemas encodes the tools as compact JSON. Escaping <, > and & would inflate the count.
func schemas(tools []*mcp.Tool) string {
	if len(tools) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tools) // they were decoded from JSON
	return text.String()
}
