package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/hostpath"
)

// IsAt reports whether HEAD is known, without starting git, to be at a commit.
// It is also false where that takes more than a loose ref, as with packed refs or a reftable.
func IsAt(dir, commit string) bool {
	own := folderOf(dir)
	if own == "" || commit == "" {
		return false
	}
	head := textOf(filepath.Join(own, "HEAD"))
	if branch, isBranch := strings.CutPrefix(head, "ref: refs/heads/"); isBranch {
		shared := hostpath.Resolve(own, textOf(filepath.Join(own, "commondir")))
		head = textOf(filepath.Join(shared, "refs", "heads", branch))
	}
	return head == commit
}

// folderOf returns git's folder for the working tree that holds dir, or "".
func folderOf(dir string) string {
	top := FindWorkTree(dir)
	if top == "" {
		return ""
	}
	return FolderAt(top)
}

// FolderAt returns git's folder for the top of a working tree, without starting git.
func FolderAt(top string) string {
	if pointer, isFile := strings.CutPrefix(textOf(filepath.Join(top, ".git")), "gitdir:"); isFile { // a linked working tree or a submodule
		return hostpath.Resolve(top, strings.TrimSpace(pointer))
	}
	return filepath.Join(top, ".git")
}

func textOf(location string) string {
	text, _ := os.ReadFile(location)
	return strings.TrimSpace(string(text))
}
