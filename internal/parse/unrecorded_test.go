package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/verify/verify/checks"
)

func TestLayoutsOfUnrecordedRunners(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/unrecorded.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for files := range slices.Chunk(archive.Files, 2) {
		summary := summarize(t, checks.Tests, recording{Kind: checks.Tests, Exit: 1, output: string(files[0].Data)}.replay())
		for want := range strings.Lines(string(files[1].Data)) {
			if want = strings.TrimSpace(want); !strings.Contains(summary, want) {
				t.Errorf("%s: %q is missing from:\n%s", files[0].Name, want, summary)
			}
		}
	}
}
