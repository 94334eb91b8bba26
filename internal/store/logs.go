package store

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/internal/digest"
)

const (
	logsFolder = "logs"
	// A log keeps this much of the output's start, and at least as much of its end.
	logKeep = 2 << 20
	// A log this old probably belongs to a check that was removed.
	logMaxAge = 7 * 24 * time.Hour
	// No write takes this long, so an older temporary file was left by a killed run.
	tempMaxAge = time.Minute
)

// Log opens a new log, readable by its owner alone. Its writes never fail,
// so that a full disk does not break the command that is logged.
func (s Store) Log(kind, name string) io.WriteCloser {
	dir, _ := s.Prepare(logsFolder)
	path := filepath.Join(dir, logName(kind, name))
	os.RemoveAll(path)
	file, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // a nil file refuses writes
	return &boundedLog{file: file}
}

// LogDir is the folder of the logs.
func (s Store) LogDir() string {
	return filepath.Join(s.Dir(), logsFolder)
}

// logName makes a file name of a check's name. It adds a hash if it had to change the name.
func logName(kind, name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	if slug = slug[:min(len(slug), 60)]; slug != name {
		slug += "-" + digest.Of(name)[:6]
	}
	return kind + "-" + slug + ".log"
}

// boundedLog writes the start of the output at once, and holds its end until Close.
type boundedLog struct {
	mu            sync.Mutex
	file          *os.File
	head, dropped int
	// The end is older followed by newer. They swap when newer is full.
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

// RemoveOldFiles removes old logs, and the temporary files of killed runs.
func (s Store) RemoveOldFiles() {
	removeOlder(s.LogDir(), "", logMaxAge)
	removeOlder(s.Dir(), ".tmp-", tempMaxAge)
}

func removeOlder(dir, prefix string, maxAge time.Duration) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()) > maxAge {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
