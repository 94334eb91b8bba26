package inputs

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Snapshot is a project's files at one moment. In its methods, nil globs stand
// for the default inputs.
type Snapshot struct {
	// files are sorted by name.
	files    []file
	stateDir string
	// digests and unmatched remember answers by their globs, which many checks share.
	digests, unmatched sync.Map
}

func (s *Snapshot) selection(globs []string) iter.Seq[*file] {
	return func(yield func(*file) bool) {
		compiled := compile(globs)
		for i := range s.files {
			f := &s.files[i]
			if (globs == nil || compiled.match(f.name)) && (!f.named || compiled.name(f.name)) && !yield(f) {
				return
			}
		}
	}
}

// ID identifies the whole snapshot.
func (s *Snapshot) ID() string {
	return s.digest("\x00all", func(yield func(*file) bool) {
		for i := range s.files {
			if !yield(&s.files[i]) {
				return
			}
		}
	})
}

// Digest is equal for equal names, modes and contents of the selected files.
func (s *Snapshot) Digest(globs []string) string {
	return s.digest(strings.Join(globs, "\x00"), s.selection(globs))
}

func (s *Snapshot) digest(key string, files iter.Seq[*file]) string {
	if digest, known := s.digests.Load(key); known {
		return digest.(string)
	}
	hash := sha256.New()
	buffered := bufio.NewWriterSize(hash, 32<<10)
	for f := range files {
		entry := append(append(buffered.AvailableBuffer(), f.name...), 0)
		_, _ = buffered.Write(append(binary.LittleEndian.AppendUint32(entry, uint32(f.mode)), f.sum[:]...))
	}
	buffered.Flush()
	digest := hex.EncodeToString(hash.Sum(nil)[:16])
	s.digests.Store(key, digest)
	return digest
}

// Files names the selected files, in order.
func (s *Snapshot) Files(globs []string) []string {
	var names []string
	for f := range s.selection(globs) {
		names = append(names, f.name)
	}
	return names
}

// Unmatched returns the globs that should include files and match none.
func (s *Snapshot) Unmatched(globs []string) []string {
	key := strings.Join(globs, "\x00")
	if unmatched, known := s.unmatched.Load(key); known {
		return unmatched.([]string)
	}
	unmatched := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool {
		p := compile([]string{glob})
		return strings.HasPrefix(glob, "!") || slices.ContainsFunc(s.files, func(f file) bool { return p.match(f.name) && (!f.named || p.name(f.name)) })
	})
	s.unmatched.Store(key, unmatched)
	return unmatched
}

// Changed names, in order, the selected files that were added, removed or changed.
func Changed(before, after *Snapshot, globs []string) []string {
	old := map[string]*file{}
	for f := range before.selection(globs) {
		old[f.name] = f
	}
	var names []string
	for f := range after.selection(globs) {
		if was := old[f.name]; was == nil || was.mode != f.mode || was.sum != f.sum {
			names = append(names, f.name)
		}
		delete(old, f.name)
	}
	for name := range old {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
