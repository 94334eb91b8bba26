package focus_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

// A test case holds a project's files. Its comment has blocks of "key: value" lines that ask, each followed by
// the indented lines that answer.
func TestProjects(t *testing.T) {
	for _, name := range []string{"PATH", "GOFLAGS", "CGO_ENABLED", "PYTEST_ADDOPTS", "SPEC_OPTS"} {
		t.Setenv(name, "")
	}
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			p := testenv.NewProject(t, nil)
			p.Must(err)
			var names, blocks []string
			for _, f := range archive.Files {
				p.Write(f.Name, string(f.Data))
				names = append(names, f.Name)
			}
			slices.Sort(names)
			for block := range strings.SplitSeq(strings.TrimSpace(string(archive.Comment)), "\n\n") {
				question, _, _ := strings.Cut(block, "\n  ")
				blocks = append(blocks, question+strings.ReplaceAll(answer(t, p.Root, names, question), p.Root, "ROOT"))
			}
			got := strings.Join(blocks, "\n\n") + "\n"
			if *update {
				archive.Comment = []byte(got)
				p.Must(os.WriteFile(file, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(archive.Comment), got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func answer(t *testing.T, root string, files []string, question string) string {
	asked := map[string]string{}
	for line := range strings.SplitSeq(question, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		asked[key] = value
	}
	words := func(key string) []string {
		if asked[key] == "" {
			return nil
		}
		return shell.Calls(": " + asked[key])[0].Words[1:]
	}
	s := command.Settings{Run: asked["run"], Focus: asked["focus"], Dir: asked["dir"], TestFiles: words("test_files"), Files: words("files")}
	if args := words("args"); args != nil {
		part, err := focus.WithArgs(root, s, args)
		if err != nil {
			return "\n  error: " + strings.Split(err.Error(), "\n")[0]
		}
		return "\n  script: " + strings.ReplaceAll(part.Run, "\n", "; ")
	}
	f := focus.Of(root, s)
	if f == nil {
		return "\n  no focus"
	}
	tests, text := f.TestFiles(files), ""
	if f.Inferred {
		text = "\n  focus: " + focus.Suggest(root, s)
		expectSameWhenWritten(t, root, s, files)
	}
	text += "\n  tests: " + shell.Quote(tests...)
	if chosen := words("choose"); chosen != nil {
		for _, batch := range f.Run(chosen).Part.Batches {
			text += "\n  arguments: " + shell.Quote(batch...)
		}
		if covered := f.Covered(chosen, tests); len(covered) > len(chosen) {
			text += "\n  covers: " + shell.Quote(covered...)
		}
	}
	return strings.TrimRight(text, " ")
}

// expectSameWhenWritten requires that the focus that init would write is valid, and changes nothing.
func expectSameWhenWritten(t *testing.T, root string, s command.Settings, files []string) {
	inferred := focus.Of(root, s)
	s.Focus = focus.Suggest(root, s)
	if err := s.Validate(); err != nil {
		t.Errorf("%s: %v", s.Focus, err)
	}
	written := focus.Of(root, s)
	if diff := cmp.Diff(inferred.Run(inferred.TestFiles(files)), written.Run(written.TestFiles(files))); diff != "" {
		t.Errorf("%s (-inferred +written)\n%s", s.Focus, diff)
	}
}

func TestEachOfVeryManyFilesRunsOnce(t *testing.T) {
	files := make([]string, 9000)
	for i := range files {
		files[i] = fmt.Sprintf("some/deep/folder/file%04d.test.js", i)
	}
	batches := focus.Of(t.TempDir(), command.Settings{Run: "jest"}).Run(files).Part.Batches
	var ran []string
	for _, batch := range batches {
		if ran = append(ran, batch[1:]...); !command.FitsOneRun(batch) || batch[0] != "--runTestsByPath" {
			t.Errorf("a batch has %d arguments, from %q on", len(batch), batch[0])
		}
	}
	if len(batches) < 2 || !slices.Equal(ran, files) {
		t.Errorf("%d batches ran %d files", len(batches), len(ran))
	}
}

func TestAnyCommandGivesAValidFocusOrNone(t *testing.T) {
	testenv.FixSeed(t)
	p := testenv.NewProject(t, map[string]string{
		"package.json": `{"scripts": {"test": "jest", "pretest": "npm run loop", "loop": "npm run loop", "unit": "cd a && mocha", "blank": " "}}`,
		"a/x_test.go":  "", "Cargo.toml": "",
	})
	starts := strings.Split("go test,gotestsum,npm test,npm run unit,npm run blank,pnpm,yarn,vitest,npx jest,mocha,node --test,nyc,c8,coverage run,python -m,pytest,manage.py test,rspec,rails test,cargo test,cd,A=b,env,uv run,ruby", ",")
	others := strings.Fields(`&& && ; | & -- -v -x -m -c -C --prefix --tag a a/... . '' "$A" $(ls) >log <in #note 'a*' run test {files}`)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(starts), rapid.SampledFrom(others), rapid.SampledFrom(others)), 0, 4).Draw(t, "words")
		s := command.Settings{Run: rapid.SampledFrom(starts).Draw(t, "start") + " " + strings.Join(words, " ")}
		if _, err := shell.Parse(s.Run); err == nil {
			if part, err := focus.WithArgs(p.Root, s, []string{"-k"}); err == nil && shell.Calls(part.Run) == nil {
				t.Fatalf("with arguments: %s", part.Run)
			}
		}
		if f := focus.Of(p.Root, s); f != nil {
			if s.Focus = focus.Suggest(p.Root, s); s.Validate() != nil {
				t.Fatalf("%s: %v", s.Focus, s.Validate())
			}
			all := []string{"../b/test_b.py", "a/x_test.go", "test/a.test.js"}
			f.TestFiles(all)
			if covered := f.Covered(all[1:], all); !slices.IsSorted(covered) || len(covered) < 2 || f.Run(all).AllowEmpty {
				t.Fatalf("covers %q", covered)
			}
		}
	})
}

func TestRewritesSources(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		"package.json": `{"scripts": {"lint": "eslint .", "tidy": "npm run lint && prettier --write .", "test": "jest"}}`,
		"Makefile":     "fmt:\n\tgofmt -lw .\n",
	})
	for want, commands := range map[bool][]string{
		true: {
			"npx eslint --fix .", "npm run tidy", "npm run lint -- --fix", "npm test -- -u", "pnpm test -u", "make fmt", "uv run ruff format", "python -m black .", "cargo fmt",
			"bundle exec rubocop -A", "go fmt ./...", "go mod tidy && git diff --exit-code", "vitest run --update", "find . -name '*.go' -exec gofmt -w {} +", "dprint fmt",
		},
		false: {
			"npm run lint", "npm test", "gofmt -l {files}", "ruff format --check", "black --diff .", "cargo fmt -- --check", "prettier -c .", "mocha -u tdd", "vitest watch",
			"eslint --fix-dry-run .", "golangci-lint run --fix=false", "go mod tidy -diff", "ng test", "dprint check", "pytest tests/black", "jest -w 2",
		},
	} {
		for _, run := range commands {
			if focus.RewritesSources(p.Root, command.Settings{Run: run}) != want {
				t.Errorf("%s: want %v", run, want)
			}
		}
	}
}
