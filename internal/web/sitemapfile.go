package web

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// maxSitemapSize is the limit that sitemaps.org sets for a file, unzipped.
const maxSitemapSize = 50 << 20

// sitemap lists pages or, if it is an index, other sitemaps.
type sitemap struct {
	pages, sitemaps []string
}

// parseSitemap reads every format that sitemaps.org allows: sitemap XML, RSS, Atom, and one URL per line.
func parseSitemap(body []byte) (sitemap, error) {
	if unzipped, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		if body, err = readUpTo(unzipped, new(bytes.Buffer), maxSitemapSize); err == nil {
			body, err = toUTF8(body, "")
		}
		if err != nil {
			return sitemap{}, err
		}
	}
	if body = bytes.TrimLeft(body, "\ufeff \t\r\n"); !bytes.HasPrefix(body, []byte("http")) {
		return parseXMLSitemap(body)
	}
	return sitemap{pages: withoutBlanks(strings.FieldsFunc(string(body), func(r rune) bool { return r == '\n' || r == '\r' }))}, nil
}

func parseXMLSitemap(body []byte) (sitemap, error) {
	var file struct {
		XMLName  xml.Name
		Pages    []string `xml:"url>loc"`
		Sitemaps []string `xml:"sitemap>loc"`
		RSS2     []string `xml:"channel>item>link"`
		RSS1     []string `xml:"item>link"`
		Atom     []struct {
			Rel  string `xml:"rel,attr"`
			Href string `xml:"href,attr"`
		} `xml:"entry>link"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, converted io.Reader) (io.Reader, error) { return converted, nil }
	err := decoder.Decode(&file)
	if !slices.Contains([]string{"urlset", "sitemapindex", "rss", "RDF", "feed"}, file.XMLName.Local) {
		return sitemap{}, errors.New("it is not a sitemap, which starts with <urlset>, <sitemapindex>, <rss>, <feed> or a URL")
	}
	pages := slices.Concat(file.Pages, file.RSS2, file.RSS1)
	for _, link := range file.Atom {
		if link.Rel == "" || link.Rel == "alternate" { // other links point to comments, media or editing
			pages = append(pages, link.Href)
		}
	}
	return sitemap{withoutBlanks(pages), withoutBlanks(file.Sitemaps)}, err
}

func withoutBlanks(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
