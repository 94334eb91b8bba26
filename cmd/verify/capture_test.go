//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

// echoApp hands out values.json, and records what comes back. It also logs each value and quotes it in an error.
const echoApp = `const fs = require("fs");
const values = require("../values.json");
require("http").createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  const [path, query] = request.url.split("?");
  const [, place, n, inPath] = path.split("/");
  const send = (status, value) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  const read = {
    path: () => decodeURIComponent(inPath),
    query: () => new URLSearchParams(query).get("v"),
    header: () => Buffer.from(request.headers["x-value"], "latin1").toString().slice(1, -1),
    json: () => JSON.parse(body).v,
    form: () => new URLSearchParams(body).get("v"),
  }[place];
  if (!read) return send(200, { value: values[n] });
  fs.appendFileSync("../received", JSON.stringify([place + "/" + n, read()]) + "\n");
  console.log(request.url, body, read());
  send(422, { error: "cannot use " + read() });
}).listen(process.env.PORT, "127.0.0.1");`

const echoRoutes = `
[[routes]]
name = "give-N"
path = "/give/N"
capture = { V = { json = "value" } }
[[routes]]
needs = ["give-N"]
paths = ["/path/N/${V}", "/query/N?v=${V}&after=1"]
[[routes]]
needs = ["give-N"]
path = "/header/N"
headers = { X-Value = "<${V}>" }
[[routes]]
needs = ["give-N"]
path = "/json/N"
method = "POST"
body = '{"before": "\"", "v": "${V}"}'
[[routes]]
needs = ["give-N"]
path = "/form/N"
method = "POST"
body = "v=${V}&after=1"
`

func TestACapturedValueArrivesIntactAndReachesNoFile(t *testing.T) {
	testenv.Need(t, "node")
	testenv.FixSeed(t)
	t.Cleanup(limitRapid(t, "3"))
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{`"`, `\`, "'", "/", "?", "#", "&", "=", "+", "%", "%2F", " ", ";", "<", "${V}", "$$", "..", "\r\n", "\x00", "é", "😀"}),
		rapid.StringMatching(`[a-z]{1,9}|[A-Za-z0-9]{1,9}`), rapid.StringN(1, 2, -1),
	)
	value := rapid.Map(rapid.SliceOfN(piece, 1, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(value, 30, 30).Draw(rt, "values")
		config := "[[servers]]\nrun = 'node app.js'\n"
		for i := range values {
			config += strings.ReplaceAll(echoRoutes, "N", fmt.Sprint(i))
		}
		listed, _ := json.Marshal(values)
		p := testenv.NewProject(t, map[string]string{"values.json": string(listed), "app/app.js": echoApp, "app/checks.toml": config})
		report, _ := exec.Command("verify", "-C", p.Path("app"), "routes", "--format", "json").CombinedOutput()

		received := map[string]string{}
		for line := range strings.Lines(p.Read("received")) {
			var pair [2]string
			p.Must(json.Unmarshal([]byte(line), &pair))
			received[pair[0]] = pair[1]
		}
		written := string(report) + readTree(p, "app/.verify") + p.Read("app/.route-summary")
		for i, value := range values {
			for _, place := range []string{"path", "query", "header", "json", "form"} {
				want := value
				if place == "header" && !httpguts.ValidHeaderFieldValue(value) {
					want = "" // the request is not sent
				}
				if got := received[fmt.Sprint(place, "/", i)]; got != want {
					rt.Fatalf("%s: got %q, want %q", place, got, want)
				}
			}
			if form := findEncoded(written, value); form != "" {
				rt.Fatalf("%q was written as %q", value, form)
			}
		}
		if !strings.Contains(written, "/query/0?v=") || !strings.Contains(written, "cannot use [redacted]") {
			rt.Fatalf("the log or the failures are missing from:\n%s", written)
		}
	})
}

func readTree(p testenv.Project, dir string) string {
	var all strings.Builder
	p.Must(filepath.WalkDir(p.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path)
			all.Write(text)
		}
		return err
	}))
	return all.String()
}

// findEncoded looks for each line of the value that is long enough to be a secret.
func findEncoded(text, value string) string {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) < 8 {
			continue
		}
		quoted, _ := json.Marshal(line)
		for _, form := range []string{line, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(url.QueryEscape(line), "+", "%20")} {
			if strings.Contains(text, form) {
				return form
			}
		}
	}
	return ""
}
