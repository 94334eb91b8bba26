package scratch

import (
	"os"
	"testing"
)

func TestRemoveAbandonedKeepsLockedAndForeignFolders(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	folders := map[string]Folder{}
	for _, name := range []string{"ours-dead", "ours-live", "other-dead"} {
		f, err := New(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(f.Remove)
		if folders[name] = f; name != "ours-live" {
			f.lock.Close()
		}
	}
	RemoveAbandoned("ours-")
	for name, f := range folders {
		if _, err := os.Stat(f.Dir); (err != nil) != (name == "ours-dead") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
