// Package inputs tells by their content whether a project's files have changed.
package inputs

import (
	"context"
	"crypto/sha1"
	"io/fs"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
)

// Options says what to scan.
type Options struct {
	Root string
	// Globs are every check's inputs, which may name files that git ignores.
	Globs [][]string
	// Built are folders among the globs that a check may write, as when it builds a package that it uses.
	Built []string
	// Exclude are globs of files that are never inputs. Nor are the reports among Reports.
	Exclude, Reports []string
	// Facts, if set, is called while git lists the files.
	Facts func() []Fact
	// StateDir holds earlier hashes. Without it, every file is read.
	StateDir string
}

// Excludes returns a test of whether a file is never an input.
func (o Options) Excludes() func(file string) bool {
	excluded, reports := compile(o.Exclude), compile(o.Reports)
	return func(file string) bool {
		return isOwn(file) || excluded.match(file) ||
			reports.match(file) && (slices.Contains(o.Reports, file) || mayBeReport(filepath.Join(o.Root, file)))
	}
}

// origin says how a file came into a snapshot. The numbers are stored.
type origin uint8

const (
	// listed files are the project's own.
	listed origin = iota
	// named files are ignored or outside the project, and a glob names them or their folder.
	named
	// ignored files stand among sources where a glob matches them. They may be a check's output.
	ignored
	// linked files are behind a link to a folder.
	linked
	// fact entries are no files.
	fact
)

// file is one input.
type file struct {
	name  string
	mode  fs.FileMode
	sum   [sha1.Size]byte
	stamp stamp
	// trusted is set if sum holds for as long as stamp stays the same.
	trusted bool
	origin  origin
	gone    bool
}

// Scan takes the names, modes and contents of the project's files.
func Scan(ctx context.Context, options Options) (*Snapshot, error) {
	s := &scanner{root: options.Root, stateDir: options.StateDir, began: time.Now(), excludes: options.Excludes()}
	// Most files are those of last time, so they are looked at while git lists.
	var changed bool
	var facts []file
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() {
		s.known, _ = readFiles(cachePath(options.StateDir))
		changed = s.inspectAll(ctx, s.known)
		if options.Facts != nil {
			facts = entriesFor(options.Facts())
		}
	})
	groups := byBase(options.Globs)
	names, err := list(ctx, options.Root, maxFiles, inRepository(options.Root, groups)...)
	meanwhile.Wait()
	if len(names) > maxFiles {
		return nil, errTooMany
	}
	var files []file
	if s.unlisted = err; err == nil {
		files = s.behindLinks(ctx, s.beyond(ctx, groups, options.Built, s.resolve(ctx, names, listed)))
	}
	s.folders.save(s.root)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(files) > maxFiles:
		return nil, errTooMany
	case options.StateDir != "" && s.unlisted == nil && (changed || !slices.Equal(files, s.known)):
		_ = writeFiles(cachePath(options.StateDir), files) // without it the next scan is only slower
	}
	return &Snapshot{files: files, facts: facts, stateDir: options.StateDir, taken: s.began, unlisted: s.unlisted, unwatched: s.unwatched}, nil
}

type scanner struct {
	root, stateDir string
	folders        *folderSizes
	began          time.Time
	excludes       func(file string) bool
	// known are the files of the last scan, brought up to date.
	known     []file
	unlisted  error
	unwatched []string
}

// resolve gives the files behind the names, sorted, and those in repositories among them.
func (s *scanner) resolve(ctx context.Context, names []string, from origin) []file {
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), s.excludes)
	if from == listed && slices.EqualFunc(names, s.known, stillNames) {
		return s.known
	}
	files := make([]file, 0, len(names))
	var unknown []file
	rest := s.known
	for _, name := range names {
		if len(rest) > 0 && rest[0].name < name {
			rest = rest[firstFrom(rest, name):]
		}
		if len(rest) > 0 && rest[0].name == name && rest[0].origin == from {
			files, rest = append(files, rest[0]), rest[1:]
		} else {
			unknown = append(unknown, file{name: strings.TrimSuffix(name, "/"), origin: from})
		}
	}
	s.inspectAll(ctx, unknown)
	files = append(files, unknown...)
	for _, f := range files {
		if f.mode.IsDir() && !f.gone && exists(filepath.Join(s.root, f.name, ".git")) {
			files = append(files, s.resolve(ctx, s.listAt(ctx, f.name, maxFiles), from)...)
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.gone || f.mode.IsDir() })
	slices.SortFunc(files, byName)
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name })
}

// stillNames reports whether a file of the last scan can stand for the name as it is.
func stillNames(name string, f file) bool {
	return name == f.name && f.origin == listed && !f.gone && !f.mode.IsDir()
}

func byName(a, b file) int {
	return strings.Compare(a.name, b.name)
}

func firstFrom(sorted []file, name string) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].name >= name })
}

func has(sorted []file, name string) bool {
	i := firstFrom(sorted, name)
	return i < len(sorted) && sorted[i].name == name
}

func withPrefix(sorted []file, prefix string) []file {
	rest := sorted[firstFrom(sorted, prefix):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].name, prefix) })]
}

// merge joins two sorted lists. Where both have a name, the first list's file stays.
func merge(first, second []file) []file {
	second = slices.DeleteFunc(second, func(f file) bool { return has(first, f.name) })
	if len(second) == 0 {
		return first
	}
	merged := make([]file, 0, len(first)+len(second))
	for _, f := range second {
		before := firstFrom(first, f.name)
		merged, first = append(append(merged, first[:before]...), f), first[before:]
	}
	return append(merged, first...)
}
