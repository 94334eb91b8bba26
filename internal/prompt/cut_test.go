package prompt

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/tokens"
)

func TestCuttingAPack(t *testing.T) {
	long := strings.Repeat("word ", 50) + "\n"
	for name, c := range map[string]struct {
		documents []document
		want      string
	}{
		"at a section's end":   {[]document{{"a", "# A\none\n# B\ntwo\n\n" + long}}, "one\n\n[… a from line 3.]\n"},
		"between files":        {[]document{{"a", "one\n"}, {"b", "two\n\n" + long}, {"c", "three"}}, "one\n\n[… b, c.]\n"},
		"a long first section": {[]document{{"a", "# A\n\none\n\ntwo\n" + long}}, "one\n\n[… a from line 5.]\n"},
		"a long code block":    {[]document{{"a", "```\none\n" + long + "```\n"}}, "one\n```\n\n[… a from line 3.]\n"},
		"one long line":        {[]document{{"a", long}}, "[… a.]\n"},
	} {
		want := strings.Replace(c.want, "…", "This pack was cut at max_tokens = 30. Left out:", 1)
		if got, _ := renderWithin(c.documents, 30); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got\n%s\nwant it to end in\n%s", name, got, want)
		}
	}
}

func TestAPackFitsItsLimitAndNotesEveryCut(t *testing.T) {
	testenv.FixSeed(t)
	line := rapid.SampledFrom([]string{"", "# Title", "Some plain words here.", "合計は整数で持つ。", "/a/path"})
	rapid.Check(t, func(t *rapid.T) {
		var documents []document
		for i, lines := range rapid.SliceOfN(rapid.SliceOf(line), 1, 4).Draw(t, "files") {
			documents = append(documents, document{fmt.Sprint(i, ".md"), strings.Join(lines, "\n")})
		}
		limit := rapid.IntRange(1, 120).Draw(t, "limit")
		text, whole := renderWithin(documents, limit)
		kept, _, cut := strings.Cut(text, "[This pack was cut")
		if cut != (whole < len(documents)) || !cut && text != render(documents) {
			t.Fatalf("text was cut without a note:\n%s", text)
		}
		if n := tokens.Count(kept); n > limit {
			t.Fatalf("%d tokens:\n%s", n, kept)
		}
	})
}

func BenchmarkCutALargePack(b *testing.B) {
	documents := []document{{"memory.md", strings.Repeat("# A fact\n\nIt was learnt the hard way, and then written down.\n\n", 100_000)}}
	for b.Loop() {
		renderWithin(documents, 4000)
	}
}
