package pattern

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

func TestPatternAgreesWithRegexp(t *testing.T) {
	testenv.FixSeed(t)
	atoms := []string{"a", "b+", "ab", "é", "^", "$", `\b`, ".", ".*?", `\pL`, `[^a]`, `\S*`, "(?i:k)", "(?:a|é)?", "(?:^| )", "|", "(?s:.)", "a.{9}"}
	letters := []string{"a", "b", "é", "ü", " ", "\n", "\xff", "\u212a", "K"}
	joinedFrom := func(parts []string, most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, most), func(drawn []string) string { return strings.Join(drawn, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, source := range rapid.SliceOfN(joinedFrom(atoms, 5), 10, 10).Draw(t, "patterns") {
			p, plain := New(source), regexp.MustCompile(source)
			for _, text := range rapid.SliceOfN(joinedFrom(letters, 12), 20, 20).Draw(t, "texts") {
				if got, want := p.Matches(text), plain.MatchString(text); got != want {
					t.Fatalf("%q on %q: got %v, want %v", source, text, got, want)
				}
			}
		}
	})
}
