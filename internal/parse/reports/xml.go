package reports

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// xmlFormats has a row for each XML format, by the name of its root element.
var xmlFormats = map[string]func(*Reader) xmlReader{
	"testsuites": func(r *Reader) xmlReader { return &junitReport{Reader: r} },
	"testsuite":  func(r *Reader) xmlReader { return &junitReport{Reader: r} },
	"checkstyle": func(r *Reader) xmlReader { return &checkstyleReport{Findings: r.findings} },
}

var xmlStart = pattern.New(`^(?:<\?xml [^>]*\?>\s*)?<(` + strings.Join(slices.Sorted(maps.Keys(xmlFormats)), "|") + `)[\s>/]`)

// element is an XML element. text is filled in only if the xmlReader asks for it.
type element struct {
	name       string
	attributes map[string]string
	text       []byte
}

// An xmlReader receives the elements of one format.
type xmlReader interface {
	// start reports whether to collect the element's text. Child elements then get no calls of their own.
	start(e *element) (wantsText bool)
	end(e *element)
}

// readXML uses the HTML tokenizer, because reports contain control characters that XML forbids.
func (r *Reader) readXML(s string) (known, whole bool) {
	tokens := html.NewTokenizer(strings.NewReader(s))
	tokens.AllowCDATA(true)
	var reader xmlReader
	var open []*element
	var textOwner *element
	closeFrom := func(depth int) {
		for _, e := range slices.Backward(open[depth:]) {
			reader.end(e)
		}
		open, textOwner = open[:depth], nil
	}
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		tokens.NextIsNotRawText()
		switch {
		case kind == html.TextToken && textOwner != nil:
			textOwner.text = append(textOwner.text, token.Data...)
		case kind == html.EndTagToken && len(open) > 0 && open[len(open)-1].name == token.Data:
			closeFrom(len(open) - 1)
		case textOwner == nil && (kind == html.StartTagToken || kind == html.SelfClosingTagToken):
			if len(open) == 0 {
				if xmlFormats[token.Data] == nil {
					return known, true
				}
				reader = xmlFormats[token.Data](r)
			}
			e := newElement(token)
			if known, open = true, append(open, e); reader.start(e) {
				textOwner = e
			}
			if kind == html.SelfClosingTagToken {
				closeFrom(len(open) - 1)
			}
		}
	}
	whole = len(open) == 0
	closeFrom(0)
	return known, whole
}

func newElement(token html.Token) *element {
	e := &element{name: token.Data, attributes: map[string]string{}}
	for _, attribute := range token.Attr {
		e.attributes[attribute.Key] = attribute.Val
	}
	return e
}

func xmlDepth(s, element string) int {
	depth := 0
	for rest, found := s, true; found; {
		var before string
		if before, rest, found = strings.Cut(rest, element); !found || rest != "" && text.IsLetter(rest[0]) {
			continue
		}
		tag, _, _ := strings.Cut(rest, ">")
		if strings.HasSuffix(before, "</") {
			depth--
		} else if strings.HasSuffix(before, "<") && !strings.HasSuffix(tag, "/") {
			depth++
		}
	}
	return depth
}
