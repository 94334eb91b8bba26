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

const repository = "../.."

// manual gives the text of the README and of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, repository+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

// examples gives a page's fenced blocks in one language.
func examples(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestEveryDocumentedConfigurationLoads(t *testing.T) {
	loaded := 0
	for path, page := range manual(t) {
		for _, example := range examples(page, "toml") {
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

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages[repository+"/README.md"], "(docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) []string {
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}

func TestTheReadmeShowsWhatTheDemoSaysOfItsBug(t *testing.T) {
	p := testenv.NewProject(t, nil)
	p.Must(os.CopyFS(p.Root, os.DirFS(repository+"/testdata/demo")))
	p.Must(os.RemoveAll(p.Path(".verify"))) // as `make demo` leaves it
	p.Write("cart.go", strings.Replace(p.Read("cart.go"), " * item.Quantity", "", 1))
	var summaries []string
	for _, kind := range []string{"routes", "tests"} {
		out, _ := exec.Command("verify", "-C", p.Root, kind).Output()
		summaries = append(summaries, regexp.MustCompile(`\d\d:\d\d:\d\d`).ReplaceAllString(string(out), "14:23:13"))
	}
	if got, want := strings.Join(summaries, "\n"), examples(manual(t)[repository+"/README.md"], "text")[0]; got != want {
		t.Errorf("the demo says:\n%s\nThe README says:\n%s", got, want)
	}
}
