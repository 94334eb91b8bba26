package prompt

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/testenv"
)

func TestOnlyFreshTestsAreCalledCurrent(t *testing.T) {
	fresh := checks.Result{Name: "unit", Kind: checks.Tests, Status: checks.Pass}
	stale, notRun, staleLint := fresh, fresh, checks.Result{Name: "vet", Kind: checks.Lint, Status: checks.Pass, Stale: "a.go changed"}
	stale.Stale = "a.go changed"
	notRun.Status, notRun.Failures = checks.Error, []checks.Failure{{Message: "go was not found"}}
	for name, c := range map[string]struct {
		results          []checks.Result
		current, trusted bool
	}{
		"fresh":              {[]checks.Result{fresh}, true, true},
		"one suite is stale": {[]checks.Result{fresh, stale}, false, false},
		"could not run":      {[]checks.Result{notRun}, false, false},
		"only lint is stale": {[]checks.Result{fresh, staleLint}, true, false},
	} {
		text := Briefing(c.results)
		if strings.Contains(text, testHeading) != c.current || strings.Contains(text, "results are current") != c.trusted {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestOnlyAStateWithAFailureNamesTheCommands(t *testing.T) {
	for status, want := range map[checks.Status]int{checks.Pass: 0, checks.Fail: 1} {
		results := []checks.Result{{Name: "unit", Kind: checks.Tests, Status: status}, {Name: "vet", Kind: checks.Lint, Status: status}}
		for _, text := range []string{Briefing(results), State(results)} {
			if strings.Count(text, "`verify --quick`") != want || strings.Count(text, "`verify show TEXT`") != want {
				t.Errorf("want each %d times:\n%s", want, text)
			}
		}
	}
}

func TestPathsInProse(t *testing.T) {
	root := testenv.NewProject(t, map[string]string{"Makefile": "", "app/a.rb": ""}).Root
	for text, want := range map[string]string{
		"Fix app/a.rb.":                      "app/a.rb",
		"(see `./app/a.rb:12:3`)":            "app/a.rb",
		"[the model](app/a.rb#L3)":           "app/a.rb",
		"**@app/a.rb**, then":                "app/a.rb",
		"app/a.rb's total":                   "app/a.rb",
		`open app\a.rb`:                      "app/a.rb",
		"open " + root + "/app/a.rb":         "app/a.rb",
		"tests/test_a.py::test_total":        "tests/test_a.py",
		"in app/billing/ only":               "app/billing",
		"edit app/(shop)/[id]/page.tsx now":  "app/(shop)/[id]/page.tsx",
		"edit `my docs/read me.md`":          "my docs/read me.md",
		"Make the app build with Makefile!":  "Makefile",
		"change .github/workflows/test.yml?": ".github/workflows/test.yml",
	} {
		if got := pathsIn(root, text); !slices.Contains(got, want) || slices.Contains(got, "app") {
			t.Errorf("pathsIn(%q) = %q, want %q among them", text, got, want)
		}
	}
}

func TestWhichFilesAPackIncludes(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		".gitignore": "node_modules\nmemory\n", "node_modules/x/README.md": "x", "memory/facts.md": "x", "PROMPT.md": "x",
		"docs/a.md": "x", "docs/b.md": "x", "docs/old/c.md": "x", "docs/.env": "KEY=x", "[id].md": "x", "logo.png": "\x00",
	}).Commit()
	heading := regexp.MustCompile(`(?m)^## Context: (.*)`)
	for globs, want := range map[string]string{
		"docs/b.md docs/*.md": "docs/b.md docs/a.md",
		"./docs/ !docs/old":   "docs/a.md docs/b.md",
		"**/*.md":             "[id].md docs/a.md docs/b.md docs/old/c.md",
		"memory/**":           "memory/facts.md",
		"docs/*":              "docs/a.md docs/b.md",
		"[id].md":             "[id].md",
	} {
		pack := config.Pack{Files: strings.Fields(globs)}
		cfg := &config.Config{Root: project.Root, Packs: []config.Pack{pack, pack}}
		text, problems := Build(t.Context(), cfg, Request{Task: Task{File: project.Path("PROMPT.md"), Text: "Mend it."}})
		var got []string
		for _, m := range heading.FindAllStringSubmatch(text, -1) {
			got = append(got, m[1])
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" || problems != nil {
			t.Errorf("%s: %q\n%s", globs, problems, diff)
		}
	}

	cfg := &config.Config{Root: project.Root, File: "checks.toml", Packs: []config.Pack{{Files: []string{"*.png"}}, {Files: []string{"docs"}, When: []string{"dosc/**"}}}}
	text, problems := Build(t.Context(), cfg, Request{})
	if text != "" || len(problems) != 2 || !strings.Contains(problems[0], "logo.png is not text") || !strings.Contains(problems[1], `#2: when: no file matches "dosc/**"`) {
		t.Errorf("got %q and %q", text, problems)
	}
}
