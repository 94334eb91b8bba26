package budget

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/verify/verify/internal/testenv"
)

func TestMain(m *testing.M) {
	if os.Getenv("SERVE_MCP") == "yes" {
		fmt.Println("Server ready {ok}")
		_ = threeTools(nil).Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	os.Exit(m.Run())
}

// threeTools is a server that lists three tools of just over 100 tokens each, on two pages.
func threeTools(*http.Request) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "three"}, &mcp.ServerOptions{PageSize: 2})
	for _, name := range []string{"a", "b", "c"} {
		s.AddTool(&mcp.Tool{Name: name, Description: strings.Repeat(" word", 100), InputSchema: map[string]any{"type": "object"}}, nil)
	}
	return s
}

func TestMeasuringALocalServer(t *testing.T) {
	self, _ := os.Executable()
	t.Setenv("ANSWER", "yes")
	claude := func(more string) string {
		return fmt.Sprintf(`{"mcpServers": {"s": {"command": %q, "env": {"SERVE_MCP": "${NOT_SET:-yes}"}%s}}}`, self, more)
	}
	for name, c := range map[string]struct {
		agent    string
		files    map[string]string
		tools    int
		deferred bool
	}{
		"claude":     {"claude", map[string]string{"app/.mcp.json": claude("")}, 3, true},
		"alwaysLoad": {"claude", map[string]string{"app/.mcp.json": claude(`, "alwaysLoad": true`)}, 3, false},
		"no search":  {"claude", map[string]string{"app/.mcp.json": claude(""), "home/.claude/settings.json": `{"env": {"ENABLE_TOOL_SEARCH": "false"}}`}, 3, false},
		"copilot":    {"copilot", map[string]string{"app/.mcp.json": claude(`, "tools": ["a"]`)}, 1, false},
		"codex": {"codex", map[string]string{
			"app/.codex/config.toml": fmt.Sprintf("[mcp_servers.s]\ncommand = %q\nenv.SERVE_MCP = 'yes'\ndisabled_tools = ['b']", self),
		}, 2, true},
		"opencode": {"opencode", map[string]string{
			"app/opencode.json": fmt.Sprintf(`{"mcp": {"s": {"command": [%q], "environment": {"SERVE_MCP": "{env:ANSWER}"}}}}`, self),
		}, 3, false},
	} {
		report, _ := measure(t, Options{Agent: c.agent, StartServers: true}, c.files)
		row, counted := report.Rows[1], report.Total-report.Rows[0].Tokens
		if row.Tokens/100 != c.tools || row.Deferred != c.deferred || counted == 0 || (counted < 100) != c.deferred {
			t.Errorf("%s:\n%s", name, report.Table(false))
		}
	}
}

func TestMeasuringARemoteServer(t *testing.T) {
	t.Setenv("DOCS_KEY", "correct-horse")
	for transport, handler := range map[string]http.Handler{"http": mcp.NewStreamableHTTPHandler(threeTools, nil), "sse": mcp.NewSSEHandler(threeTools, nil)} {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer correct-horse" {
				http.Error(w, "no key", http.StatusUnauthorized)
				return
			}
			handler.ServeHTTP(w, r)
		}))
		settings := map[string]string{"app/.mcp.json": fmt.Sprintf(`{"mcpServers": {
			"a": {"type": %q, "url": "%s/mcp", "headers": {"Authorization": "Bearer ${DOCS_KEY}"}},
			"b": {"type": %[1]q, "url": "%[2]s/private-path"}}}`, transport, site.URL)}
		report, _ := measure(t, Options{Agent: "copilot", StartServers: true}, settings)
		if report.Rows[1].Tokens/100 != 3 || !strings.Contains(report.Rows[2].Note, "Unauthorized") {
			t.Errorf("%s:\n%s", transport, report.Table(false))
		}
		site.Close()
		if report, _ = measure(t, Options{Agent: "copilot", StartServers: true}, settings); strings.Contains(report.Table(false), "private-path") {
			t.Errorf("%s: a URL may hold a key:\n%s", transport, report.Table(false))
		}
	}
}

func TestARedirectIsFollowedWithinItsOriginOnly(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/mcp/", mcp.NewStreamableHTTPHandler(threeTools, nil))
	mux.Handle("/sse/", mcp.NewSSEHandler(threeTools, nil))
	mux.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	mux.Handle("/old", http.RedirectHandler("/mcp", http.StatusPermanentRedirect))
	mux.Handle("/sse", http.RedirectHandler("/sse/", http.StatusTemporaryRedirect))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	site := httptest.NewServer(mux)
	defer site.Close()
	for _, c := range []struct {
		transport, path string
		tools           int
	}{{"http", "/mcp", 3}, {"http", "/old", 3}, {"sse", "/sse", 3}, {"http", "/loop", 0}, {"http", "/away", 0}} {
		settings := fmt.Sprintf(`{"mcpServers": {"a": {"type": %q, "url": %q}}}`, c.transport, site.URL+c.path)
		report, _ := measure(t, Options{Agent: "copilot", StartServers: true}, map[string]string{"app/.mcp.json": settings})
		if row := report.Rows[1]; row.Tokens/100 != c.tools || strings.Contains(row.Note, "Redirect") != (c.tools == 0) {
			t.Errorf("%s:\n%s", c.path, report.Table(false))
		}
	}
}

func TestAHangingServerIsKilledWithItsChildren(t *testing.T) {
	report, project := measure(t, Options{StartServers: true, Timeout: 2 * time.Second}, map[string]string{
		"app/.mcp.json": `{"mcpServers": {"s": {"command": "sh", "args": ["-c", "sleep 600 & echo $! >child; wait"]}}}`,
	})
	if table := report.Table(false); !strings.Contains(table, "timed out after 2s") || !strings.Contains(table, "at least") {
		t.Error(table)
	}
	if child := project.Read("app/child"); child != "" && testenv.Alive(child) {
		t.Error("the server's child is still running")
	}
}

func TestAServersStderrIsRedacted(t *testing.T) {
	report, _ := measure(t, Options{StartServers: true}, map[string]string{
		"app/.mcp.json": `{"mcpServers": {"s": {"command": "sh", "args": ["-c", "echo bad key $API_KEY >&2; exit 3"], "env": {"API_KEY": "correct-horse"}}}}`,
	})
	if note := report.Rows[1].Note; !strings.Contains(note, "exited with 3: bad key") || strings.Contains(note, "correct-horse") {
		t.Error(note)
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	const crash = `printf "Error: Cannot find module 'zod'\n    at Module._load (node:internal/modules/cjs/loader:1038:27)\n\nNode.js v20.20.2\n" >&2; exit 1`
	for entry, want := range map[string]string{
		`{"command": "no-such-program"}`:       "no-such-program was not found",
		`{"command": "./server.js"}`:           "./server.js: permission denied",
		`{"command": "sh", "cwd": "gone"}`:     "its folder gone does not exist",
		`{"command": "sh", "args": ["crash"]}`: "it exited with 1: Error: Cannot find module 'zod'",
	} {
		report, _ := measure(t, Options{StartServers: true}, map[string]string{"app/.mcp.json": `{"mcpServers": {"s": ` + entry + `}}`, "app/server.js": "", "app/crash": crash})
		if note := report.Rows[1].Note; !strings.Contains(note, want) {
			t.Errorf("%s: %s", entry, note)
		}
	}
}
