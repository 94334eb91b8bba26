//go:build e2e

// Package frameworks runs verify on real apps, both healthy and with a planted bug. `make frameworks` runs it.
package frameworks

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

var (
	verify = flag.String("verify", "", "the program under test")
	apps   = flag.String("apps", "", "the folder that the apps run in, and keep their packages in")
	runs   = flag.Int("runs", 10, "how often each healthy app must pass")
)

// bug replaces old with new in a file.
type bug struct {
	name, file, old, new string
	// line and cause must appear in the summary. cause is a regular expression.
	line, cause string
}

type framework struct {
	name string
	// clientRendered is set when the server sends the same page whatever is broken, so only a DOM check fails.
	clientRendered bool
	bugs           []bug
}

var frameworks = []framework{
	{name: "rails", bugs: []bug{
		{"exception", "app/models/cart.rb", "ITEMS[1]", "ITEMS[2]", "6", "NoMethodError.*price"},
		{"syntax error", "app/models/cart.rb", "+ ITEMS[1].price", "+ )", "6", "(?i)syntax ?error"},
		{"missing import", "app/models/cart.rb", "  Item =", "  require 'no_such_gem'\n  Item =", "2", "no_such_gem"},
	}},
	{name: "django", bugs: []bug{
		{"exception", "shop/views.py", "ITEMS[1]", "ITEMS[2]", "11", "IndexError"},
		{"syntax error", "shop/views.py", "def cart(request):", "def cart(request)", "10", "SyntaxError"},
		{"missing import", "shop/views.py", "\nITEMS =", "import no_such_module\nITEMS =", "2", "no_such_module"},
	}},
	{name: "express", bugs: []bug{
		{"exception", "lib/cart.js", "items[1]", "items[2]", "4", "TypeError.*price"},
		{"syntax error", "lib/cart.js", "+ items[1].price", "+ )", "4", "SyntaxError"},
		{"missing import", "lib/cart.js", "\nfunction", "require('./no-such-file');\nfunction", "2", "no-such-file"},
	}},
	{name: "vite", clientRendered: true, bugs: []bug{
		{"exception", "src/Cart.jsx", "items[1]", "items[2]", "4", "TypeError.*price"},
		{"syntax error", "src/Cart.jsx", "+ items[1].price", "+ )", "4", "(?i)unexpected|expected"},
		{"missing import", "src/Cart.jsx", "\nexport", "import './no-such-file';\nexport", "2", "no-such-file"},
	}},
	{name: "next", bugs: []bug{
		{"exception", "app/cart/page.jsx", "items[1]", "items[2]", "4", "TypeError.*price"},
		{"syntax error", "app/cart/page.jsx", "+ items[1].price", "+ )", "4", "(?i)unexpected|expected"},
		{"missing import", "app/cart/page.jsx", "\nexport", "import './no-such-file';\nexport", "2", "no-such-file"},
	}},
}

func TestFrameworks(t *testing.T) {
	for _, f := range frameworks {
		t.Run(f.name, func(t *testing.T) {
			dir := setUp(t, f.name)
			// Python would reuse the .pyc of a file that was edited within the same second and kept its size.
			t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
			t.Run("healthy", func(t *testing.T) { f.checkHealthy(t, dir) })
			for _, b := range f.bugs {
				t.Run(b.name, func(t *testing.T) { f.checkBroken(t, dir, b) })
			}
		})
	}
}

// setUp makes a fresh copy of the app next to its node_modules, because the Turbopack of Next.js 16.5
// rejects packages that are linked from outside the project.
func setUp(t *testing.T, name string) string {
	if *verify == "" || *apps == "" {
		t.Fatal("-verify and -apps are not set; run make frameworks")
	}
	dir := filepath.Join(*apps, name)
	must(t, os.MkdirAll(dir, 0o755))
	sh(t, dir, `git init -q && git clean -qfdx -e node_modules && rm -rf node_modules/.vite`)
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))))
	sh(t, dir, `printf '%s\n' node_modules .next __pycache__ log tmp >.gitignore`)
	switch name {
	case "rails":
		testenv.Need(t, "rails")
	case "django":
		python, err := exec.LookPath(testenv.NeedPython(t, "django"))
		must(t, err)
		prependPath(t, filepath.Dir(python))
	default:
		t.Setenv("NEXT_TELEMETRY_DISABLED", "1")
		t.Setenv("npm_config_update_notifier", "false")
		sh(t, dir, `npm install --no-package-lock --silent`)
	}
	return dir
}

func prependPath(t *testing.T, dir string) {
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func (f framework) checkHealthy(t *testing.T, dir string) {
	passed := 0
	for run := range *runs {
		summary, code := runVerify(t, dir)
		// Vite answers any path, and Next.js writes files of its own when it first starts.
		warned := slices.ContainsFunc(strings.Split(summary, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "WARN ") && (!f.clientRendered || !strings.Contains(line, "answers any path")) &&
				(run > 0 || !strings.Contains(line, "changed during the run"))
		})
		if code != 0 || warned || strings.Count(summary, "\n2 passed, 0 failed") != 2 {
			t.Errorf("run %d exits with %d:\n%s", run+1, code, summary)
		} else {
			passed++
		}
	}
	t.Logf("passed %d runs in %d", passed, *runs)
}

// plant puts the bug in until the test ends.
func (b bug) plant(t *testing.T, dir string) {
	file := filepath.Join(dir, b.file)
	healthy, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, []byte(strings.Replace(string(healthy), b.old, b.new, 1)), 0o644))
	t.Cleanup(func() { must(t, os.WriteFile(file, healthy, 0o644)) })
}

func (f framework) checkBroken(t *testing.T, dir string, b bug) {
	b.plant(t, dir)
	all, code := runVerify(t, dir)
	t.Logf("\n%s", all)
	if code != 1 {
		t.Errorf("it exits with %d", code)
	}
	want := regexp.MustCompile(`(?m)^FAIL .* ` + regexp.QuoteMeta(b.file+":"+b.line) + `: .*(?:` + b.cause + `)`)
	for _, dotfile := range []string{".route-summary", ".dom-summary"} {
		summary, err := os.ReadFile(filepath.Join(dir, dotfile))
		must(t, err)
		if (dotfile == ".dom-summary" || !f.clientRendered) && !want.Match(summary) {
			t.Errorf("%s has no line like %s", dotfile, want)
		}
	}
}

func runVerify(t *testing.T, dir string, args ...string) (summary string, code int) {
	cmd := exec.Command(*verify, append([]string{"-C", dir}, args...)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
