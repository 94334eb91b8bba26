package markdown

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

func TestSections(t *testing.T) {
	for name, want := range map[string][]string{
		"headings":               {"intro\n\n", "# A\na\n", "### B\nb"},
		"a bare title":           {"# Title\n\n## A\na\n", "## B\nb\n"},
		"a comment in code":      {"# A\n```sh\n# not a heading\n```\n", "# B\nb\n"},
		"a fence in a fence":     {"# A\n````\n```\n# no\n````\n", "# B\n~~~\n# no\n~~~\n"},
		"fences do not nest":     {"# A\n```md\n```sh\n# no\n```\n", "# B\nb\n"},
		"a longer closing fence": {"# A\n```\n~~~\n# no\n````\n", "# B\nb\n"},
		"code within a line":     {"# A\n```a``` b\n", "# B\nb\n"},
		"underlined headings":    {"A\n===\na\n\n", "B\n---\nb\n"},
		"a rule and a hashtag":   {"a\n\n---\n#tag\nb\n"},
		"a list's indented code": {"- a\n  ```\n# no\n  ```\n"},
	} {
		if diff := cmp.Diff(want, Sections(strings.Join(want, ""))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestParagraphsKeepCodeWholeAndHeadingsAttached(t *testing.T) {
	want := []string{"# A\n\none\ntwo\n\n", "```\nx\n\ny\n```\n\n", "three"}
	if diff := cmp.Diff(want, Paragraphs(strings.Join(want, ""))); diff != "" {
		t.Error(diff)
	}
}

func TestProse(t *testing.T) {
	if got := Prose("a\n```\nb <!--\n```\nc <!-- d\ne --> f\n"); got != "a\nc  f\n" {
		t.Errorf("got %q", got)
	}
}

func TestSplittingLosesNothingAndEndsOutsideCode(t *testing.T) {
	testenv.FixSeed(t)
	line := rapid.SampledFrom([]string{"", "text", "# title", "---", "===", "```", "````go", "~~~", "```md"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(line).Draw(t, "lines"), "\n")
		for _, parts := range [][]string{Sections(text), Paragraphs(text)} {
			if strings.Join(parts, "") != text {
				t.Fatalf("the parts are %q", parts)
			}
			for i := range parts {
				if ClosingFence(strings.Join(parts[:i], "")) != "" {
					t.Fatalf("part %d of %q starts in code", i, parts)
				}
			}
		}
	})
}
