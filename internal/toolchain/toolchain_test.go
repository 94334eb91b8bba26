//go:build unix

package toolchain

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// newMachine creates a project in app/, with home/ as HOME and bin/ as PATH.
func newMachine(t *testing.T, files map[string]string) testenv.Project {
	p := testenv.NewProject(t, nil)
	p.Write("app/.git/HEAD", "")
	for name, text := range files {
		if p.Write(name, text); strings.HasPrefix(text, "#!") {
			p.Must(os.Chmod(p.Path(name), 0o755))
		}
	}
	t.Setenv("HOME", p.Path("home"))
	t.Setenv("PATH", p.Path("bin"))
	return p
}

func facts(t *testing.T, p testenv.Project, script string) map[string]string {
	found := map[string]string{}
	for _, f := range new(Observer).Facts(t.Context(), NewAnalyzer(p.Path("app")).Analyze(Command{Script: script, Dir: p.Path("app")})) {
		found[f.Name] = f.Value
	}
	return found
}

func changedFacts(before, after map[string]string) string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	maps.DeleteFunc(all, func(name, _ string) bool { return before[name] == after[name] })
	return strings.Join(slices.Sorted(maps.Keys(all)), ", ")
}

const program = "#!/bin/sh\n"

type files = map[string]string

func TestFactsChangeWithACommandsDependencies(t *testing.T) {
	npm := files{"bin/npm": "#!/usr/bin/env node\n", "bin/node": program, "app/package.json": `{"scripts": {"pretest": "gen", "test": "jest $SHARD", "other": "unused"}}`}
	subprojects := files{"app/api/package.json": "{}", "app/web/package.json": "{}", "app/web/node_modules/a/b": ""}
	for _, test := range []struct {
		name, script string
		files        files
		// change is a file to write, or a $VARIABLE to set.
		change, want string
	}{
		{"a program", "env A=1 lint .", files{"bin/lint": program}, "bin/lint", "the program lint"},
		{"another program", "lint .", files{"bin/lint": program}, "bin/other", ""},
		{"an interpreter", "npm test", npm, "bin/node", "the program node"},
		{"a package's script", "npm test", npm, "app/node_modules/.bin/jest", "the program jest"},
		{"the script before it", "npm test", npm, "bin/gen", "the program gen"},
		{"another script", "npm test", npm, "bin/unused", ""},
		{"a script's variable", "npm test", npm, "$SHARD", "$SHARD"},
		{"a shell script", "sh ci.sh", files{"app/ci.sh": ". ./lib.sh", "app/lib.sh": "${TOOL:-lint}"}, "bin/lint", "the program lint"},
		{"a script that calls itself", "./ci", files{"app/ci": program + "./ci; bash -ec 'lint'"}, "bin/lint", "the program lint"},
		{"a recipe", "make test", files{"app/Makefile": "LINT ?= lint\nall:\n\tunused\ntest: style\nstyle:\n\t@$(LINT) .\n"}, "bin/lint", "the program lint"},
		{"another recipe", "make test", files{"app/Makefile": "all:\n\tunused\ntest:\n\tlint\n"}, "bin/unused", ""},
		{"a built program", "./build/tests", nil, "app/build/tests", "build/tests"},
		{"a file that it names", "lint --config=local.json", nil, "app/local.json", "local.json"},
		{"a file that it writes", "lint | tee run.log", nil, "app/run.log", ""},
		{"its own PATH", `PATH="tools:$PATH" lint`, files{"bin/lint": program}, "app/tools/lint", "the program lint, tools/lint"},
		{"an exported PATH", `export PATH="$PWD/tools:$PATH"; lint`, files{"bin/lint": program}, "app/tools/lint", "the program lint, tools/lint"},
		{"a program in the home folder", "~/bin/lint", nil, "home/bin/lint", "../home/bin/lint"},
		{"a program that find starts", `find . -exec lint {} +`, nil, "bin/lint", "the program lint"},
		{"a program that it builds", "go build -o bin/app . && bin/app", nil, "app/bin/app", ""},
		{"subshells", "(cd api && npm test) && (cd web && npm test)", subprojects, "app/web/node_modules/.package-lock.json", "web/node_modules/.package-lock.json"},
		{"a loop", "for d in api web; do (cd $d; npm test); done", subprojects, "app/web/node_modules/.package-lock.json", "web/node_modules/.package-lock.json"},
		{"a script's own folder", "sh ci/t.sh", files{"app/ci/t.sh": `here=$(cd "$(dirname "$0")" && pwd); cd "$here/.."; . ./lib.sh`}, "app/lib.sh", "lib.sh"},
		{"a folder that only a run finds", `cd "$(find-app)" && npm test`, subprojects, "app/web/node_modules/.package-lock.json", "web/node_modules/.package-lock.json"},
		{"an environment that it activates", ". env/bin/activate && python -m pytest", files{"app/env/bin/python": program}, "app/env/lib/python3.12/site-packages/six.py", "env/lib/python3.12/site-packages"},
		{"the Python outside it", ". env/bin/activate && python -m pytest", files{"app/env/bin/python": program}, "bin/python", ""},
		{"the Python beside Node", "npx eslint .", files{"app/requirements.txt": ""}, "bin/python3", ""},
		{"a variable", `lint "$SUITE"`, nil, "$SUITE", "$SUITE"},
		{"a runner's variable", "go test", nil, "$GOFLAGS", "$GOFLAGS"},
		{"another runner's", "go test", npm, "$NODE_OPTIONS", ""},
		{"an unknown runner's", "just test", npm, "$NODE_OPTIONS", "$NODE_OPTIONS"},
		{"the user's editor", `lint "$EDITOR"`, nil, "$EDITOR", "$EDITOR"},
		{"the terminal's program", `lint "$TERM_PROGRAM"`, nil, "$TERM_PROGRAM", "$TERM_PROGRAM"},
		{"the terminal", `lint "$TERM"`, nil, "$TERM", ""},
		{"npm", "npm test", npm, "app/node_modules/.package-lock.json", "node_modules/.package-lock.json"},
		{"pnpm", "cd web && pnpm test", files{"app/web/a": ""}, "app/web/node_modules/.pnpm/lock.yaml", "web/node_modules/.pnpm/lock.yaml"},
		{"yarn", "yarn test", nil, "app/node_modules/.yarn-integrity", "node_modules/.yarn-integrity"},
		{"bun", "bun test", files{"app/node_modules/@a/b/package.json": "{}"}, "app/node_modules/@a/b/package.json", "node_modules"},
		{"a cache among the packages", "npm test", npm, "app/node_modules/.cache/x", ""},
		{"uv", "uv run pytest", nil, "app/.venv/lib/python3.12/site-packages/six-1.0.dist-info/RECORD", ".venv/lib/python3.12/site-packages"},
		{"Python's cache", "uv run pytest", nil, "app/.venv/lib/python3.12/site-packages/__pycache__/six.pyc", ""},
		{"pip", "python3.12 -m pytest", files{"bin/python3.12": program}, "lib/python3.12/site-packages/six.py", "../lib/python3.12/site-packages"},
		{"gems", "bundle exec rspec", nil, "app/vendor/bundle/ruby/3.3.0/specifications/a-1.gemspec", "vendor/bundle/ruby/3.3.0/specifications"},
		{"composer", "vendor/bin/phpunit", nil, "app/vendor/composer/installed.json", "vendor/composer/installed.json"},
		{"go env -w", "go vet", nil, "home/.config/go/env", "../home/.config/go/env"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newMachine(t, test.files)
			before := facts(t, p, test.script)
			if name, isVariable := strings.CutPrefix(test.change, "$"); isVariable {
				t.Setenv(name, "changed")
			} else {
				p.Write(test.change, program+"# changed")
				p.Must(os.Chmod(p.Path(test.change), 0o755))
			}
			// displayPath picks the absolute path when the temporary folder's name is short.
			if got := strings.ReplaceAll(changedFacts(before, facts(t, p, test.script)), p.Root, ".."); got != test.want {
				t.Errorf("changed %q, want %q", got, test.want)
			}
		})
	}
}

