package inputs

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unsafe"

	"github.com/verify/verify/internal/atomicfile"
)

// A stored file list is this header, the entries, and a CRC-32. The format is binary because the
// prompt hook reads one on every prompt.
const header = "verify inputs 2\n"

// An entry is the name, a NUL, and entrySize bytes: the hash, mode, stamp and origin.
const entrySize = sha1.Size + 4 + 4*8 + 1

const keptSnapshots = 12

var errDamaged = errors.New("the list of files is damaged")

func cachePath(stateDir, name string) string {
	if stateDir == "" {
		return ""
	}
	return filepath.Join(stateDir, name)
}

func snapshotPath(stateDir, id string) string {
	return filepath.Join(stateDir, "snapshots", filepath.Base(id))
}

// Save stores the snapshot, so that later changes can be named, and deletes the oldest snapshots.
func (s *Snapshot) Save() error {
	if s.stateDir == "" {
		return nil
	}
	if Keep(s.stateDir, s.ID()) {
		return nil
	}
	path := snapshotPath(s.stateDir, s.ID())
	dir := filepath.Dir(path)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		os.Remove(dir) // never prune through a symbolic link
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	atomicfile.KeepNewest(dir, keptSnapshots-1)
	return writeFiles(path, slices.Concat(s.files, s.facts))
}

// Keep makes a saved snapshot the last to be deleted, and reports whether it exists.
func Keep(stateDir, id string) bool {
	now := time.Now()
	return id != "" && os.Chtimes(snapshotPath(stateDir, id), now, now) == nil
}

// Load returns a snapshot that was saved.
func Load(stateDir, id string) (*Snapshot, error) {
	files, err := readFiles(snapshotPath(stateDir, id))
	if err != nil {
		return nil, err
	}
	firstFact := slices.IndexFunc(files, func(f file) bool { return f.origin == originFact })
	if firstFact < 0 {
		firstFact = len(files)
	}
	return &Snapshot{files: files[:firstFact], facts: files[firstFact:]}, nil
}

func writeFiles(path string, files []file) error {
	data := append(make([]byte, 0, len(files)*2*entrySize), header...)
	for _, f := range files {
		data = append(append(append(data, f.name...), 0), f.sum[:]...)
		data = binary.LittleEndian.AppendUint32(data, uint32(f.mode))
		if !f.trusted {
			f.stamp = stamp{}
		}
		for _, n := range [...]int64{f.stamp.size, f.stamp.modified, f.stamp.changed, f.stamp.inode} {
			data = binary.LittleEndian.AppendUint64(data, uint64(n))
		}
		data = append(data, byte(f.origin))
	}
	return atomicfile.Write(path, binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600)
}

func readFiles(path string) ([]file, error) {
	data, err := atomicfile.Read(path)
	if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end < len(header) || !bytes.HasPrefix(data, []byte(header)) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	files := make([]file, 0, end/entrySize)
	for rest := data[len(header):end]; len(rest) > 0; rest = rest[entrySize:] {
		var name []byte
		if name, rest, _ = bytes.Cut(rest, []byte{0}); len(rest) < entrySize {
			return nil, errDamaged
		}
		number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(rest[sha1.Size+4+8*i:])) }
		files = append(files, file{
			name: unsafe.String(unsafe.SliceData(name), len(name)), // nothing writes to data
			sum:  [sha1.Size]byte(rest), mode: fs.FileMode(binary.LittleEndian.Uint32(rest[sha1.Size:])),
			stamp: stamp{number(0), number(1), number(2), number(3)}, trusted: number(2) != 0, origin: origin(rest[entrySize-1]),
		})
	}
	return files, nil
}
