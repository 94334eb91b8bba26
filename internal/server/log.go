package server

import (
	"io"
	"os"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// maxLogTail is how much of the end of a server's output, and of its log file, is searched for causes.
const maxLogTail = 512 << 10

// serverLog combines a server's output with its log file. It implements checks.ServerLog.
type serverLog struct {
	*web.Traffic
	file    string
	secrets []string

	mu sync.Mutex
	// tail is the end of the output, and total is the length of all of it.
	tail  []byte
	total int64
}

func newServerLog(file string, secrets []string) *serverLog {
	return &serverLog{Traffic: web.NewTraffic(), file: file, secrets: secrets}
}

// Write takes output that is already redacted.
func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += int64(len(p))
	if l.tail = append(l.tail, p...); len(l.tail) > 2*maxLogTail {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-maxLogTail:]...)
	}
	return len(p), nil
}

// Follow returns a function that reads everything logged since Follow was called.
func (l *serverLog) Follow() func() string {
	l.mu.Lock()
	outputOffset := l.total
	l.mu.Unlock()
	fileOffset := l.fileSize()
	return func() string {
		return ansi.Strip(l.outputSince(outputOffset) + l.fileSince(fileOffset))
	}
}

func (l *serverLog) outputSince(offset int64) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := int(min(l.total-offset, maxLogTail))
	return string(l.tail[len(l.tail)-n:])
}

// fileSize is zero for a missing file, and for a pipe, which would block a read.
func (l *serverLog) fileSize() int64 {
	if l.file == "" {
		return 0
	}
	info, err := os.Stat(l.file)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

func (l *serverLog) fileSince(offset int64) string {
	size := l.fileSize()
	if size < offset { // it was rotated
		offset = 0
	}
	if size == offset {
		return ""
	}
	file, err := os.Open(l.file)
	if err != nil {
		return ""
	}
	defer file.Close()
	offset = max(offset, size-maxLogTail)
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, size-offset)) // a partial read is still useful
	return redact.String(string(text), l.secrets)
}
