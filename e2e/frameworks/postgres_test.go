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
	failure := regexp.MustCompile(`(?m)^(?:FAIL|ERR) .*(?:\n  .*)*`)
	for _, b := range layerBugs {
		t.Run(b.name, func(t *testing.T) {
			b.plant(t, dir)
			summary, code := runVerify(t, dir)
			t.Logf("\n%s", summary)
			failures := failure.FindAllString(summary, -1)
			if code != 1 || len(failures) != 1 {
				t.Fatalf("exit code %d and %d failures, want 1 of each", code, len(failures))
			}
			if !regexp.MustCompile(b.cause).MatchString(failures[0]) || b.line != "" && !strings.Contains(failures[0], b.file+":"+b.line) {
				t.Errorf("the failure does not name %s in %s", b.cause, b.file)
			}
		})
	}
}
