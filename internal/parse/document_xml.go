package parse

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// element is an XML element with its attributes and, where a reader asks for it, its text.
type element struct {
	name       string
	attributes map[string]string
	text       []byte
}

// An xmlReader follows the elements of one format.
type xmlReader interface {
	// start reports whether the element's text is wanted. The elements inside it are then part of that text.
	start(e *element) (wantsText bool)
	end(e *element)
}

// readXML uses the HTML tokenizer, because reports quote control characters that XML forbids.
func (d *documents) readXML(text string) (known, whole bool) {
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.AllowCDATA(true)
	var reader xmlReader
	var open []*element
	var quoting *element
	closeFrom := func(depth int) {
		for _, e := range slices.Backward(open[depth:]) {
			reader.end(e)
		}
		open, quoting = open[:depth], nil
	}
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		tokens.NextIsNotRawText()
		switch {
		case kind == html.TextToken && quoting != nil:
			quoting.text = append(quoting.text, token.Data...)
		case kind == html.EndTagToken && len(open) > 0 && open[len(open)-1].name == token.Data:
			closeFrom(len(open) - 1)
		case quoting == nil && (kind == html.StartTagToken || kind == html.SelfClosingTagToken):
			if len(open) == 0 {
				if reader = d.readerFor(token.Data); reader == nil {
					return known, true
				}
			}
			e := newElement(token)
			if known, open = true, append(open, e); reader.start(e) {
				quoting = e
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

func (d *documents) readerFor(root string) xmlReader {
	switch root {
	case "testsuites", "testsuite":
		return &junitReport{documents: d}
	case "checkstyle":
		return &checkstyleReport{findings: &d.findings}
	default:
		return nil
	}
}

type checkstyleReport struct {
	*findings
	file string
	// entries stands in for the column, so that each counts, even one that reads like another.
	entries int
}

func (r *checkstyleReport) start(e *element) bool {
	if e.name == "file" {
		r.file = e.attributes["name"]
	}
	return e.name == "exception"
}

func (r *checkstyleReport) end(e *element) {
	r.entries++
	f := finding{at: place{path: r.file, line: number(e.attributes["line"])}, column: r.entries, severity: cmp.Or(e.attributes["severity"], "error")}
	switch {
	case e.name == "file":
		r.file = ""
	case e.name == "error" && f.severity != "ignore":
		f.rule = shortRule(e.attributes["source"])
		f.message = strings.TrimSuffix(e.attributes["message"], " ("+f.rule+")")
		r.report(f)
	case e.name == "exception":
		f.message, f.detail = digest(dissect(linesOf(string(e.text))).said)
		f.message = cmp.Or(f.message, "the file could not be checked")
		r.report(f)
	}
}

var rulePackage = re(`^(?:(?:com|org|net)\.(?:[a-z]\w*\.)*|ShellCheck\.|eslint\.rules\.)`)

func shortRule(source string) string {
	return rulePackage.replace(source, "")
}
