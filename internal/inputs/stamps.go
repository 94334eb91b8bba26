package inputs

import (
	"fmt"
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

// DigestWithout is Digest without the files that have one of the stamps.
func (s *Snapshot) DigestWithout(globs []string, stamps map[string]string) string {
	return s.hash(without(s.selection(globs), "", stamps))
}

// FactsDigestWithout is FactsDigest without the facts about those files, such as a script that the command names.
func (s *Snapshot) FactsDigestWithout(group string, stamps map[string]string) string {
	return s.hash(without(s.group(group), group+groupSeparator, stamps))
}

func without(files selection, prefix string, stamps map[string]string) selection {
	return func(yield func(*file) bool) {
		for f := range files {
			if stamps[strings.TrimPrefix(f.name, prefix)] == "" && !yield(f) {
				return
			}
		}
	}
}
