//go:build e2e

// Package newcomer tests installing verify, and verify init on new projects. `make newcomer` runs it.
package newcomer

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// bug replaces old with new in a file. With an empty old, it creates the file.
type bug struct{ file, old, new string }

var freshProjects = []struct {
	name string
	bugs []bug
	// want are patterns that the summary must match once the bugs are in.
	want []string
}{
	{
		"go",
		[]bug{{"sum_test.go", "", "package main\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) { t.Errorf(\"got %d\",  3) }\n"}},
		[]string{`^FAIL TestSum -- sum_test.go:5`, `got 3`, `^FAIL gofmt `},
	},
	{
		"cargo",
		[]bug{{"src/main.rs", "fn main", "#[test]\nfn sums() {\n    assert_eq!(1 + 1, 3);\n}\n\nfn main"}},
		[]string{`^FAIL sums -- src/main.rs:3`, `right: 3`},
	},
	{
		"django",
		[]bug{{"shop/urls.py", "urlpatterns = [", "urlpatterns = [\n    path('', lambda request: 1 / 0),"}},
		[]string{`^FAIL / -- 500 .*shop/urls.py:\d+: ZeroDivisionError`},
	},
	{
		"rails",
		[]bug{
			{"config/routes.rb", "draw do", "draw do\n  root 'application#home'"},
			{"app/controllers/application_controller.rb", "Base", "Base\n  def home\n    nil.price\n  end"},
		},
		[]string{`^FAIL / -- 500 .*application_controller.rb:3: NoMethodError`},
	},
	{
		"vite",
		[]bug{{"src/App.tsx", "function App() {", "function App() {\n  JSON.parse('{}').cart.length.toFixed()"}},
		[]string{`^FAIL / -- .*src/App.tsx:\d+: .*TypeError`},
	},
	{
		"next",
		[]bug{{"app/page.tsx", "  return (", "  const total: number = 'none';\n  JSON.parse('{}').cart.add(total);\n  return ("}},
		[]string{`^FAIL / -- 500 .*app/page.tsx:3: .*TypeError`, `app/page.tsx:2 TS2322`},
	},
	{
		"express",
		[]bug{{"routes/users.js", "res.send(", "res.sned("}},
		[]string{`^FAIL /users -- 500 .*routes/users.js:\d+: TypeError`},
	},
}

// setUp returns the folder of the generated projects, and the program.
func setUp(t *testing.T) (generated, verify string) {
	generated = os.Getenv("FRESH_PROJECTS")
	if generated == "" {
		t.Fatal("FRESH_PROJECTS is not set; run `make newcomer`")
	}
	verify = filepath.Join(t.TempDir(), "verify")
	mustRun(t, checkout, "go", "build", "-o", verify, "./cmd/verify")
	return generated, verify
}

func TestInitOnFreshProjects(t *testing.T) {
	generated, verify := setUp(t)
	for _, fresh := range freshProjects {
		t.Run(fresh.name, func(t *testing.T) {
			p := testenv.NewProject(t, nil)
			mustRun(t, p.Root, "cp", "-a", filepath.Join(generated, fresh.name)+"/.", ".")
			p.Git("init", "-q")
			mustRun(t, p.Root, verify, "init")
			if summary := mustRun(t, p.Root, verify); strings.Contains(summary, "WARN") {
				t.Error("the first run warns")
			}
			mustRun(t, p.Root, verify, "status")
			mustRun(t, p.Root, verify, "install", "claude")
			if prompt := mustRun(t, p.Root, verify, "hook", "start", "--wait", "5m"); !strings.Contains(prompt, " Verification (") {
				t.Error("the agent's prompt holds no summary")
			}

			for _, b := range fresh.bugs {
				p.Write(b.file, strings.Replace(p.Read(b.file), b.old, b.new, 1))
			}
			summary, code := run(t, p.Root, verify)
			if code != 1 {
				t.Errorf("exit code %d with a bug, want 1", code)
			}
			for _, want := range fresh.want {
				if !regexp.MustCompile("(?m)" + want).MatchString(summary) {
					t.Errorf("no line matches %s", want)
				}
			}
		})
	}
}

func TestADraftedFrontEndNeverCallsTheDevelopersAPI(t *testing.T) {
	generated, verify := setUp(t)
	developers := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the developer's API got %s %s", r.Method, r.URL)
	}))
	defer developers.Close()
	p := testenv.NewProject(t, nil)
	mustRun(t, p.Root, "cp", "-a", filepath.Join(generated, "vite"), "client")
	mustRun(t, p.Root, "cp", "-a", filepath.Join(generated, "express"), "server")
	p.Write("client/.env", "VITE_API_URL="+developers.URL+"\n")
	p.Write("client/src/main.tsx", p.Read("client/src/main.tsx")+"fetch(`${import.meta.env.VITE_API_URL}/users`)\n")
	p.Write("server/app.js", strings.Replace(p.Read("server/app.js"), "app.use(", `const origin = process.env.CLIENT_URL;
app.use((req, res, next) => { res.set('Access-Control-Allow-Origin', origin); next(); });
app.use(`, 1))
	p.Git("init", "-q")
	mustRun(t, p.Root, verify, "init")
	mustRun(t, p.Root, verify)

	p.Write("server/routes/users.js", strings.Replace(p.Read("server/routes/users.js"), "res.send(", "res.sned(", 1))
	if summary, code := run(t, p.Root, verify, "dom"); code != 1 || !strings.Contains(summary, "/users answered 500") {
		t.Error("the page does not fail with the API")
	}
}

func run(t *testing.T, dir, program string, args ...string) (output string, code int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NEXT_TELEMETRY_DISABLED=1", "npm_config_update_notifier=false")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	t.Logf("$ %s %s\n%s", filepath.Base(program), strings.Join(args, " "), out)
	return string(out), cmd.ProcessState.ExitCode()
}

func mustRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	output, code := run(t, dir, program, args...)
	if code != 0 {
		t.Fatalf("exit code %d", code)
	}
	return output
}
