package route

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// trimBOM drops a byte-order mark, as a browser does.
func trimBOM(body []byte) []byte {
	return bytes.TrimPrefix(body, []byte("\ufeff"))
}

// jsonSyntaxProblem describes why a body is not valid JSON, or returns "".
func (v visit) jsonSyntaxProblem(r web.Response) string {
	body := trimBOM(r.Body)
	switch {
	case json.Valid(body):
		return ""
	case len(bytes.TrimSpace(body)) == 0:
		return "the body is not valid JSON: it is empty"
	case isPage(r):
		return "the body is HTML, not JSON"
	}
	text := redact.String(string(body), v.target.Secrets)
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return "the body is not valid JSON"
	}
	return fmt.Sprintf("the body is not valid JSON: %v: %s", syntax, errorpage.Excerpt(text, int(syntax.Offset), 0))
}

func (v visit) jsonProblems(body []byte) []string {
	if len(v.JSON) == 0 {
		return nil
	}
	return v.memberProblems(gjson.ParseBytes(trimBOM(body)), "", v.JSON)
}

// memberProblems treats a nested table as a longer path, because TOML parses { user.id = 1 } as one.
func (v visit) memberProblems(document gjson.Result, prefix string, members map[string]any) []string {
	var problems []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		path := prefix + key
		if table, ok := members[key].(map[string]any); ok && len(table) > 0 {
			problems = append(problems, v.memberProblems(document, path+".", table)...)
			continue
		}
		want := asJSON(members[key])
		if got := document.Get(path); !got.Exists() {
			problems = append(problems, fmt.Sprintf("json %s is missing, want %s; %s", path, v.snippet(want.Raw), v.describeParent(document, path)))
		} else if !equalJSON(got, want) {
			problems = append(problems, fmt.Sprintf("json %s is %s, want %s", path, v.snippet(got.Get("@ugly").Raw), v.snippet(want.Raw)))
		}
	}
	return problems
}

func asJSON(value any) gjson.Result {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Validate has checked that it encodes
	return gjson.Parse(strings.TrimSpace(text.String()))
}

// equalJSON treats 1.0 as 1, but compares integers exactly, even beyond the precision of a float64.
func equalJSON(got, want gjson.Result) bool {
	switch {
	case got.Type != want.Type || got.IsArray() != want.IsArray():
		return false
	case got.IsArray():
		return slices.EqualFunc(got.Array(), want.Array(), equalJSON)
	case got.IsObject():
		return maps.EqualFunc(got.Map(), want.Map(), equalJSON)
	case got.Type == gjson.Number:
		a, isInteger := new(big.Int).SetString(got.Raw[:min(len(got.Raw), 40)], 10)
		b, wantsInteger := new(big.Int).SetString(want.Raw, 10)
		return got.Num == want.Num && (!isInteger || !wantsInteger || a.Cmp(b) == 0)
	default:
		return got.Str == want.Str
	}
}

// describeParent describes the deepest existing part of a missing path.
func (v visit) describeParent(document gjson.Result, path string) string {
	parent := document
	for path != "" {
		path = path[:max(0, strings.LastIndex(path, "."))]
		if found := document.Get(path); path != "" && found.Exists() {
			parent = found
			break
		}
	}
	switch name := cmp.Or(path, "the body"); {
	case parent.IsArray():
		return fmt.Sprintf("%s is a list of %d", name, parent.Get("#").Int())
	case parent.IsObject() && len(parent.Raw) > 3*errorpage.Margin:
		return name + " has the keys " + v.snippet(parent.Get("@keys").Raw)
	default:
		return name + " is " + v.snippet(parent.Get("@ugly").Raw)
	}
}

func (v visit) snippet(text string) string {
	return errorpage.Excerpt(redact.String(text, v.target.Secrets), 0, 2*errorpage.Margin)
}
