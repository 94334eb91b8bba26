package scaffold_test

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

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/scaffold"
	"github.com/verify/verify/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the drafts in testdata")

// A case is a project's files, and last the draft that it gets. The files under
// PATH/ are the only programs there are.
const draftFile = "draft"

func cases(t *testing.T) map[string]*txtar.Archive {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	all := map[string]*txtar.Archive{}
	for _, file := range files {
		if all[file], err = txtar.ParseFile(file); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// unpack writes a case's project, with each text as save gives it.
func unpack(t *testing.T, archive *txtar.Archive, save func(string) string) testenv.Project {
	t.Helper()
	p, programs := testenv.NewProject(t, nil), testenv.NewProject(t, nil)
	for _, file := range archive.Files {
		if name, isProgram := strings.CutPrefix(file.Name, "PATH/"); isProgram {
			programs.Write(name, "#!/bin/sh\n"+string(file.Data))
			programs.Must(os.Chmod(programs.Path(name), 0o755))
		} else if file.Name != draftFile {
			p.Write(file.Name, save(string(file.Data)))
		}
	}
	t.Setenv("PATH", programs.Root)
	return p
}

// read drafts a configuration, and holds it to be one that loads.
func read(t *testing.T, root string) (scaffold.Draft, *config.Config) {
	t.Helper()
	draft, err := scaffold.Read(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(filepath.Join(root, config.FileName), draft.Text)
	if err != nil {
		t.Fatalf("%v\n%s", err, draft.Text)
	}
	return draft, cfg
}

func describe(draft scaffold.Draft) string {
	var text strings.Builder
	for _, line := range draft.Found {
		fmt.Fprintln(&text, "found:", line)
	}
	for _, note := range draft.Notes {
		fmt.Fprintln(&text, "note:", note)
	}
	fmt.Fprintln(&text, "ignore:", draft.Generated)
	_, tables, _ := strings.Cut(draft.Text, "\n")
	return text.String() + tables
}

func asTyped(text string) string { return text }

func TestDrafts(t *testing.T) {
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, asTyped)
			draft, _ := read(t, p.Root)
			want := &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(describe(draft))
				p.Must(os.WriteFile(file, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(want.Data), describe(draft)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestFilesSavedOnWindowsGiveTheSameDraft(t *testing.T) {
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") })
			draft, _ := read(t, p.Root)
			if diff := cmp.Diff(string(archive.Files[len(archive.Files)-1].Data), describe(draft)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestDamagedSourcesStillGiveADraftThatLoads(t *testing.T) {
	testenv.Seeded(t)
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, asTyped)
			sources := slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
				return f.Name == draftFile || strings.HasPrefix(f.Name, "PATH/")
			})
			rapid.Check(t, func(r *rapid.T) {
				source := rapid.SampledFrom(sources).Draw(r, "file")
				from := rapid.IntRange(0, len(source.Data)).Draw(r, "from")
				to := rapid.IntRange(from, len(source.Data)).Draw(r, "to")
				filler := rapid.SampledFrom([]string{"", "\n", `"`, "'", "(", ")", "${X}", "\\", "\xff", "\x00", "{files}"}).Draw(r, "filler")
				p.Write(source.Name, string(source.Data[:from])+filler+string(source.Data[to:]))
				defer p.Write(source.Name, string(source.Data))
				read(t, p.Root)
			})
		})
	}
}

func TestOddFolderNamesStayText(t *testing.T) {
	for _, dir := range []string{"my app", `say "hi"`, "it's", "[id]", "${HOME}", "é#", "!x", `a\b`} {
		p := testenv.NewProject(t, map[string]string{dir + "/go.mod": "module a\n", dir + "/a.go": "package a\n"})
		_, cfg := read(t, p.Root)
		for _, check := range cfg.Checks {
			if check.Command().Dir != dir {
				t.Errorf("%s runs in %q, want %q", check.Name, check.Command().Dir, dir)
			}
		}
		if len(cfg.Checks) != 3 {
			t.Errorf("%s: got %d checks, want tests, vet and gofmt", dir, len(cfg.Checks))
		}
	}
}

func TestWhatGitIgnoresAlreadyIsNotGenerated(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		".gitignore":   "target\n*.py[cod]\n",
		"a/Cargo.toml": "[package]\n", "b/pom.xml": "<project/>", "c/build.gradle": "",
	}).Commit()
	draft, _ := read(t, p.Root)
	if diff := cmp.Diff([]string{".gradle/", "/c/build/"}, draft.Generated); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	files := map[string]string{"a/b/c/d/Cargo.toml": "", "package.json": `{"dependencies": {"next": "14"}}`}
	for i := range 40 {
		files[fmt.Sprintf("crate%02d/Cargo.toml", i)] = ""
		files[fmt.Sprintf("app/page%02d/page.js", i)] = ""
	}
	draft, cfg := read(t, testenv.NewProject(t, files).Root)
	if len(draft.Found) != 30 || !strings.Contains(strings.Join(draft.Notes, "\n"), "11 sub-projects, from crate29 on") {
		t.Errorf("got %d projects and the notes %q", len(draft.Found), draft.Notes)
	}
	if routes := cfg.OfKind("routes"); len(routes) != 25 {
		t.Errorf("got %d routes, want 25", len(routes))
	}
}

func BenchmarkAWorkspaceOf400Packages(b *testing.B) {
	files := map[string]string{"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "vitest"}}`}
	for i := range 400 {
		files[fmt.Sprintf("packages/p%d/package.json", i)] = `{"scripts": {"test": "vitest"}}`
		for j := range 50 {
			files[fmt.Sprintf("packages/p%d/src/f%d.ts", i, j)] = ""
		}
	}
	p := testenv.NewProject(b, files)
	for b.Loop() {
		_, err := scaffold.Read(b.Context(), p.Root)
		p.Must(err)
	}
}
