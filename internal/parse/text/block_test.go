package text

import (
	"fmt"
	"slices"
	"testing"
)

func TestBlockKeepsBothEndsAndNotableLines(t *testing.T) {
	const total, failure = 10_000, 5000
	var b Block
	for n := 1; n <= total; n++ {
		l := NewLine(fmt.Sprint("row ", n))
		if n == failure {
			l = NewLine("error: no such row")
		}
		l.Number = n
		b.Add(l)
	}
	for n, want := range map[int]bool{
		1: true, total: true, failure: true, failure - contextBefore: true, failure + contextAfter: true,
		failure - contextBefore - 1: false, failure + contextAfter + 1: false,
	} {
		if got := slices.ContainsFunc(b.Lines(), func(l Line) bool { return l.Number == n }); got != want {
			t.Errorf("line %d kept = %v, want %v", n, got, want)
		}
	}
	if got := Texts(b.Since(total - 2)); !slices.Equal(got, []string{"row 9999", "row 10000"}) {
		t.Errorf("Since = %q", got)
	}
}

func TestShapeIgnoresWordsWithDigits(t *testing.T) {
	if Shape("saved order 7 in 12ms") != Shape("saved order a3f9 in 1.5s") {
		t.Error("lines that differ only in numbers have different shapes")
	}
	if Shape("saved order 7") == Shape("lost order 7") {
		t.Error("lines with different words have the same shape")
	}
}
