// Package inputs tells by their content whether a project's files have changed.
package inputs

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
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
	// Exclude are globs of files that are never inputs.
	Exclude []string
	// StateDir holds earlier hashes. Without it, every file is read.
	StateDir string
}

// Excludes returns a test of whether a file is never an input.
func (o Options) Excludes() func(file string) bool {
	excluded := compile(o.Exclude)
	return func(file string) bool { return isOwn(file) || excluded.match(file) }
}

// file is one input.
type file struct {
	name string
	mode fs.FileMode
	sum  [sha256.Size]byte
	// stamp vouches for sum while it stays the same. The zero stamp vouches for nothing.
	stamp stamp
	// named is set on a file that only a glob brings in.
	named bool
	gone  bool
}

// stamp changes with every write: a program can set the modification time back,
// but not the time of the inode's change.
type stamp struct {
	size, modified, changed, inode int64
}

// Scan takes the names, modes and contents of the project's files.
func Scan(ctx context.Context, options Options) (*Snapshot, error) {
	s := scanner{root: options.Root, began: time.Now()}
	// Most files are those of last time, so they are looked at while git lists.
	var last, current []file
	var revisiting sync.WaitGroup
	revisiting.Go(func() {
		last, _ = readFiles(cachePath(options.StateDir))
		current = slices.Clone(last)
		s.inspectAll(ctx, current)
	})
	names, err := list(ctx, options.Root)
	revisiting.Wait()
	if err != nil {
		return nil, err
	}
	files, err := s.gather(ctx, options, names, current)
	if err != nil {
		return nil, err
	}
	if options.StateDir != "" && !slices.Equal(files, last) {
		_ = writeFiles(cachePath(options.StateDir), files) // without it the next scan is only slower
	}
	return &Snapshot{files: files, stateDir: options.StateDir}, nil
}

type scanner struct {
	root  string
	began time.Time
}

func (s scanner) gather(ctx context.Context, options Options, names []string, current []file) ([]file, error) {
	if len(names) > maxFiles {
		return nil, errTooMany
	}
	files := s.resolve(ctx, names, current)
	names = make([]string, len(files))
	for i, f := range files {
		names[i] = f.name
	}
	for _, f := range s.resolve(ctx, beyond(ctx, s.root, options.Globs, names), current) {
		if _, listed := slices.BinarySearch(names, f.name); !listed {
			f.named = true
			files = append(files, f)
		}
	}
	slices.SortFunc(files, byName)
	excludes := options.Excludes()
	return slices.DeleteFunc(files, func(f file) bool { return excludes(f.name) }), ctx.Err()
}

// resolve gives the files behind the names, sorted, and those in repositories among them.
func (s scanner) resolve(ctx context.Context, names []string, current []file) []file {
	slices.Sort(names)
	files := make([]file, 0, len(names))
	var unknown []file
	rest := current
	for _, name := range slices.Compact(names) {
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
			files = append(files, s.resolve(ctx, s.inner(ctx, f.name), current)...)
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.gone || f.mode.IsDir() })
	slices.SortFunc(files, byName)
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name })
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

func (s scanner) inspectAll(ctx context.Context, files []file) {
	var workers sync.WaitGroup
	for part := range slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1) {
		workers.Go(func() {
			for i := 0; i < len(part) && ctx.Err() == nil; i++ {
				s.inspect(&part[i])
			}
		})
	}
	workers.Wait()
}

// inspect brings a file up to date, reading it only if its stamp has changed.
func (s scanner) inspect(f *file) {
	location := s.root + string(filepath.Separator) + f.name
	info, err := os.Lstat(location)
	if f.gone = err != nil; f.gone {
		return
	}
	f.mode = info.Mode()
	now := stampOf(info)
	if now == f.stamp && f.mode.IsRegular() {
		return
	}
	sum, read := digestFile(location, info)
	if f.sum, f.stamp = sum, (stamp{}); read && s.settled(now) {
		f.stamp = now
	}
}

// settled reports whether a later write would surely get another stamp. Clocks
// of file systems tick every few milliseconds, and on some every two seconds.
func (s scanner) settled(now stamp) bool {
	tick := 50 * time.Millisecond
	if now.changed%int64(time.Second) == 0 {
		tick = 3 * time.Second
	}
	return now.changed != 0 && s.began.Sub(time.Unix(0, now.changed)) > tick
}

// digestFile hashes a link's target and what it leads to. It opens regular
// files alone, since a pipe would block.
func digestFile(location string, info fs.FileInfo) (sum [sha256.Size]byte, read bool) {
	hash := sha256.New()
	if info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(location)
		hash.Write([]byte(target + "\x00"))
		if followed, err := os.Stat(location); err == nil {
			info = followed
		}
	}
	if info.Mode().IsRegular() {
		content, err := os.Open(location)
		if err == nil {
			_, err = io.Copy(hash, io.LimitReader(content, info.Size()+1)) // the limit also sizes the buffer
			content.Close()
		}
		if read = err == nil; !read {
			hash.Write([]byte(info.ModTime().String())) // all that shows of an unreadable file
		}
	}
	return [sha256.Size]byte(hash.Sum(nil)), read
}
