package server

import (
	"io"
	"os"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// kept is how much of the end of a server's output, and of its log file, is read for causes.
const kept = 512 << 10

// journal is what a server prints and what it adds to its log file.
type journal struct {
	*web.Traffic
	file    string
	secrets []string

	mu sync.Mutex
	// tail is the end of the output, which has had total bytes.
	tail  []byte
	total int64
}

func newJournal(file string, secrets []string) *journal {
	return &journal{Traffic: web.NewTraffic(), file: file, secrets: secrets}
}

// Write takes output that is already redacted.
func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.total += int64(len(p))
	if j.tail = append(j.tail, p...); len(j.tail) > 2*kept {
		j.tail = append(j.tail[:0], j.tail[len(j.tail)-kept:]...)
	}
	return len(p), nil
}

// Follow marks the present end, and returns a function that gives what came after.
func (j *journal) Follow() func() string {
	j.mu.Lock()
	printed := j.total
	j.mu.Unlock()
	filed := j.fileSize()
	return func() string {
		return ansi.Strip(j.printedSince(printed) + j.filedSince(filed))
	}
}

func (j *journal) printedSince(mark int64) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	n := int(min(j.total-mark, kept))
	return string(j.tail[len(j.tail)-n:])
}

// fileSize is zero for a file that the server has yet to create, and for a
// pipe, which a read would wait on.
func (j *journal) fileSize() int64 {
	if j.file == "" {
		return 0
	}
	info, err := os.Stat(j.file)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

func (j *journal) filedSince(mark int64) string {
	size := j.fileSize()
	if size < mark { // it was rotated
		mark = 0
	}
	if size == mark {
		return ""
	}
	file, err := os.Open(j.file)
	if err != nil {
		return ""
	}
	defer file.Close()
	mark = max(mark, size-kept)
	text, _ := io.ReadAll(io.NewSectionReader(file, mark, size-mark)) // a part still helps
	return redact.String(string(text), j.secrets)
}
