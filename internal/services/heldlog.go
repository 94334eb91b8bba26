package services

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/verify/verify/internal/redact"
)

// maxHeld is how much of the end of a held log is written.
const maxHeld = 2 << 20

// heldLog writes nothing until it is closed, and then masks the secrets that are known by that time.
type heldLog struct {
	file    io.WriteCloser
	secrets *Secrets

	mu   sync.Mutex
	text []byte
}

func (l *heldLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > 2*maxHeld {
		_, rest, _ := bytes.Cut(l.text[len(l.text)-maxHeld:], []byte("\n")) // a part of a secret would not be masked
		l.text = append(l.text[:0], rest...)
	}
	return len(p), nil
}

func (l *heldLog) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	redacted := redact.Writer(l.file, l.secrets.Known())
	_, err := redacted.Write(l.text)
	return errors.Join(err, redacted.Close(), l.file.Close())
}
