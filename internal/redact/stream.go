package redact

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	// A line longer than maxBuffered is flushed in parts. The last overlap bytes are kept for the next
	// part, because a secret may cross the boundary.
	maxBuffered = 1 << 20
	overlap     = 16 << 10
	// maxContext bounds the text around a credential that is needed to recognise it.
	maxContext = 256
)

// Writer is Redactor.Writer with no exception for fixtures.
func Writer(w io.Writer, secrets []string) io.WriteCloser {
	return New(secrets, nil).Writer(w)
}

// Writer redacts a stream line by line. Close flushes an unfinished line. The output does not depend
// on how the stream is split into writes.
func (x Redactor) Writer(w io.Writer) io.WriteCloser {
	return &writer{out: w, redactor: x}
}

type writer struct {
	out      io.Writer
	redactor Redactor
	// buffer holds an unfinished line, shorter than maxBuffered.
	buffer []byte
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		part := rest[:min(len(rest), maxBuffered-len(w.buffer))]
		rest, w.buffer = rest[len(part):], append(w.buffer, part...)
		var err error
		if last := bytes.LastIndexByte(part, '\n'); last >= 0 {
			err = w.flush(len(w.buffer) - len(part) + last + 1)
		} else if len(w.buffer) == maxBuffered {
			err = w.flush(w.splitPoint())
		}
		if err != nil {
			return len(p) - len(rest), err
		}
	}
	return len(p), nil
}

// splitPoint chooses where to split a long line, away from any secret.
func (w *writer) splitPoint() int {
	at := maxBuffered - overlap
	for _, s := range w.redactor.find(string(w.buffer)) {
		if s.start < at+maxContext {
			at = max(at, s.end+minLength)
		}
	}
	return min(at, maxBuffered)
}

func (w *writer) flush(n int) error {
	text := w.redactor.String(string(w.buffer[:n]))
	w.buffer = append(w.buffer[:0], w.buffer[n:]...)
	_, err := io.WriteString(w.out, text)
	return err
}

func (w *writer) Close() error {
	return w.flush(len(w.buffer))
}

// Logs redacts the closed logs in dir whose names start with prefix, to mask secrets that were found
// after the logs were written. It removes a log that it cannot rewrite.
func (x Redactor) Logs(dir, prefix string) {
	if len(x.secrets) == 0 {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, _ := os.ReadFile(path)
		if safe := x.String(string(text)); safe != string(text) && os.WriteFile(path, []byte(safe), 0o600) != nil {
			os.Remove(path)
		}
	}
}
