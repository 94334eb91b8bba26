package text

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

func TestLinesDoNotDependOnWhereWritesEnd(t *testing.T) {
	testenv.FixSeed(t)
	split := func(pieces ...string) (lines []string) {
		s := Splitter{Emit: func(raw string) { lines = append(lines, raw) }}
		for _, piece := range pieces {
			s.Write([]byte(piece))
		}
		s.Flush()
		return lines
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"\r", "\n", "a", "{", "\x1b[", "1m", "\xc3", "\xa9"})).Draw(t, "pieces")
		if whole, parts := split(strings.Join(pieces, "")), split(pieces...); !slices.Equal(whole, parts) {
			t.Fatalf("whole %q, in pieces %q", whole, parts)
		}
	})
}
