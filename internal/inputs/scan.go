// Package inputs hashes a project's files, and finds what changed between two snapshots of them.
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
	// Built are directories in Globs that a check may write to, such as a local package that it builds.
	Built []string
	// Exclude are globs of files that are never inputs. Reports exclude only the files that look like reports.
	Exclude, Reports []string
	// Facts, if set, is called concurrently with git's listing of the files.
	Facts func() []Fact
	// StateDir caches hashes. Without it, every file is read.
	StateDir string
}

// Excludes returns a function that reports whether a file is never an input.
func (o Options) Excludes() func(file string) bool {
	excluded, reports := compile(o.Exclude), compile(o.Reports)
	return func(file string) bool {
		return isVerifyFile(file) || excluded.match(file) ||
			reports.match(file) && (slices.Contains(o.Reports, file) || mayBeReport(filepath.Join(o.Root, file)))
	}
}

// origin says how a file came into a snapshot. The numbers are stored.
type origin uint8

const (
	// originListed files are the project's own: git lists them, or would.
	originListed origin = iota
	// originNamed files are ignored or outside the project, but a glob names them or their directory.
	originNamed
	// originIgnored files are ignored, but lie among sources and match a glob. They may be a check's output.
	originIgnored
	// originLinked files are behind a symbolic link to a directory.
	originLinked
	// originFact entries hold a Fact rather than a file.
	originFact
	// The others are the entries of a listing: git's settings, a file of ignore rules or the index,
	// a folder that git searches, and a name that it lists but that is gone or no input.
	originSettings
	originRules
	originFolder
	originDropped
)

// file is one input.
type file struct {
	name  string
	mode  fs.FileMode
	sum   [sha1.Size]byte
	stamp stamp
	// trusted is set if sum can be reused for as long as stamp is unchanged.
	trusted bool
	origin  origin
	gone    bool
}

// Scan returns a snapshot of the names, modes and content hashes of the project's files.
func Scan(ctx context.Context, options Options) (*Snapshot, error) {
	s := &scanner{root: options.Root, stateDir: options.StateDir, began: time.Now(), excludes: options.Excludes()}
	groups := groupByBase(options.Globs)
	others := outsideBases(options.Root, groups)
	pendingSettings := s.readSettings(ctx, others)
	var changed bool
	var facts []file
	var background sync.WaitGroup
	if options.Facts != nil {
		background.Go(func() { facts = factEntries(options.Facts()) })
	}
	hashes := cachePath(options.StateDir, "hashes")
	stored, _ := readFiles(hashes)
	cached, last := splitListing(stored)
	// Most files were in the last scan too, so refresh those while the files are listed.
	background.Go(func() { changed = s.refreshAll(ctx, cached) })
	listed := s.listRoot(ctx, last, cached, pendingSettings, others)
	names := s.inputsAmong(slices.Clone(listed.names))
	background.Wait()
	if s.cached = cached; len(listed.names) > maxFiles {
		return nil, errTooMany
	}
	var files []file
	if s.listErr == nil {
		files = s.addLinkedFiles(ctx, s.addUnlisted(ctx, groups, options.Built, s.resolveSorted(ctx, names, originListed)))
	}
	s.dirSizes.save(s.root)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(files) > maxFiles:
		return nil, errTooMany
	case options.StateDir != "" && s.listErr == nil:
		if next := s.nextListing(ctx, listed, files); changed || !slices.Equal(files, cached) || !slices.Equal(next, last) {
			_ = writeFiles(hashes, slices.Concat(files, next)) // without it the next scan is only slower
		}
	}
	return &Snapshot{files: files, facts: facts, stateDir: options.StateDir, taken: s.began, listErr: s.listErr, skippedLinks: s.skippedLinks}, nil
}

type scanner struct {
	root, stateDir string
	dirSizes       *dirSizes
	began          time.Time
	excludes       func(file string) bool
	// cached are the files of the last scan, refreshed.
	cached       []file
	listErr      error
	skippedLinks []string
}

// resolve returns the hashed files for the names, sorted. A submodule or nested repository is replaced
// by its files.
func (s *scanner) resolve(ctx context.Context, names []string, from origin) []file {
	slices.Sort(names)
	return s.resolveSorted(ctx, s.inputsAmong(names), from)
}

// inputsAmong drops, in place, the repeats and the names that are never inputs.
func (s *scanner) inputsAmong(sorted []string) []string {
	return slices.DeleteFunc(slices.Compact(sorted), s.excludes)
}

func (s *scanner) resolveSorted(ctx context.Context, names []string, from origin) []file {
	if from == originListed && slices.EqualFunc(names, s.cached, isCachedEntry) {
		return s.cached
	}
	files := make([]file, 0, len(names))
	var unknown []file
	rest := s.cached
	for _, name := range names {
		if len(rest) > 0 && rest[0].name < name {
			rest = rest[lowerBound(rest, name):]
		}
		if len(rest) > 0 && rest[0].name == name && rest[0].origin == from {
			files, rest = append(files, rest[0]), rest[1:]
		} else {
			unknown = append(unknown, file{name: strings.TrimSuffix(name, "/"), origin: from})
		}
	}
	s.refreshAll(ctx, unknown)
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

// isCachedEntry reports whether f, from the last scan, can be reused for the listed name.
func isCachedEntry(name string, f file) bool {
	return name == f.name && f.origin == originListed && !f.gone && !f.mode.IsDir()
}

func byName(a, b file) int {
	return strings.Compare(a.name, b.name)
}

func lowerBound(sorted []file, name string) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].name >= name })
}

func has(sorted []file, name string) bool {
	i := lowerBound(sorted, name)
	return i < len(sorted) && sorted[i].name == name
}

func withPrefix(sorted []file, prefix string) []file {
	rest := sorted[lowerBound(sorted, prefix):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].name, prefix) })]
}

// merge joins two sorted lists. If both have a name, the first list's file wins.
func merge(first, second []file) []file {
	second = slices.DeleteFunc(second, func(f file) bool { return has(first, f.name) })
	if len(second) == 0 {
		return first
	}
	merged := make([]file, 0, len(first)+len(second))
	for _, f := range second {
		before := lowerBound(first, f.name)
		merged, first = append(append(merged, first[:before]...), f), first[before:]
	}
	return append(merged, first...)
}
