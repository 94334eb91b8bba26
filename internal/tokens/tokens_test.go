package tokens

import (
	"strings"
	"testing"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]int{"": 0, "hello world": 2, "Hello, world!\n": 4} {
		if got := Count(text); got != want {
			t.Errorf("Count(%q) = %d, want %d", text, got, want)
		}
	}
	if Count("<|endoftext|>") < 2 {
		t.Error("a special token's spelling must count as the text that it is")
	}
}

func TestWithinAgreesWithCountOnTheLongestTokens(t *testing.T) {
	for _, filler := range []string{" ", "-", "=", "\n", "a"} {
		text := strings.Repeat(filler, 4096)
		n := Count(text)
		if _, fits := CountUpTo(text, n); !fits {
			t.Errorf("%q: %d tokens do not fit in as many", filler, n)
		}
		if _, fits := CountUpTo(text, n-1); fits {
			t.Errorf("%q: %d tokens fit in fewer", filler, n)
		}
	}
}
