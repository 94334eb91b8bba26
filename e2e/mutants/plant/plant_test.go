package plant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBugsIn(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.go", "package a\nimport \"os\"\n// 1 < 2\nvar p *int\nvar b = x*y < 2 && s == \"// a\" || 'c' != true", `<= 3 || != "X// a" && == false`},
		{"a.py", "def f(*a):\n  '''1 < 2'''\n  return x1 >= 9 and '#' or True # 1 < 2", `> 10 or 'X#' and False`},
		{"a.ts", "import a from 'a' /* 1 < 2 */\nlet b: Set<T> = /'1/.test(`${c + 1}`) !== d / 2.5 // true", `=== *`},
	} {
		var got []string
		for _, bug := range bugsIn(c.file, c.source) {
			got = append(got, bug.to)
			if !strings.HasPrefix(c.source[bug.offset:], bug.from) {
				t.Errorf("%s: %q is not at %d", c.file, bug.from, bug.offset)
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestPlantAndRemove(t *testing.T) {
	const source = "pass\nb = c <= d\n"
	root, bug := t.TempDir(), bugsIn("a.py", source)[0]
	after := func(step func(string) error) string {
		if err := step(root); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(filepath.Join(root, "a.py"))
		return string(content)
	}
	got := []string{after(bug.Plant), after(bug.Remove), bug.Diff()}
	if want := []string{"pass\nb = c < d\n", source, "a.py:2\n-b = c <= d\n+b = c < d\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSeedDecidesTheOrder(t *testing.T) {
	order := func(seed uint64) []Bug {
		bugs, err := Shuffled(".", []string{"plant.go"}, seed)
		if err != nil {
			t.Fatal(err)
		}
		return bugs
	}
	first := order(1)
	if same, other := slices.Equal(first, order(1)), slices.Equal(first, order(2)); !same || other {
		t.Errorf("same order with the same seed: %t; with another: %t", same, other)
	}
}
