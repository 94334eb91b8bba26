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
	"time"
)

// Snapshot is a project's files at one moment. In its methods, nil globs stand
// for the default inputs.
type Snapshot struct {
	// files and facts are sorted by name.
	files, facts []file
	stateDir     string
	taken        time.Time
	unlisted     error
	unwatched    []string
	// digests and matched remember answers by their globs, which many checks share.
	digests, matched sync.Map
}

// selection yields files in the order of their names.
type selection = iter.Seq[*file]

func every(lists ...[]file) selection {
	return func(yield func(*file) bool) {
		for _, files := range lists {
			for i := range files {
				if !yield(&files[i]) {
					return
				}
			}
		}
	}
}

func (s *Snapshot) selection(globs []string) selection {
	return func(yield func(*file) bool) {
		compiled := compile(globs)
		if globs == nil {
			compiled = patterns{{glob: "**"}}
		}
		for f := range every(compiled.candidates(s.files)...) {
			isDefault := globs == nil && f.origin == listed && !isOutside(f.name) // the same answer, sooner
			if (isDefault || compiled.selects(f)) && !yield(f) {
				return
			}
		}
	}
}

// Unlisted is git's error if it could not list the files. Such a snapshot is equal to no other.
func (s *Snapshot) Unlisted() error {
	return s.unlisted
}

// Unwatched names the selected links whose folders are too large to scan.
func (s *Snapshot) Unwatched(globs []string) []string {
	if len(s.unwatched) == 0 {
		return nil
	}
	selects := Matcher(globs)
	return slices.DeleteFunc(slices.Clone(s.unwatched), func(link string) bool { return !selects(link) })
}

// ID identifies the whole snapshot.
func (s *Snapshot) ID() string {
	return s.digest("\x00all", every(s.files, s.facts))
}

// Digest is equal for equal names, modes and contents of the selected files.
func (s *Snapshot) Digest(globs []string) string {
	return s.digest(strings.Join(globs, "\x00"), s.selection(globs))
}

func (s *Snapshot) digest(key string, files selection) string {
	if digest, known := s.digests.Load(key); known {
		return digest.(string)
	}
	hash := sha256.New()
	if s.unlisted != nil {
		hash.Write([]byte(s.taken.String()))
	}
	buffered := bufio.NewWriter(hash)
	for f := range files {
		entry := append(append(buffered.AvailableBuffer(), f.name...), 0)
		_, _ = buffered.Write(append(binary.LittleEndian.AppendUint32(entry, uint32(f.mode)), f.sum[:]...))
	}
	buffered.Flush()
	digest := hex.EncodeToString(hash.Sum(nil)[:16])
	s.digests.Store(key, digest)
	return digest
}

// Files names, in order, the selected files that are the project's own or are named outright.
func (s *Snapshot) Files(globs []string) []string {
	var names []string
	for f := range s.selection(globs) {
		if f.origin == listed || f.origin == named {
			names = append(names, f.name)
		}
	}
	return names
}

// Matches reports whether the globs select any file.
func (s *Snapshot) Matches(globs []string) bool {
	key := strings.Join(globs, "\x00")
	if matches, known := s.matched.Load(key); known {
		return matches.(bool)
	}
	matches := false
	for range s.selection(globs) {
		matches = true
		break
	}
	s.matched.Store(key, matches)
	return matches
}

// Changed names, in order, the selected files that were added, removed or changed.
func Changed(before, after *Snapshot, globs []string) []string {
	return differing(before.selection(globs), after.selection(globs), differsInContent)
}

// Edited is Changed without the ignored files that a check may have written.
func Edited(before, after *Snapshot, globs []string) []string {
	return differing(before.sources(globs), after.sources(globs), differsInContent)
}

// Rewritten names those of the files that Edited looks at which were written, and have the same content again.
func Rewritten(before, after *Snapshot, globs []string) []string {
	return differing(before.sources(globs), after.sources(globs), func(was, is *file) bool {
		return !differsInContent(was, is) && was.stamp != is.stamp
	})
}

func (s *Snapshot) sources(globs []string) selection {
	return func(yield func(*file) bool) {
		for f := range s.selection(globs) {
			if f.origin != ignored && !yield(f) {
				return
			}
		}
	}
}

func differsInContent(was, is *file) bool {
	return was == nil || is == nil || was.mode != is.mode || was.sum != is.sum
}

// differing pairs the files by name. Where one side has no such file, differs gets nil.
func differing(before, after selection, differs func(was, is *file) bool) []string {
	var names []string
	compare := func(name string, was, is *file) {
		if differs(was, is) {
			names = append(names, name)
		}
	}
	old := slices.Collect(before)
	for f := range after {
		for ; len(old) > 0 && old[0].name < f.name; old = old[1:] {
			compare(old[0].name, old[0], nil)
		}
		var was *file
		if len(old) > 0 && old[0].name == f.name {
			was, old = old[0], old[1:]
		}
		compare(f.name, was, f)
	}
	for _, f := range old {
		compare(f.name, f, nil)
	}
	return names
}
