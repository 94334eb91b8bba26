//go:build e2e

package frameworks

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// layerBugs has a bug for each layer of the app in testdata/postgres.
var layerBugs = []bug{
	{"database", "db/settings.conf", "16MB", "plenty", "", `invalid value for parameter "shared_buffers"`},
	{"migration", "db/schema.sql", "REFERENCES users", "REFERENCES people", "7", `relation "people" does not exist`},
	{"API at its start", "api/server.js", "express.json()", "express.jsno()", "13", "TypeError.*jsno"},
	{"API in a request", "api/server.js", "(name, password_hash)", "(name, secret)", "", `column "secret"`},
	{"front end", "web/src/main.js", "me.name", "me.user.name", "8", "TypeError.*name"},
}

func TestPostgresApp(t *testing.T) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(debian) > 0 {
		prependPath(t, debian[len(debian)-1])
	}
	testenv.Need(t, "initdb")
	dir := setUp(t, "postgres")
	settings, err := os.ReadFile(filepath.Join(dir, "checks.toml"))
	must(t, err)
	if lines := strings.Count(string(settings), "\n"); lines > 40 {
		t.Errorf("checks.toml has %d lines", lines)
	}

	t.Run("signs up again and again", func(t *testing.T) {
		for run := range max(*runs, 2) {
			summary, code := runVerify(t, dir, "--force")
			if code != 0 || strings.Contains(summary, "WARN") || strings.Count(summary, " passed, 0 failed") != 4 {
				t.Fatalf("run %d exits with %d:\n%s", run+1, code, summary)
			}
		}
	})
	for _, b := range layerBugs {
		t.Run(b.name, func(t *testing.T) {
			b.plant(t, dir)
			all, code := runVerify(t, dir)
			if t.Logf("\n%s", all); code != 1 {
				t.Errorf("it exits with %d", code)
			}
			for summary := range strings.SplitSeq(all, "\n## ") {
				b.checkBlame(t, summary)
			}
		})
	}
}

var failure = regexp.MustCompile(`(?m)^(?:FAIL|ERR) .*(?:\n  .*)*`)

// checkBlame requires that a kind's summary, if it fails, opens with the bug and blames nothing else.
func (b bug) checkBlame(t *testing.T, summary string) {
	for i, text := range failure.FindAllString(summary, -1) {
		switch {
		case i > 0 && !strings.Contains(text, "not run: needs"):
			t.Errorf("a second failure: %s", text)
		case i == 0 && (!regexp.MustCompile(b.cause).MatchString(text) || b.line != "" && !strings.Contains(text, b.file+":"+b.line)):
			t.Errorf("the first failure does not name %s in %s: %s", b.cause, b.file, text)
		}
	}
}
