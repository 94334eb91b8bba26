package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

const maxSize = 64 << 20

// Version is the file as it was at one time. The zero Version is no file.
type Version struct {
	// ID is equal for equal texts. It is also git's, in most repositories.
	ID string
	// IsOff is set under --no-baseline.
	IsOff bool
	// HasWorking is set if the project has a working file, by which the results may be judged later.
	HasWorking bool
	// Warning, if set, says why results do not go by the working file.
	Warning string
	load    func() *File
}

// File parses the text on first use. The result is shared, and must not be changed.
func (v Version) File() *File {
	if v.load == nil {
		return new(File)
	}
	return v.load()
}

// Of returns the version with this text.
func Of(text string) (Version, error) {
	file, err := Parse(text)
	if err != nil {
		return Version{}, err
	}
	return Version{ID: store.TextID(text), load: func() *File { return file }}, nil
}

// Read returns the text of the project's working file, which is empty if there is none.
func Read(root string) (string, error) {
	path := filepath.Join(root, checks.BaselineFile)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil && !info.Mode().IsRegular():
		return "", &Error{Problem: "is not a regular file", Hint: "rename it"}
	default:
		return textfile.Read(path, maxSize)
	}
}

// Working returns the version in the project's root. It reads the file only if that has been written since the last call.
func Working(root string) (Version, error) {
	files := store.At(root)
	stamp, isSettled := inputs.Stamp(root, checks.BaselineFile)
	if stamp == "" {
		return Version{}, nil
	}
	last := files.Baseline()
	if last.Stamp == stamp {
		if v, found := Kept(root, last.ID); found {
			return v, nil
		}
	}
	text, err := Read(root)
	if err != nil || text == "" {
		return Version{}, err
	}
	v, found := Kept(root, store.TextID(text))
	if !found {
		if v, err = Of(text); err != nil {
			return v, err
		}
		files.KeepText(text)
	}
	if isSettled {
		if last.ID != v.ID {
			last = store.Baseline{ID: v.ID}
		}
		last.Stamp = stamp
		files.SaveBaseline(last)
	}
	return v, nil
}

// Off returns the version for --no-baseline.
func Off(root string) Version {
	stamp, _ := inputs.Stamp(root, checks.BaselineFile)
	return Version{IsOff: true, HasWorking: stamp != ""}
}

// InPlaceOf returns the version for results that do not go by the working one, and warn of that.
func (v Version) InPlaceOf(working Version, warning string) Version {
	if v.ID == working.ID || working.IsOff {
		return working
	}
	v.HasWorking, v.Warning = working.ID != "", warning
	return v
}

// Kept returns a version that Working once did, if the store still has it.
func Kept(root, id string) (v Version, found bool) {
	files := store.At(root)
	if id == "" || !files.HasText(id) {
		return Version{}, id == ""
	}
	return Version{ID: id, load: sync.OnceValue(func() *File {
		if file, err := Parse(files.Text(id)); err == nil {
			return file
		}
		return new(File)
	})}, true
}

// Growth returns the warning for a working file that accepts more than the one in a commit, or "".
func Growth(ctx context.Context, root, commit string) string {
	v, _ := Working(root)
	if v.ID == "" || commit == "" {
		return ""
	}
	files := store.At(root)
	last := files.Baseline()
	if last.ID == v.ID && last.Commit == commit {
		return last.Growth
	}
	text, _ := textfile.Decode([]byte(git.FileAt(ctx, root, commit, checks.BaselineFile)))
	growth := ""
	if store.TextID(text) != v.ID {
		committed, _ := Of(text) // one that cannot be read lists nothing
		growth = v.Compare(committed, "the committed one")
	}
	if last.ID == v.ID && ctx.Err() == nil {
		last.Commit, last.Growth = commit, growth
		files.SaveBaseline(last)
	}
	return growth
}

// Compare says how the version accepts more than an earlier one, which it calls name. It is empty if it does not.
func (v Version) Compare(earlier Version, name string) (growth string) {
	if n := v.File().Beyond(earlier.File()); n > 0 {
		growth = fmt.Sprintf("%s lists %s than %s", checks.BaselineFile, phrase.Count(n, "more failure"), name)
	}
	if v.File().AsksLess(earlier.File()) {
		growth = cmp.Or(growth, fmt.Sprintf("%s accepts a smaller run than %s", checks.BaselineFile, name))
	}
	return growth
}
