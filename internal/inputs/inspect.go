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
func (s scanner) inspectAll(ctx context.Context, files []file) bool {
	var changed atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for part := range slices.Chunk(files, min(len(files)/runtime.GOMAXPROCS(0)+1, maxPart)) {
		workers.Go(func() error {
			stamps := stamper{root: s.root}
			defer stamps.close()
			for i := 0; i < len(part) && ctx.Err() == nil; i++ {
				before := part[i]
				if s.inspect(&part[i], stamps.of(before.name)); part[i] != before {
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
func (s scanner) inspect(f *file, now stamp) {
	if now == f.stamp && now != (stamp{}) && f.mode.IsRegular() {
		return
	}
	location := filepath.Join(s.root, f.name)
	info, err := os.Lstat(location)
	if f.gone = err != nil; f.gone {
		return
	}
	f.mode = info.Mode()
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

// digestFile gives a file the id that git would, so that the two can be compared.
// Of a link it hashes the target and what that leads to. It opens regular
// files alone, since a pipe would block.
func digestFile(location string, info fs.FileInfo) (sum [sha1.Size]byte, read bool) {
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
		content, err := os.Open(location)
		if err == nil {
			_, err = io.Copy(hash, io.LimitReader(content, info.Size()+1)) // the limit also sizes the buffer
			content.Close()
		}
		if read = err == nil; !read {
			hash.Write([]byte(info.ModTime().String())) // all that shows of an unreadable file
		}
	}
	return [sha1.Size]byte(hash.Sum(nil)), read
}
