package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/testenv"
)

const (
	repository = "../.."
	readme     = repository + "/README.md"
)

// readManual returns the text of each Markdown page, keyed by its path.
func readManual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, readme, repository+"/CHANGELOG.md", repository+"/testdata/recordings/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

// codeBlocks returns a page's fenced blocks in one language.
func codeBlocks(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestEveryDocumentedConfigurationLoads(t *testing.T) {
	loaded := 0
	for path, page := range readManual(t) {
		for _, example := range codeBlocks(page, "toml") {
			if !strings.Contains(example, "[[servers]]") {
				example += "[[servers]]\nrun = 'serve'\n"
			}
			if _, err := config.Parse("/app/checks.toml", example); err != nil {
				t.Errorf("%s: %v\n%s", path, err, example)
			}
			loaded++
		}
	}
	if loaded == 0 {
		t.Error("no example was found")
	}
}

func TestManualHasNoBrokenLinks(t *testing.T) {
	pages := readManual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s: broken link %s", path, link[0])
			}
		}
		if name := filepath.Base(path); filepath.Dir(path) == repository+"/docs" && !strings.Contains(pages[readme], "(docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// anchors returns the fragment ids that GitHub gives a page's headings.
func anchors(page string) []string {
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}

func TestReadmeMatchesDemoOutput(t *testing.T) {
	p := testenv.NewProject(t, nil)
	p.Must(os.CopyFS(p.Root, os.DirFS(repository+"/testdata/demo")))
	p.Must(os.RemoveAll(p.Path(".verify"))) // `make demo` may have left results
	p.Write("cart.go", strings.Replace(p.Read("cart.go"), " * item.Quantity", "", 1))
	var summaries []string
	for _, kind := range []string{"routes", "tests"} {
		out, _ := exec.Command("verify", "-C", p.Root, kind).Output()
		summaries = append(summaries, regexp.MustCompile(`\d\d:\d\d:\d\d`).ReplaceAllString(string(out), "14:23:13"))
	}
	if got, want := strings.Join(summaries, "\n"), codeBlocks(readManual(t)[readme], "text")[0]; got != want {
		t.Errorf("the demo prints:\n%s\nthe README shows:\n%s", got, want)
	}
}
