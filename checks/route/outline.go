package route

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

const (
	outlineWidth = 170
	// maxOutline is how many lines the JSON report gets. A summary shows about fifteen.
	maxOutline = 200
	// valueWidth is the most that a value takes of a line that it shares.
	valueWidth = 70
	// Only the first items of a list, and the first lines of an object, are shown.
	shownItems, shownLines = 3, 4
	// maxDepth limits the cost, because each level reads all that is within it.
	maxDepth = 10
)

// outline describes the body in lines without secrets. A failure already quotes any body but JSON.
func outline(r web.Response, failed bool, secrets []string) []string {
	body := trimBOM(r.Body)
	if json.Valid(body) && errorpage.MediaOf(r.ContentType) != errorpage.HTML {
		return shape{redact.New(secrets, nil)}.lines(gjson.ParseBytes(body))
	}
	if failed || len(body) == 0 {
		return nil
	}
	content, isText := errorpage.Content(body, r.ContentType)
	switch {
	case !isText:
		return []string{cmp.Or(r.ContentType, "the body") + " is not text"}
	case content == "" && isPage(r):
		return []string{"the page has no text; `verify page` runs its scripts"}
	}
	content = redact.String(redact.String(content, secrets), redact.SecretsInResponse(content))
	lines := strings.SplitN(ansi.Wrap(content[:min(len(content), maxOutline*outlineWidth)], outlineWidth, ""), "\n", maxOutline+1)
	return lines[:min(len(lines), maxOutline)]
}

// shape describes a JSON value. What is too large for its parent's line gets lines of its own, which start
// with its path as the json and capture keys take it.
type shape struct{ redactor redact.Redactor }

type jsonNode struct {
	path string
	// label is the nearest key, which tells whether a string is a credential.
	label string
	value gjson.Result
	depth int
}

func (n jsonNode) child(key, value gjson.Result) jsonNode {
	if n.value.IsArray() {
		return jsonNode{text.Join(".", n.path, strconv.Itoa(int(key.Num))), n.label, value, n.depth + 1}
	}
	return jsonNode{text.Join(".", n.path, gjson.Escape(key.Str)), key.Str, value, n.depth + 1}
}

// lines gives the first item of every list before the second of any, because the shape matters most.
func (s shape) lines(document gjson.Result) (lines []string) {
	first, later := []jsonNode{{value: document}}, []jsonNode(nil)
	for len(first)+len(later) > 0 && len(lines) < maxOutline {
		if len(first) == 0 {
			first, later = later[:1:1], later[1:]
		}
		n := first[0]
		own, large := s.describe(n)
		if len(own) > 0 {
			own[0] = text.Join(": ", text.Shorten(s.redactor.String(n.path), valueWidth), own[0])
		}
		lines = append(lines, own...)
		if n.value.IsArray() && len(large) > 1 {
			large, later = large[:1], append(later, large[1:]...)
		}
		first = append(first[1:], large...)
	}
	return lines
}

// describe returns a value's lines, and those of its parts that they only name.
func (s shape) describe(n jsonNode) (lines []string, large []jsonNode) {
	if whole, fits := s.compact(n, outlineWidth); fits {
		return []string{whole}, nil
	}
	if n.depth == maxDepth {
		return []string{countOf(n.value)}, nil
	}
	if n.value.IsArray() {
		return s.describeList(n)
	}
	line, shown := "{", 0
	for key, value := range n.value.ForEach {
		member := n.child(key, value)
		brief, fits := s.compact(member, valueWidth)
		if brief = s.quote("", key.Str, valueWidth) + ": " + brief + ", "; len(line)+len(brief) > outlineWidth {
			if len(lines) == shownLines-1 {
				line += fmt.Sprintf("… %d more keys", sizeOf(n.value)-shown)
				break
			}
			lines, line = append(lines, strings.TrimSuffix(line, " ")), "  "
		}
		if line, shown = line+brief, shown+1; !fits {
			large = append(large, member)
		}
	}
	return append(lines, strings.TrimSuffix(line, ", ")+"}"), large
}

func (s shape) describeList(n jsonNode) (lines []string, large []jsonNode) {
	var line strings.Builder
	for key, value := range n.value.ForEach {
		if item := n.child(key, value); value.Type == gjson.JSON {
			large = append(large, item)
		} else if len(large) == 0 {
			brief, _ := s.compact(item, valueWidth)
			line.WriteString(brief + ", ")
		}
		if len(large) == shownItems || line.Len() > outlineWidth-valueWidth {
			break
		}
	}
	switch {
	case line.Len() > 0:
		return []string{strings.TrimSuffix(countOf(n.value), "]") + ": " + line.String() + "…]"}, large
	case n.path == "":
		return []string{countOf(n.value)}, large
	default:
		return nil, large // its parent's line has the count
	}
}

// compact writes a value in about width bytes. If a list or an object does not fit, it only counts the parts.
func (s shape) compact(n jsonNode, width int) (written string, fits bool) {
	switch n.value.Type {
	case gjson.String:
		return s.quote(n.label, n.value.Str, max(width, valueWidth)), true
	case gjson.JSON:
	default:
		return text.Shorten(s.redactor.String(n.value.Raw), valueWidth), true
	}
	var parts []string
	for key, value := range n.value.ForEach {
		part, fits := "", false
		if width > 0 && n.depth < maxDepth {
			part, fits = s.compact(n.child(key, value), width-len("[]"))
		}
		if n.value.IsObject() {
			part = s.quote("", key.Str, valueWidth) + ": " + part
		}
		if parts, width = append(parts, part), width-len(part)-len(", "); !fits || width < 0 {
			return countOf(n.value), false
		}
	}
	if n.value.IsArray() {
		return "[" + strings.Join(parts, ", ") + "]", true
	}
	return "{" + strings.Join(parts, ", ") + "}", true
}

// quote masks a string before it shortens it, because half a secret would not be recognised.
func (s shape) quote(label, value string, width int) string {
	value = value[:min(len(value), maxSearched)]
	issued := redact.SecretsInResponse(`"` + label + `": "` + value + `"`)
	return asJSON(text.Shorten(redact.String(s.redactor.String(value), issued), width)).Raw
}

func sizeOf(container gjson.Result) (n int) {
	for range container.ForEach {
		n++
	}
	return n
}

func countOf(container gjson.Result) string {
	n, format := sizeOf(container), "{%d key%s}"
	if container.IsArray() {
		format = "[%d item%s]"
	}
	return fmt.Sprintf(format, n, strings.Repeat("s", min(n-1, 1)))
}
