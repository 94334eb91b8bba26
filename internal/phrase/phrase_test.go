package phrase

import (
	"strings"
	"testing"
)

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{OneLine("a\nOK   \x1b[31mb"), `"a\nOK   b"`},
		{OneLine("naïve name.md"), "naïve name.md"},
		{OneLine(strings.Repeat("x", 300)), strings.Repeat("x", 199) + "…"},
		{ShortList(nil), ""},
		{ShortList(strings.Fields("a b c")), "a, b, c"},
		{ShortList(strings.Fields("a b c d")), "a, b and 2 more"},
		{Count(0, "tool"), "0 tools"},
		{Count(1, "box"), "1 box"},
		{Count(2, "box"), "2 boxes"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
