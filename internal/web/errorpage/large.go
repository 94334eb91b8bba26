package errorpage

import (
	"bytes"
	"slices"
	"sync"
)

const (
	// maxParsed exceeds the largest debug pages, which include source and variables for each frame.
	maxParsed = 8 << 20
	// maxTags is many times the number of tags in those pages.
	maxTags = 100_000
	// A body over largePageSize is parsed under largePageLock, and abridged if it matches no known framework.
	largePageSize = 256 << 10
)

// largePageLock lets only one large page be parsed at a time, because a document takes many times the body's size.
var largePageLock sync.Mutex

// text returns the body for parsing. For a large page it first takes largePageLock, which close releases.
func (p *page) text() string {
	if len(p.body) > largePageSize && !p.holdsLock {
		largePageLock.Lock()
		p.holdsLock = true
	}
	return limitTags(p.body[:min(len(p.body), maxParsed)])
}

// limitTags drops the middle of a page with more than maxTags tags, because each parsed element is expensive.
func limitTags(body []byte) string {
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
	if p.holdsLock {
		largePageLock.Unlock()
	}
}

// abridge shortens a large text to its start, plus the part around a stack trace or else its end.
func abridge(text []byte) []byte {
	const part, beforeTrace = largePageSize / 2, 8 << 10
	if len(text) <= largePageSize {
		return text
	}
	from := len(text) - part
	for _, marker := range traceMarkers {
		if at := bytes.Index(text[part:from], []byte(marker)); at >= 0 {
			from = max(part, part+at-beforeTrace)
		}
	}
	if from == part {
		return text[:largePageSize]
	}
	// Cut at a line or a tag, because half of a secret would escape redaction.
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
