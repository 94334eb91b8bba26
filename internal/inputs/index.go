package inputs

import (
	"crypto/sha1"
	"encoding/hex"

	"github.com/verify/verify/internal/git"
)

// DiffIndex returns the paths whose hash or mode differs between the snapshot and git's index, or that
// only one has. The caller must ask git about these, because git may convert line endings or ignore
// the file.
func (s *Snapshot) DiffIndex(index []git.Entry) []string {
	var names []string
	for i := range s.files {
		f := &s.files[i]
		if f.origin == originIgnored || f.origin == originLinked {
			continue
		}
		for ; len(index) > 0 && index[0].Path < f.name; index = index[1:] {
			names = append(names, index[0].Path)
		}
		indexed := len(index) > 0 && index[0].Path == f.name
		if !indexed || !f.matchesEntry(index[0]) {
			names = append(names, f.name)
		}
		if indexed {
			index = index[1:]
		}
	}
	for _, entry := range index {
		names = append(names, entry.Path)
	}
	return names
}

func (f *file) matchesEntry(entry git.Entry) bool {
	mode := git.ModeFile
	if f.mode&0o100 != 0 {
		mode = git.ModeExecutable
	}
	var id [2 * sha1.Size]byte
	hex.Encode(id[:], f.sum[:])
	return f.mode.IsRegular() && entry.Mode == mode && entry.ID == string(id[:])
}
