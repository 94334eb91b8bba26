package explain

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// quotation is a response body in a failure's text: a page, or an error with its stack.
type quotation struct {
	// start and end enclose it in that text, with its quotes. body has no quotes or escapes.
	start, end int
	body       string
}

const (
	quotes     = "'\"`"
	stackKey   = `\b(?:stack(?:_?[tT]race)?|trace(?:s|back)?|backtrace)\\?["']?(?:: ?| ?=> ?)`
	whiteSpace = `(?:\s|\\+[nrt])*`
)

var (
	// bodyStart matches the start of a page, of PHP's error, or of a stack that is a member of an object.
	bodyStart = pattern.New(`(?:<|\\u003[cC])(?:!(?:DOCTYPE|doctype) (?:html|HTML)|html(?: [^<>\n]*|>` + whiteSpace + `(?:<|\\u003[cC]|['"] \+))|br />` + whiteSpace + `<b>)|` +
		stackKey + `(?:\\?["'` + "`" + `]|[\[{])`)
	// plainTrace captures the start of a string that holds an exception, if it is said to be a response.
	plainTrace   = pattern.New(`(?:[bB]ody|[rR]esponse|\b500\b)[^\n'"{<]{0,40}['"](\w*(?:Error|Exception)(?::| at /)|Traceback \(|panic: )`)
	openingQuote = pattern.New(`(?:\bb)?(['"` + "`" + `])` + whiteSpace + `$`)
	// stringJoint matches the break between two parts of a string that Node has split at a line's end.
	stringJoint = pattern.New(`['"` + "`" + `] \+\n\s*['"` + "`" + `]`)
	// afterHTML matches the comment in which a debugger repeats its trace.
	afterHTML      = pattern.New(`^\s*<!--(?s:.*?)-->`)
	throughLastTag = pattern.New(`(?s)^.*(?:</\w+>|<br />|-->|\n\s*<\w[^\n]*)`)
)

// mayQuoteBody is the cheap test that spares other failures the search.
func mayQuoteBody(l text.Line) bool {
	return text.ContainsAny(l.Text, "html", "HTML", "<br />", "stack", "trace") && bodyStart.Matches(l.Text) ||
		text.ContainsAny(l.Text, "ody", "esponse", "500") && plainTrace.Matches(l.Text)
}

// findQuotation returns the first body in s.
func findQuotation(s string) (quotation, bool) {
	at, before := bodyStart.Regexp().FindStringIndex(s), s
	if at != nil {
		before = s[:at[1]]
	}
	if trace := plainTrace.Regexp().FindStringSubmatchIndex(before); trace != nil && (at == nil || trace[2] < at[0]) {
		return quotedAt(s, trace[2])
	}
	if at == nil {
		return quotation{}, false
	}
	start := at[0]
	if text.IsLetter(s[start]) {
		return findStack(s, start, at[1]-1)
	}
	if q, ok := quotedAt(s, start); ok {
		return q, true
	}
	page := s[start:]
	if end := strings.Index(page, "</html>"); end >= 0 {
		end += len("</html>")
		page = page[:end+len(afterHTML.Regexp().FindString(page[end:]))]
	} else if page = throughLastTag.Regexp().FindString(page); page == "" {
		return quotation{}, false
	}
	return quotation{start, start + len(page), withoutMargin(page)}, true
}

// quotedAt returns the string whose content starts at the offset, apart from white space.
func quotedAt(s string, offset int) (quotation, bool) {
	const reach = 400 // templates may start with many blank lines
	m := openingQuote.Find(s[max(0, offset-reach):offset])
	if m == nil {
		return quotation{}, false
	}
	end := closingQuote(s, offset, m[1][0])
	if end < 0 {
		return quotation{}, false
	}
	return quotation{offset - len(m[0]), end + 1, unescape(withoutMargin(stringJoint.Replace(s[offset:end], "")))}, true
}

// closingQuote returns the offset at which a string ends, or -1. Some runners do not escape the quotes
// within it, so the quote must not be followed by a word or by more markup.
func closingQuote(s string, from int, quote byte) int {
	for i := from; i < len(s); i++ {
		if s[i] == '\\' {
			i++
		} else if s[i] == quote {
			after := s[i+1:]
			if next, isSplit := strings.CutPrefix(after, " +\n"); isSplit {
				if next = strings.TrimLeft(next, " "); next != "" && strings.IndexByte(quotes, next[0]) >= 0 {
					i, quote = len(s)-len(next), next[0]
					continue
				}
			}
			inTag := s[from] == '<' && !hasAnySuffix(s[from:i], ">", "\n", `\n`, text.Ellipsis, "...") && strings.Contains(after[:min(len(after), 200)], "</")
			if !inTag && (after == "" || strings.IndexByte(" \n,.:;)]}>", after[0]) >= 0) {
				return i
			}
		}
	}
	return -1
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// findStack returns the JSON object around the key of a stack. If the runner printed that object in its
// own language, it returns the stack's string, which starts at the offset value.
func findStack(s string, key, value int) (quotation, bool) {
	const maxObjects = 8
	for start, tries := key, 0; tries < maxObjects; tries++ {
		if start = strings.LastIndexByte(s[:start], '{'); start < 0 {
			break
		}
		if q, ok := quotedAt(s, start); ok && q.end > key && json.Valid([]byte(q.body)) {
			return q, true
		}
		var object json.RawMessage
		isInner := strings.HasSuffix(strings.TrimRight(s[:start], " "), `":`)
		if !isInner && json.NewDecoder(strings.NewReader(s[start:])).Decode(&object) == nil && start+len(object) > key {
			return quotation{start, start + len(object), string(object)}, true
		}
	}
	return quotedAt(s, value+1)
}

// withoutMargin removes the margin that a runner adds to the lines after the first. The last line has only that margin.
func withoutMargin(s string) string {
	last := s[strings.LastIndexByte(s, '\n')+1:]
	return strings.ReplaceAll(s, "\n"+last[:len(last)-len(strings.TrimLeft(last, " "))], "\n")
}

// unescape decodes the escapes that languages share, and leaves any other as it is.
func unescape(s string) string {
	var plain strings.Builder
	for {
		before, escape, found := strings.Cut(s, `\`)
		if plain.WriteString(before); !found || escape == "" {
			return strings.ToValidUTF8(plain.String(), "")
		}
		switch char, isRune, rest, err := strconv.UnquoteChar(s[len(before):], 0); {
		case strings.IndexByte(quotes+"#/", escape[0]) >= 0:
			plain.WriteByte(escape[0])
			s = escape[1:]
		case err != nil:
			plain.WriteByte('\\')
			s = escape
		case isRune:
			plain.WriteRune(char)
			s = rest
		default:
			plain.WriteByte(byte(char))
			s = rest
		}
	}
}
