package redact

import (
	"bytes"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

const (
	mask = "[redacted]"
	// Shorter values turn up in innocent text.
	minLength = 8
)

// stockValues are the passwords of development set-ups. They hide nothing, and
// masking them would take the words out of names and paths.
var stockValues = []string{"password", "postgres", "postgresql", "changeme", "development", "localhost", "minioadmin", "rabbitmq"}

var (
	urlPassword  = lazyre.New(`(://[^\s:/@]*:)[^\s/@]{8,}@`)
	cookieHeader = lazyre.New(`(?i)cookie\\?["']?\s*(?::|=>).*`)
	cookieValue  = lazyre.New(`(?i)([\w.-]+)=([^\s;,"'\\]{8,})`)
)

// String masks the secrets in text, and cookies and passwords in URLs.
func String(text string, secrets []string) string {
	return apply(text, spellings(secrets))
}

// Result is String for all the text of a result.
func Result(r checks.Result, secrets []string) checks.Result {
	forms := spellings(secrets)
	each := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = apply(text, forms)
		}
		return texts
	}
	r.Name, r.Note, r.Warnings = apply(r.Name, forms), apply(r.Note, forms), each(r.Warnings)
	r.Failures = slices.Clone(r.Failures)
	for i := range r.Failures {
		f := &r.Failures[i]
		f.Name, f.Message, f.Cause, f.Detail = apply(f.Name, forms), apply(f.Message, forms), apply(f.Cause, forms), each(f.Detail)
	}
	return r
}

// spellings gives each line of each secret, plain and as in a URL, the longest first.
func spellings(secrets []string) []string {
	var forms []string
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= minLength && !slices.Contains(stockValues, line) {
				forms = append(forms, line, url.QueryEscape(line))
			}
		}
	}
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(forms)
}

// apply also looks behind escape codes, with which a diff highlights a part of a value.
func apply(text string, forms []string) string {
	if text = masked(text, forms); strings.IndexByte(text, ansi.ESC) < 0 {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		plain := ansi.Strip(line)
		if safe := masked(plain, forms); safe != plain {
			lines[i] = safe
		}
	}
	return strings.Join(lines, "\n")
}

func masked(text string, forms []string) string {
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, mask)
	}
	if !mayHoldCredential(text) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if mayHoldCredential(line) {
			line = urlPassword().ReplaceAllString(line, "${1}"+mask+"@")
			line = cookieHeader().ReplaceAllStringFunc(line, maskCookies)
		}
		out.WriteString(line)
	}
	return out.String()
}

// mayHoldCredential spares nearly all output the cost of the patterns.
func mayHoldCredential(text string) bool {
	return strings.Contains(text, "@") && strings.Contains(text, "://") ||
		strings.Contains(text, "=") && (strings.Contains(text, "ookie") || strings.Contains(text, "COOKIE"))
}

func maskCookies(header string) string {
	return cookieValue().ReplaceAllStringFunc(header, func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		if slices.Contains([]string{"path", "domain", "expires", "max-age"}, strings.ToLower(name)) {
			return pair
		}
		return name + "=" + mask
	})
}

// A line longer than maxHeld is passed on in parts, of which the last overlap
// bytes wait for the next, since a secret may lie across the cut.
const (
	maxHeld = 1 << 20
	overlap = 16 << 10
)

// Writer redacts a stream by whole lines. Close passes on an unfinished one.
func Writer(w io.Writer, secrets []string) io.WriteCloser {
	return &writer{out: w, forms: spellings(secrets)}
}

type writer struct {
	out   io.Writer
	forms []string
	held  []byte
}

func (w *writer) Write(p []byte) (int, error) {
	whole := bytes.LastIndexByte(p, '\n') + 1
	var err error
	if whole > 0 {
		w.held = append(w.held, p[:whole]...)
		err = w.pass(0)
	}
	if w.held = append(w.held, p[whole:]...); err == nil && len(w.held) > maxHeld {
		err = w.pass(overlap)
	}
	return len(p), err
}

func (w *writer) pass(keep int) error {
	text := apply(string(w.held), w.forms)
	cut := max(0, len(text)-keep)
	w.held = append(w.held[:0], text[cut:]...)
	_, err := io.WriteString(w.out, text[:cut])
	return err
}

func (w *writer) Close() error {
	return w.pass(0)
}
