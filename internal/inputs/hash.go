package inputs

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// stamp changes with every write: a program can set the modification time back,
// but not the time of the inode's change.
type stamp struct {
	size, modified, changed, inode int64
}

// Small parts let the workers end together, and leave turns to the reader of git's list.
const maxPart = 500

// inspectAll brings the files up to date, and reports whether one was not.
func (s *scanner) inspectAll(ctx context.Context, files []file) bool {
	var changed atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for part := range slices.Chunk(files, min(len(files)/runtime.GOMAXPROCS(0)+1, maxPart)) {
		workers.Go(func() error {
			stamps := stamper{root: s.root}
			defer stamps.close()
			for i := 0; i < len(part) && ctx.Err() == nil; i++ {
				before := part[i]
				if s.inspect(ctx, &part[i], stamps.of(before.name)); part[i] != before {
					changed.Store(true)
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // no worker returns an error
	return changed.Load()
}

// inspect reads a file only if its stamp has changed.
func (s *scanner) inspect(ctx context.Context, f *file, now stamp) {
	if now == f.stamp && f.trusted && f.mode.IsRegular() {
		return
	}
	location := filepath.Join(s.root, f.name)
	info, err := os.Lstat(location)
	if f.gone = err != nil; f.gone {
		return
	}
	var read bool
	f.mode, f.stamp = info.Mode(), now
	f.sum, read = digestFile(ctx, location, info, f.origin)
	f.trusted = read && s.settled(now)
}

// settled reports whether a later write would surely get another stamp. Clocks
// of file systems tick every few milliseconds, and on some every two seconds.
func (s *scanner) settled(now stamp) bool {
	tick := 50 * time.Millisecond
	if now.changed%int64(time.Second) == 0 {
		tick = 3 * time.Second
	}
	return now.changed != 0 && s.began.Sub(time.Unix(0, now.changed)) > tick
}

// A larger file that nobody asked for by name, such as a data set behind a link, goes by its time.
const maxIncidentalRead = 4 << 20

// digestFile gives a file the id that git would, so that the two can be compared.
// Of a link it hashes the target and what that leads to. It opens regular
// files alone, since a pipe would block.
func digestFile(ctx context.Context, location string, info fs.FileInfo, from origin) (sum [sha1.Size]byte, read bool) {
	hash := sha1.New()
	if info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(location)
		hash.Write([]byte(target + "\x00"))
		if followed, err := os.Stat(location); err == nil {
			info = followed
		}
	}
	if info.Mode().IsRegular() {
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
		byTime := from != listed && from != named && info.Size() > maxIncidentalRead
		if read = byTime || copyFile(ctx, hash, location, info.Size()) == nil; byTime || !read {
			hash.Write([]byte(info.ModTime().UTC().String()))
		}
	}
	return [sha1.Size]byte(hash.Sum(nil)), read
}

func copyFile(ctx context.Context, to io.Writer, location string, size int64) error {
	content, err := os.Open(location)
	if err != nil {
		return err
	}
	defer content.Close()
	const part = 1 << 20 // so that a large file does not hold up an interrupt
	for left := size + 1; left > 0 && ctx.Err() == nil; left -= part {
		if _, err := io.Copy(to, io.LimitReader(content, min(left, part))); err != nil { // the limit also sizes the buffer
			return err
		}
	}
	return ctx.Err()
}
