package budget

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/tokens"
)

// listing is what a server offers an agent.
type listing struct {
	instructions string
	tools        []*mcp.Tool
	err          error
}

const serversAtOnce = 4

func (r *Report) addServers(ctx context.Context, options Options, servers []server) {
	listings := make([]listing, len(servers))
	if options.Ask {
		var all sync.WaitGroup
		turns := make(chan struct{}, serversAtOnce)
		for i, s := range servers {
			turns <- struct{}{}
			all.Go(func() {
				listings[i] = s.ask(ctx, options)
				<-turns
			})
		}
		all.Wait()
	} else if len(servers) > 0 {
		r.Hints = append(r.Hints, "--mcp starts the MCP servers and measures them")
	}
	for i, s := range servers {
		r.Rows = append(r.Rows, s.rows(r.Agent, listings[i], options.Ask)...)
		browserTool := func(tool *mcp.Tool) bool { return tool.Name == "browser_navigate" || tool.Name == "navigate_page" }
		if s.drivesBrowser() || slices.ContainsFunc(listings[i].tools, browserTool) {
			r.Hints = append(r.Hints, s.name+" drives a browser; for checking pages, [[dom]] in checks.toml and `verify page` can replace it")
		}
	}
}

func (s server) rows(agent string, l listing, asked bool) []Row {
	row := Row{Group: groupMCP, Name: s.name, Unmeasured: true}
	switch {
	case !asked && s.loads != toolSchemas:
		row.Note = fmt.Sprintf("from %s; not started; %s defers its schemas", s.file, agent)
		return []Row{row}
	case !asked:
		row.Note = fmt.Sprintf("from %s; not started", s.file)
		return []Row{row}
	case l.err != nil:
		row.Note = fmt.Sprintf("from %s; not measured: %v", s.file, l.err)
		return []Row{row}
	}
	row.Unmeasured, row.Tokens = false, tokens.Count(schemas(l.tools))
	row.Note = fmt.Sprintf("from %s; schemas of %s", s.file, phrase.Count(len(l.tools), "tool"))
	if s.loads == toolSchemas {
		row.Tokens += tokens.Count(l.instructions)
		return []Row{row}
	}
	row.Deferred, row.Note = true, row.Note+fmt.Sprintf("; %s defers them until a tool is needed", agent)
	return []Row{row, s.stub(l)}
}

// stub is what stands in the first request for a server whose schemas are deferred.
func (s server) stub(l listing) Row {
	row := Row{Group: groupMCP, Name: s.name + " (up front)", Note: "its name and instructions"}
	lines := []string{s.name, l.instructions}
	if s.loads == toolNames {
		row.Note = "its tools' names and its instructions"
		for _, tool := range l.tools {
			lines = append(lines, "mcp__"+s.name+"__"+tool.Name)
		}
	}
	row.Tokens = tokens.Count(strings.Join(lines, "\n"))
	return row
}

// schemas is the tools as compact JSON. Escaping <, > and & would inflate the count.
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
