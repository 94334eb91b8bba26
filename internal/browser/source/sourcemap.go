package source

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/web"
)

// sourceMap keeps its sections unparsed until one is needed, because a dev
// server's chunk has hundreds. The zero value maps nothing.
type sourceMap struct {
	address  string // the base URL of the sources' names
	sections []mapSection
}

type mapSection struct {
	Offset struct{ Line, Column int }
	Map    json.RawMessage
}

func parseSourceMap(address string, data []byte) sourceMap {
	var index struct{ Sections []mapSection }
	if json.Unmarshal(data, &index) != nil {
		return sourceMap{}
	}
	if len(index.Sections) == 0 {
		index.Sections = []mapSection{{Map: data}}
	}
	return sourceMap{address, index.Sections}
}

// lookUp maps a line and a column, which count from 1.
func (m sourceMap) lookUp(line, column int) (at Place, ok bool) {
	defer func() {
		if recover() != nil { // sourcemap v2.1.4 panics on an index out of range
			ok = false
		}
	}()
	for _, section := range slices.Backward(m.sections) {
		row, offset := line-section.Offset.Line, column-1
		if row == 1 {
			offset -= section.Offset.Column
		}
		if row < 1 || offset < 0 {
			continue
		}
		consumer, err := sourcemap.Parse(m.address, section.Map)
		if err != nil {
			return Place{}, false
		}
		source, _, sourceLine, _, found := consumer.Source(row, offset)
		return Place{source, sourceLine, lineOf(consumer.SourceContent(source), sourceLine)}, found && source != ""
	}
	return Place{}, false
}

// loadSourceMap reads an inline map, or fetches one from the script's own origin.
func loadSourceMap(ctx context.Context, script, reference string, origins map[string]checks.Origin) sourceMap {
	if header, content, _ := strings.Cut(reference, ","); strings.HasPrefix(header, "data:") {
		data, _ := base64.StdEncoding.DecodeString(content)
		return parseSourceMap(urls.StripQuery(script), data)
	}
	base, err := url.Parse(script)
	if err != nil {
		return sourceMap{}
	}
	address, err := base.Parse(reference)
	if err != nil || !web.SameOrigin(base, address) {
		return sourceMap{}
	}
	data, _, _ := urls.Get(ctx, address.String(), origins, tab.MaxBody)
	return parseSourceMap(urls.StripQuery(address.String()), data)
}
