// Package inputs tells by their content whether a project's files have changed.
package inputs

import (
	"context"
	"crypto/sha1"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Options says what to scan.
type Options struct {
	Root string
	// Globs are every check's inputs, which may name files that git ignores.
	Globs [][]string
	// Exclude are globs of files that are never inputs. Nor are the reports among Reports.
	Exclude, Reports []string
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

// file is one input.
type file struct {
	name string
	mode fs.FileMode
	sum  [sha1.Size]byte
	// stamp vouches for sum while it stays the same. The zero stamp vouches for nothing.
	stamp stamp
	// named is set on a file that only a glob brings in.
	named bool
	gone  bool
}

// Scan takes the names, modes and contents of the project's files.
func Scan(ctx context.Context, options Options) (*Snapshot, error) {
	s := scanner{root: options.Root, began: time.Now(), excludes: options.Excludes()}
	// Most files are those of last time, so they are looked at while git lists.
	var known []file
	var changed bool
	var revisiting sync.WaitGroup
	revisiting.Go(func() {
		known, _ = readFiles(cachePath(options.StateDir))
		changed = s.inspectAll(ctx, known)
	})
	names, err := list(ctx, options.Root)
	revisiting.Wait()
	if err != nil {
		return nil, err
	}
	files, err := s.gather(ctx, options, names, known)
	if err != nil {
		return nil, err
	}
	if options.StateDir != "" && (changed || !slices.Equal(files, known)) {
		_ = writeFiles(cachePath(options.StateDir), files) // without it the next scan is only slower
	}
	return &Snapshot{files: files, stateDir: options.StateDir}, nil
}

type scanner struct {
	root     string
	began    time.Time
	excludes func(file string) bool
}

func (s scanner) gather(ctx context.Context, options Options, names []string, known []file) ([]file, error) {
	if len(names) > maxFiles {
		return nil, errTooMany
	}
	listed := s.resolve(ctx, names, known)
	files := slices.Clip(listed)
	for _, f := range s.resolve(ctx, beyond(ctx, s.root, options.Globs, listed), known) {
		if _, isListed := slices.BinarySearchFunc(listed, f, byName); !isListed {
			f.named = true
			files = append(files, f)
		}
	}
	if len(files) > len(listed) {
		slices.SortFunc(files, byName)
	}
	return files, ctx.Err()
}

// resolve gives the files behind the names, sorted, and those in repositories among them.
func (s scanner) resolve(ctx context.Context, names []string, known []file) []file {
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), s.excludes)
	if slices.EqualFunc(names, known, stillNames) {
		return known
	}
	files := make([]file, 0, len(names))
	var unknown []file
	rest := known
	for _, name := range names {
		for len(rest) > 0 && rest[0].name < name {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].name == name {
			files = append(files, rest[0])
			files[len(files)-1].named = false
		} else {
			unknown = append(unknown, file{name: strings.TrimSuffix(name, "/")})
		}
	}
	s.inspectAll(ctx, unknown)
	files = append(files, unknown...)
	for _, f := range files {
		if f.mode.IsDir() && !f.gone {
			files = append(files, s.resolve(ctx, s.inner(ctx, f.name), known)...)
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.gone || f.mode.IsDir() })
	slices.SortFunc(files, byName)
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name })
}

// stillNames reports whether a file of the last scan can stand for the name as it is.
func stillNames(name string, f file) bool {
	return name == f.name && !f.named && !f.gone && !f.mode.IsDir()
}

// inner lists a submodule or nested repository, unless it is not checked out.
func (s scanner) inner(ctx context.Context, dir string) []string {
	if _, err := os.Lstat(filepath.Join(s.root, dir, ".git")); err != nil {
		return nil
	}
	names, _ := list(ctx, filepath.Join(s.root, dir)) // the caller sees to ctx
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

func byName(a, b file) int {
	return strings.Compare(a.name, b.name)
}
