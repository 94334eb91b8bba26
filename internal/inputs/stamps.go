package inputs

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"path"
	"strings"
	"time"
)

// Stamps returns a text for each selected file that changes whenever the file is written.
func (s *Snapshot) Stamps(globs []string) map[string]string {
	stamps := map[string]string{}
	for f := range s.selection(globs) {
		stamps[f.name] = fmt.Sprintf("%x %x", f.stamp, f.sum[:4])
	}
	return stamps
}

// Times returns when a file was last changed, and its modification time. For a file that
// is gone, they are those of the nearest folder. The two differ after mv or cp -p.
func Times(root, name string) (changed, modified time.Time) {
	files := stamper{root: root}
	defer files.close()
	found := files.of(name)
	for ; found == (stamp{}) && name != path.Dir(name); found = files.of(name) {
		name = path.Dir(name)
	}
	if found.changed == 0 { // FAT on Windows has no such time
		found.changed = found.modified
	}
	return time.Unix(0, found.changed), time.Unix(0, found.modified)
}

// DigestWhere is Digest of only the files that include accepts.
func (s *Snapshot) DigestWhere(globs []string, include func(name string) bool) string {
	return s.hash(where(s.selection(globs), "", include))
}

// FactsDigestWhere is FactsDigest of only the facts that include accepts. A fact about a file has the file's name.
func (s *Snapshot) FactsDigestWhere(group string, include func(name string) bool) string {
	return s.hash(where(s.group(group), group+groupSeparator, include))
}

// WritesWhere returns a digest that changes whenever one of the sources that include accepts is written.
func (s *Snapshot) WritesWhere(globs []string, include func(name string) bool) string {
	hash := fnv.New64a()
	for f := range where(s.sources(globs), "", include) {
		_, _ = hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(max(f.stamp.modified, f.stamp.changed))))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// WrittenSince returns the selected sources that were written at or after a time.
func (s *Snapshot) WrittenSince(globs []string, since time.Time) (names []string) {
	for f := range s.sources(globs) {
		if f.mode.IsRegular() && max(f.stamp.modified, f.stamp.changed) >= since.UnixNano() {
			names = append(names, f.name)
		}
	}
	return names
}

func where(files selection, prefix string, include func(name string) bool) selection {
	return func(yield func(*file) bool) {
		for f := range files {
			if include(strings.TrimPrefix(f.name, prefix)) && !yield(f) {
				return
			}
		}
	}
}
