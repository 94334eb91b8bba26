package store

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	logsFolder = "logs"
	// A log keeps this much of the output's start, and at least as much of its end.
	logKeep = 2 << 20
	// A log that nothing rewrote for this long belongs to a check that is gone.
	logLife = 7 * 24 * time.Hour
	// No write takes this long, so an older temporary file is a killed run's.
	tempLife = time.Minute
)

// Log opens a new log, readable by its owner alone. Its writes never fail,
// since a full disk is no reason to break the command that feeds it.
func (s Store) Log(kind, name string) io.WriteCloser {
	dir, _ := s.Prepare(logsFolder)
	path := filepath.Join(dir, logName(kind, name))
	os.RemoveAll(path)
	file, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // a nil file refuses writes
	return &boundedLog{file: file}
}

// logName keeps a plain name as it is, and tells others apart by a hash.
func logName(kind, name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	if slug = slug[:min(len(slug), 60)]; slug != name {
		hash := sha256.Sum256([]byte(name))
		slug = fmt.Sprintf("%s-%x", slug, hash[:3])
	}
	return kind + "-" + slug + ".log"
}

// boundedLog writes the start at once and the end on Close.
type boundedLog struct {
	mu            sync.Mutex
	file          *os.File
	head, dropped int
	// The end is older and then newer; they swap when newer is full.
	older, newer []byte
}

func (l *boundedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := min(len(p), logKeep-l.head)
	if n > 0 {
		_, _ = l.file.Write(p[:n])
		l.head += n
	}
	if len(l.newer) >= logKeep {
		l.dropped += len(l.older)
		l.older, l.newer = l.newer, l.older[:0]
	}
	l.newer = append(l.newer, p[n:]...)
	return len(p), nil
}

func (l *boundedLog) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped > 0 {
		fmt.Fprintf(l.file, "\n[verify left out %d bytes here]\n", l.dropped)
	}
	_, _ = l.file.Write(l.older)
	_, _ = l.file.Write(l.newer)
	return l.file.Close()
}

// Sweep removes old logs and what killed runs left half written.
func (s Store) Sweep() {
	sweep(filepath.Join(s.Dir(), logsFolder), "", logLife)
	sweep(s.Dir(), ".tmp-", tempLife)
}

func sweep(dir, prefix string, life time.Duration) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()) > life {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
