package errorpage

import (
	"bytes"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// titleSearchLimit is how many bytes are searched for the title. Frameworks put it near the top.
const titleSearchLimit = 4096

// titleOf extracts the title without parsing the page.
func titleOf(body []byte) string {
	_, rest, _ := bytes.Cut(body[:min(len(body), titleSearchLimit)], []byte("<title>"))
	title, _, _ := bytes.Cut(rest, []byte("</title>"))
	return oneLine(html.UnescapeString(string(title)))
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// textOf returns the text that a browser would show, with one line per block element.
func textOf(s *goquery.Selection) string {
	return joinText(s, "\n")
}

func joinText(s *goquery.Selection, afterBlock string) string {
	var text strings.Builder
	for _, node := range s.Nodes {
		writeText(&text, node, afterBlock)
		text.WriteString(afterBlock)
	}
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\u00a0", " ")
}

var (
	hiddenElements = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Svg, atom.Template}
	blockElements  = []atom.Atom{
		atom.Br, atom.P, atom.Div, atom.Pre, atom.Li, atom.Tr, atom.Hr, atom.Dd, atom.Dt, atom.Center,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.Header, atom.Footer, atom.Section, atom.Nav, atom.Main,
	}
)

func writeText(text *strings.Builder, node *html.Node, afterBlock string) {
	if node.Type == html.TextNode {
		text.WriteString(node.Data)
	}
	if slices.Contains(hiddenElements, node.DataAtom) {
		return
	}
	for child := range node.ChildNodes() {
		writeText(text, child, afterBlock)
	}
	if slices.Contains(blockElements, node.DataAtom) {
		text.WriteString(afterBlock)
	} else if node.DataAtom == atom.Td || node.DataAtom == atom.Th {
		text.WriteByte(' ')
	}
}

// comments returns the comments outside the html element, where debuggers repeat their trace as text.
func (p *page) comments() string {
	var text strings.Builder
	for _, root := range p.find("html").Nodes {
		for node := range root.Parent.ChildNodes() {
			if node.Type == html.CommentNode {
				text.WriteString(node.Data + "\n")
			}
		}
	}
	return text.String()
}