func TestSiblings(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		files  files
		want   string
	}{
		"npm workspaces": {"node test.js", files{
			"package.json": `{"workspaces": ["p/*"]}`, "p/a/package.json": `{"name": "a", "dependencies": {"@x/b": "*"}}`,
			"p/b/package.json": `{"name": "@x/b", "main": "dist/i.js", "dependencies": {"c": "1"}}`, "p/c/package.json": `{"name": "c"}`, "p/d/package.json": `{"name": "d"}`,
		}, "../b ../c ../b/dist"},
		"pnpm": {"pnpm test", files{
			"pnpm-workspace.yaml": "packages:\n  - 'p/**'\n", "p/a/package.json": `{"dependencies": {"b": "workspace:*"}}`, "p/x/b/package.json": `{"name": "b"}`,
		}, "../x/b"},
		"file:":          {"npm test", files{"p/a/package.json": `{"dependencies": {"b": "file:../b"}, "scripts": {"x": "ls ../c"}}`, "p/b/package.json": "{}", "p/c/f": ""}, "../b"},
		"tsconfig":       {"npx tsc", files{"p/a/tsconfig.json": `{"compilerOptions": {"paths": {"s/*": ["../shared/*"]}}}`, "p/shared/s.ts": ""}, "../shared"},
		"replace":        {"go test ./...", files{"p/a/go.mod": "replace b => ../b", "p/b/go.mod": "replace (\n c => ../../c\n)", "c/go.mod": "", "p/d/go.mod": ""}, "../../c ../b"},
		"a module above": {"go test ./...", files{"p/a/go.mod": "replace all => ../..", "go.mod": ""}, "../.."},
		"go.work":        {"go test ./...", files{"go.work": "use (\n./p/a\n./p/b\n)", "p/a/go.mod": "", "p/b/go.mod": ""}, "../b"},
		"cargo": {"cargo test", files{
			"Cargo.toml":     "[workspace]\nmembers = ['p/*']\n[workspace.dependencies]\nb = { path = 'p/b' }\nc = { path = 'p/c' }",
			"p/a/Cargo.toml": "[dependencies]\nb.workspace = true", "p/b/Cargo.toml": "package.name = 'b'", "p/c/Cargo.toml": "package.name = 'c2'",
		}, "../b"},
		"pip":     {"pytest", files{"p/a/requirements.txt": "-e ../b", "p/b/setup.py": ""}, "../b"},
		"bundler": {"bundle exec rspec", files{"p/a/Gemfile": `gem "b", path: "../b"`, "p/b/b.gemspec": ""}, "../b"},
		"maven": {"mvn test", files{
			"pom.xml": "<module>p/a</module><module>p/b</module>", "p/a/pom.xml": "<artifactId>shop</artifactId><dependency><artifactId>prices</artifactId>",
			"p/b/pom.xml": "<parent><artifactId>all</artifactId></parent><artifactId>prices</artifactId>",
		}, "../b"},
		"cd":         {"cd ../b && lint; cd /tmp", files{"p/a/f": "", "p/b/f": ""}, "../b"},
		"PYTHONPATH": {"PYTHONPATH=.:../b pytest", files{"p/a/f": "", "p/b/f": ""}, "../b"},
	} {
		t.Run(name, func(t *testing.T) {
			p := testenv.NewProject(t, test.files)
			p.Write(".git/HEAD", "")
			root := p.Path("p/a")
			setup := NewAnalyzer(root).Analyze(Command{Script: test.script, Dir: root})
			var got []string
			for _, folder := range slices.Concat(setup.Siblings, setup.BuildFolders) {
				name, _ := filepath.Rel(root, folder)
				got = append(got, name)
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhichCommandsReadTheIndex(t *testing.T) {
	p := newMachine(t, files{"app/staged.py": `run(["git", "diff", "--cached"])`, "app/package.json": `{"scripts": {"lint": "lint-staged"}}`})
	for script, want := range map[string]bool{
		"git diff --cached --check": true, "git -c a=b status": true, "gofmt -l $(git ls-files)": true, "npm run lint": true,
		"biome check --staged": true, "python3 staged.py": true,
		"go test": false, "git rev-parse --short HEAD; pytest": false, "git config a.b": false, `cd "$(git rev-parse --show-toplevel)"`: false, "git init tmp && git -C tmp status": false,
	} {
		if got := NewAnalyzer(p.Path("app")).Analyze(Command{Script: script, Dir: p.Path("app")}).ReadsIndex; got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}

func TestAnotherPathMattersOnlyWhereItReplacesAProgram(t *testing.T) {
	p := newMachine(t, files{
		"bin/tool": program, "bin/git": program, "new/tool": program + "2", "extra/editor": program, "copy/tool": program,
		"git-core/git": program + "2", "app/.venv/pyvenv.cfg": "", "app/.venv/bin/tool": program + "3",
	})
	for now, want := range map[string]string{
		"new:bin": "tool", "new": "tool", "bin:new": "", "extra:bin:bin": "", "git-core:bin": "", "copy:bin": "", "gone:bin": "", "app/.venv/bin:bin": "",
	} {
		if got := ReplacedProgram(p.Path("bin"), p.Root+"/"+strings.ReplaceAll(now, ":", ":"+p.Root+"/")); got != want {
			t.Errorf("under %s: got %q, want %q", now, got, want)
		}
	}
}
