package redact

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	// A line longer than maxHeld is passed on in parts. The last overlap bytes of
	// each wait for the next, since a secret may lie across the cut.
	maxHeld = 1 << 20
	overlap = 16 << 10
	// maxContext is more than the text before or after a credential by which it is recognised.
	maxContext = 256
)

// Writer redacts a stream by whole lines. Close passes on an unfinished one.
// The output does not depend on how the stream is split into writes.
func Writer(w io.Writer, secrets []string) io.WriteCloser {
	return New(secrets, nil).Writer(w)
}

// Writer is the function of that name, and spares fixtures.
func (x Redactor) Writer(w io.Writer) io.WriteCloser {
	return &writer{out: w, redactor: x}
}

type writer struct {
	out      io.Writer
	redactor Redactor
	// held is an unfinished line, shorter than maxHeld.
	held []byte
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		part := rest[:min(len(rest), maxHeld-len(w.held))]
		rest, w.held = rest[len(part):], append(w.held, part...)
		var err error
		if last := bytes.LastIndexByte(part, '\n'); last >= 0 {
			err = w.pass(len(w.held) - len(part) + last + 1)
		} else if len(w.held) == maxHeld {
			err = w.pass(w.cut())
		}
		if err != nil {
			return len(p) - len(rest), err
		}
	}
	return len(p), nil
}

// cut chooses where to end a part of a long line, clear of all that is masked.
func (w *writer) cut() int {
	at := maxHeld - overlap
	for _, s := range w.redactor.find(string(w.held)) {
		if s.start < at+maxContext {
			at = max(at, s.end+minLength)
		}
	}
	return min(at, maxHeld)
}

func (w *writer) pass(n int) error {
	text := w.redactor.String(string(w.held[:n]))
	w.held = append(w.held[:0], w.held[n:]...)
	_, err := io.WriteString(w.out, text)
	return err
}

func (w *writer) Close() error {
	return w.pass(len(w.held))
}

// Logs redacts the closed logs in dir whose names start with prefix, for secrets
// that became known after they were written. One that cannot be rewritten is removed.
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
