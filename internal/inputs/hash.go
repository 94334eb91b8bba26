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

	"github.com/verify/verify/internal/parallel"
)

// stamp is the stat data that changes with every write. A program can reset the mtime, but not the ctime.
type stamp struct {
	size, modified, changed, inode int64
}

// Small chunks balance the workers.
const maxChunk = 250

// refreshAll refreshes the files in parallel, and reports whether any had changed. Its workers never
// wait for each other, because a woken thread often shares a core with its waker while another is idle.
func (s *scanner) refreshAll(ctx context.Context, files []file) bool {
	chunks := slices.Collect(slices.Chunk(files, min(len(files)/runtime.GOMAXPROCS(0)+1, maxChunk)))
	var changed atomic.Bool
	parallel.ForEach(len(chunks), runtime.GOMAXPROCS(0), func(i int) {
		if s.refreshChunk(ctx, chunks[i]) {
			changed.Store(true)
		}
	})
	return changed.Load()
}

func (s *scanner) refreshChunk(ctx context.Context, chunk []file) (changed bool) {
	stamps, names := stamper{root: s.root}, speller{root: s.root}
	defer stamps.close()
	for i := 0; i < len(chunk) && ctx.Err() == nil; i++ {
		before := chunk[i]
		if s.refresh(ctx, &chunk[i], stamps.of(before.name)) && mayIgnoreCase {
			names.mark(&chunk[i])
		}
		changed = changed || chunk[i] != before
	}
	return changed
}

// refresh hashes a file again, unless its stamp is unchanged.
func (s *scanner) refresh(ctx context.Context, f *file, now stamp) (hashed bool) {
	if now == f.stamp && f.trusted && f.mode.IsRegular() {
		return false
	}
	location := filepath.Join(s.root, f.name)
	info, err := os.Lstat(location)
	if f.gone = err != nil; f.gone {
		return false
	}
	var read bool
	f.mode, f.stamp = info.Mode(), now
	f.sum, read = hashFile(ctx, location, info, f.origin)
	f.trusted = read && s.isSettled(now)
	return true
}

// Stamp returns a text that changes with every write to a file, provided that isSettled. It is empty if there is no such file.
func Stamp(root, name string) (text string, isSettled bool) {
	s, stamps := scanner{began: time.Now()}, stamper{root: root}
	defer stamps.close()
	now := stamps.of(name)
	if now == (stamp{}) {
		return "", false
	}
	info, err := os.Lstat(filepath.Join(root, name))
	return fmt.Sprint(now), err == nil && info.Mode().IsRegular() && s.isSettled(now)
}

// isSettled reports whether a later write is certain to change the stamp. File system clocks tick
// every few milliseconds, and on some systems every two seconds.
func (s *scanner) isSettled(now stamp) bool {
	tick := 50 * time.Millisecond
	if now.changed%int64(time.Second) == 0 {
		tick = 3 * time.Second
	}
	return now.changed != 0 && s.began.Sub(time.Unix(0, now.changed)) > tick
}

// A larger ignored or linked file, such as a data set, is identified by its size and mtime instead of its content.
const maxUnnamedFileSize = 4 << 20

// hashFile computes git's blob id, so that it can be compared with the index. For a symbolic link it
// hashes the target's path and content. It opens only regular files, because a pipe would block.
func hashFile(ctx context.Context, location string, info fs.FileInfo, from origin) (sum [sha1.Size]byte, read bool) {
	hash := sha1.New()
	if info.Mode()&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(location)
		hash.Write([]byte(target + "\x00"))
		if followed, err := os.Stat(location); err == nil {
			info = followed
		}
	}
	if info.Mode().IsRegular() || info.Mode().Type() == fs.ModeIrregular && info.Size() > 0 { // as Go sees a file in OneDrive
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
		byTime := from != originListed && from != originNamed && info.Size() > maxUnnamedFileSize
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
	const chunk = 1 << 20 // read in chunks, so that a large file does not delay an interrupt
	for left := size + 1; left > 0 && ctx.Err() == nil; left -= chunk {
		if _, err := io.Copy(to, io.LimitReader(content, min(left, chunk))); err != nil { // the limit also sizes the buffer
			return err
		}
	}
	return ctx.Err()
}
