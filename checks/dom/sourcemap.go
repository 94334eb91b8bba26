package dom

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
	"github.com/go-sourcemap/sourcemap"

	"github.com/verify/verify/internal/web"
)

// sourceMap is a script's map, as sections of which only the needed one is
// parsed: a dev server's chunk holds hundreds. The zero value maps nothing.
type sourceMap struct {
	// address is what the names of the sources are relative to.
	address  string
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
func (m sourceMap) lookUp(line, column int) (at place, ok bool) {
	defer func() {
		if recover() != nil { // the library trusts a map's indexes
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
			return place{}, false
		}
		source, _, sourceLine, _, found := consumer.Source(row, offset)
		return place{source, sourceLine, lineOf(consumer.SourceContent(source), sourceLine)}, found && source != ""
	}
	return place{}, false
}

func (v *visit) sourceMap(ctx context.Context, script *proto.DebuggerScriptParsed) sourceMap {
	m, known := v.sourceMaps[script.ScriptID]
	if !known && script.SourceMapURL != "" {
		m = v.loadSourceMap(ctx, script.URL, script.SourceMapURL)
		v.sourceMaps[script.ScriptID] = m
	}
	return m
}

// loadSourceMap asks no server but the app's.
func (v *visit) loadSourceMap(ctx context.Context, script, reference string) sourceMap {
	if header, content, _ := strings.Cut(reference, ","); strings.HasPrefix(header, "data:") {
		data, _ := base64.StdEncoding.DecodeString(content)
		return parseSourceMap(withoutQuery(script), data)
	}
	base, err := url.Parse(script)
	if err != nil {
		return sourceMap{}
	}
	address, err := base.Parse(reference)
	if err != nil || !web.SameOrigin(base, address) {
		return sourceMap{}
	}
	return parseSourceMap(withoutQuery(address.String()), download(ctx, address.String()))
}

func download(ctx context.Context, address string) []byte {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil
	}
	client := web.NewClient()
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
	return data
}
