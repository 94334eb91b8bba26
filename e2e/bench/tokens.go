//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/verify/verify/internal/tokens"
)

// printTokens prints the tokens that an agent spends on checking ten pages, and on the prompt of a
// passing project.
func printTokens() {
	dir := must(os.MkdirTemp("", "verify-bench-"))
	defer os.RemoveAll(dir)
	site, all := serve(0), pages(10)
	write(dir, "checks.toml", noOps+serverTable(site)+routesTable(all)+domTables(all))
	summary, _ := command{dir: dir, args: []string{*verify, "dom"}, wantOutput: allPassed(10)}.run()
	prompt := command{dir: dir, args: []string{*verify, "prompt"}, wantOutput: "DOM Verification"}
	prompt.run()
	state, _ := prompt.run() // the longest form, with every kind marked as cached

	fmt.Println("\n| Ten pages through | Calls | Tokens of requests | Tokens of replies |\n| --- | --: | --: | --: |")
	fmt.Printf("| `verify dom` | 0 | 0 | %d |\n", tokens.Count(summary))
	for _, method := range mcpMethods(dir) {
		requests, replies := method.cost(dir, site, all)
		fmt.Printf("| %s | %d | %d | %d |\n", method.name, 2*len(all), requests, replies)
	}
	fmt.Printf("\nThe state of a green project with all four kinds is %d tokens in a prompt (goal: 150).\n", tokens.Count(state))
}

type arguments = map[string]any

type call struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

// mcpMethod is one way for an agent to inspect a page through an MCP server.
type mcpMethod struct {
	name              string
	server            []string
	navigate, inspect call
}

// probe reads only the three asserted values, which is the cheapest way to use any of the servers.
const probe = `[document.querySelector("h1").innerText, document.querySelector("nav").checkVisibility(), document.title]`

func mcpMethods(dir string) []mcpMethod {
	write(dir, "playwright.json", string(must(json.Marshal(arguments{
		"browser": arguments{"browserName": "chromium", "launchOptions": arguments{"args": peerBrowserArgs()}},
	}))))
	chromium := must(exec.LookPath("chromium"))
	playwright := []string{"playwright-mcp", "--headless", "--isolated", "--executable-path", chromium, "--config", "playwright.json", "--viewport-size", "1280x720"}
	devtools := []string{"chrome-devtools-mcp", "--headless", "--isolated", "--executablePath", chromium, "--viewport", "1280x720", "--no-usage-statistics", "--no-performance-crux"}
	for _, arg := range peerBrowserArgs() {
		devtools = append(devtools, "--chromeArg="+arg)
	}
	open, visit := call{"browser_navigate", arguments{}}, call{"navigate_page", arguments{"pageId": 1, "type": "url"}}
	return []mcpMethod{
		{"Playwright MCP, snapshots", playwright, open, call{"browser_snapshot", arguments{}}},
		{"Playwright MCP, screenshots", playwright, open, call{"browser_take_screenshot", arguments{"type": "png"}}},
		{"Playwright MCP, one expression a page", playwright, open, call{"browser_evaluate", arguments{"function": "() => " + probe}}},
		{"DevTools MCP, snapshots", devtools, visit, call{"take_snapshot", arguments{"pageId": 1}}},
		{"DevTools MCP `--slim`, one expression a page", append(devtools, "--slim"), call{"navigate", arguments{}}, call{"evaluate", arguments{"script": probe}}},
	}
}

func (m mcpMethod) cost(dir, site string, all []page) (requests, replies int) {
	cmd := exec.Command(filepath.Join(*peers, "node_modules/.bin", m.server[0]), m.server[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, "DO_NOT_TRACK=1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1")
	ctx := context.Background()
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
	defer session.Close()
	for _, p := range all {
		m.navigate.Arguments["url"] = site + p.Path
		for _, c := range []call{m.navigate, m.inspect} {
			requests += tokens.Count(string(must(json.Marshal(c))))
			reply := must(session.CallTool(ctx, &mcp.CallToolParams{Name: c.Name, Arguments: c.Arguments}))
			if reply.IsError {
				check(fmt.Errorf("%s: %s", m.name, must(json.Marshal(reply))))
			}
			for _, part := range reply.Content {
				replies += tokensOf(part)
			}
		}
	}
	return requests, replies
}

func tokensOf(part mcp.Content) int {
	const pixelsPerToken = 750
	switch part := part.(type) {
	case *mcp.TextContent:
		return tokens.Count(part.Text)
	case *mcp.ImageContent:
		size := must(png.DecodeConfig(bytes.NewReader(part.Data)))
		return size.Width * size.Height / pixelsPerToken
	default:
		return 0
	}
}
