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

// Snapshot is the state of a project's files at one moment. In its methods, nil globs select the default inputs.
type Snapshot struct {
	// files and facts are sorted by name.
	files, facts []file
	stateDir     string
	taken        time.Time
	listErr      error
	skippedLinks []string
	// digests and matched cache results by their globs, which many checks share.
	digests, matched sync.Map
}

// selection yields files sorted by name.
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
			isDefault := globs == nil && f.origin == originListed && !isOutside(f.name) // a fast path for selects
			if (isDefault || compiled.selects(f)) && !yield(f) {
				return
			}
		}
	}
}

// ListError returns the error if git could not list the files. Such a snapshot's digests never equal another's.
func (s *Snapshot) ListError() error {
	return s.listErr
}

// SkippedLinks returns the selected links whose directories are too large to scan.
func (s *Snapshot) SkippedLinks(globs []string) []string {
	if len(s.skippedLinks) == 0 {
		return nil
	}
	selects := Matcher(globs)
	return slices.DeleteFunc(slices.Clone(s.skippedLinks), func(link string) bool { return !selects(link) })
}

// ID identifies the whole snapshot.
func (s *Snapshot) ID() string {
	return s.digest("\x00all", every(s.files, s.facts))
}

// IsOlderThan compares the times at which two snapshots were taken.
func (s *Snapshot) IsOlderThan(other *Snapshot) bool {
	return s.taken.Before(other.taken)
}

// Digest returns a hash of the names, modes and contents of the selected files.
func (s *Snapshot) Digest(globs []string) string {
	return s.digest(strings.Join(globs, "\x00"), s.selection(globs))
}

func (s *Snapshot) digest(key string, files selection) string {
	if digest, known := s.digests.Load(key); known {
		return digest.(string)
	}
	digest := s.hash(files)
	s.digests.Store(key, digest)
	return digest
}

func (s *Snapshot) hash(files selection) string {
	hash := sha256.New()
	if s.listErr != nil {
		hash.Write([]byte(s.taken.String()))
	}
	buffered := bufio.NewWriter(hash)
	for f := range files {
		entry := append(append(buffered.AvailableBuffer(), f.name...), 0)
		_, _ = buffered.Write(append(binary.LittleEndian.AppendUint32(entry, uint32(f.mode)), f.sum[:]...))
	}
	buffered.Flush()
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Files returns the sorted names of the selected files that git lists or a glob names explicitly.
func (s *Snapshot) Files(globs []string) []string {
	var names []string
	for f := range s.selection(globs) {
		if f.origin == originListed || f.origin == originNamed {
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

// Changed returns the sorted names of the selected files that were added, removed or changed.
func Changed(before, after *Snapshot, globs []string) []string {
	return diffNames(before.selection(globs), after.selection(globs), differsInContent)
}

// Edited is Changed without the ignored files that a check may have written.
func Edited(before, after *Snapshot, globs []string) []string {
	return diffNames(before.sources(globs), after.sources(globs), differsInContent)
}

// Rewritten returns the files, among those that Edited considers, that were written but have the same content.
func Rewritten(before, after *Snapshot, globs []string) []string {
	return diffNames(before.sources(globs), after.sources(globs), func(old, current *file) bool {
		return !differsInContent(old, current) && old.stamp != current.stamp
	})
}

func (s *Snapshot) sources(globs []string) selection {
	return func(yield func(*file) bool) {
		for f := range s.selection(globs) {
			if f.origin != originIgnored && !yield(f) {
				return
			}
		}
	}
}

func differsInContent(old, current *file) bool {
	return old == nil || current == nil || old.mode != current.mode || old.sum != current.sum
}

// diffNames pairs the files by name. differs gets nil for a file that one side lacks.
func diffNames(before, after selection, differs func(old, current *file) bool) []string {
	var names []string
	compare := func(name string, old, current *file) {
		if differs(old, current) {
			names = append(names, name)
		}
	}
	remaining := slices.Collect(before)
	for f := range after {
		for ; len(remaining) > 0 && remaining[0].name < f.name; remaining = remaining[1:] {
			compare(remaining[0].name, remaining[0], nil)
		}
		var old *file
		if len(remaining) > 0 && remaining[0].name == f.name {
			old, remaining = remaining[0], remaining[1:]
		}
		compare(f.name, old, f)
	}
	for _, f := range remaining {
		compare(f.name, f, nil)
	}
	return names
}
