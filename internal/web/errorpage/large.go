package errorpage

import (
	"bytes"
	"slices"
	"sync"
)

const (
	// maxParsed is above the largest debug pages, which hold source and variables for each frame.
	maxParsed = 8 << 20
	// maxTags is many times what those have.
	maxTags = 100_000
	// Of a larger page of no known framework, two parts of half this size are read.
	maxWhole = 256 << 10
)

// largePages lets one be read at a time, since a parsed page takes many times its size.
var largePages sync.Mutex

// text gives the body for parsing, once it is the page's turn.
func (p *page) text() string {
	if len(p.body) > maxWhole && !p.hasTurn {
		largePages.Lock()
		p.hasTurn = true
	}
	return withFewerTags(p.body[:min(len(p.body), maxParsed)])
}

// withFewerTags drops the middle of a page of very many elements, since each costs far more than its bytes.
func withFewerTags(body []byte) string {
	if bytes.Count(body, []byte("<")) <= maxTags {
		return string(body)
	}
	head, tail := -1, len(body)
	for range maxTags / 2 {
		head += 1 + bytes.IndexByte(body[head+1:], '<')
		tail = bytes.LastIndexByte(body[:tail], '<')
	}
	return string(body[:head]) + string(body[tail:])
}

func (p *page) close() {
	if p.hasTurn {
		largePages.Unlock()
	}
}

// abridged keeps a large text's start, and the part around its first stack trace or else its end.
func abridged(text []byte) []byte {
	const part, beforeTrace = maxWhole / 2, 8 << 10
	if len(text) <= maxWhole {
		return text
	}
	from := len(text) - part
	for _, marker := range traceMarkers {
		if at := bytes.Index(text[part:from], []byte(marker)); at >= 0 {
			from = max(part, part+at-beforeTrace)
		}
	}
	if from == part {
		return text[:maxWhole]
	}
	// Cutting at a line or a tag leaves no half of a secret, which would not be recognised.
	head, rest := text[:part], text[from:from+part]
	start := bytes.IndexAny(rest, "\n<")
	if start < 0 {
		return head
	}
	if end := bytes.LastIndexAny(head, "\n<"); end > part/2 {
		head = head[:end]
	}
	return slices.Concat(head, rest[start:])
}
