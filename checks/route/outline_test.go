package route

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/web"
)

func TestOutline(t *testing.T) {
	repeat := func(format string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ",")
	}
	order := `{"id": %d, "lines": [` + repeat(`{"sku": "tea-%d", "count": 2}`, 9) + `]}`
	for name, c := range map[string]struct{ contentType, body, want string }{
		"a small value is whole": {jsonType, "{\n\"tea\":3.50,\"tags\":[\"<a>\",null,{}]}", `{"tea": 3.50, "tags": ["<a>", null, {}]}`},
		"first items come first": {jsonType, `{"total": 40, "a.b": [` + repeat(order, 2) + `]}`, `{"total": 40, "a.b": [2 items]}
a\.b.0: {"id": 0, "lines": [9 items]}
a\.b.0.lines.0: {"sku": "tea-0", "count": 2}
a\.b.1: {"id": 1, "lines": [9 items]}
a\.b.1.lines.0: {"sku": "tea-0", "count": 2}`},
		"a list of objects": {jsonType, "[" + repeat(`{"id": %d}`, 500) + "]", "[500 items]\n0: {\"id\": 0}\n1: {\"id\": 1}\n2: {\"id\": 2}"},
		"a list of numbers": {jsonType, "[" + repeat("%d", 500) + "]", "[500 items: 0, 1, 2, 3, 4,"},
		"secrets": {
			jsonType, `{"access_token": "` + issuedKey + `", "note": "the known-secret-value here", "id": "cjld2cjxh0000qzrmn831i7rn"}`,
			`{"access_token": "[redacted]", "note": "the [redacted] here", "id": "cjld2cjxh0000qzrmn831i7rn"}`,
		},
		"a page":   {htmlType, `<title>Shop</title><nav>Home</nav><h1>Tea</h1><p hidden>x</p><p>known-secret-value &amp; more`, "title: \"Shop\"\nTea [redacted] & more"},
		"a shell":  {htmlType, `<title>Shop</title><div id=app></div><script src=a.js></script>`, "the page has no text; `verify page` runs its scripts"},
		"a table":  {"text/csv", "id,name\n1,Tea\n", "id,name\n1,Tea"},
		"an image": {"image/png", "\x89PNG\r\n\x1a\n\x00", "image/png is not text"},
	} {
		target := serve(t, respond(200, c.contentType, c.body))
		target.Secrets = []string{"known-secret-value"}
		if got := strings.Join(request(t, Settings{}, "/", target, Wants{Outline: true}).Outline, "\n"); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestAnOutlineOfAnyJSONIsSmallAndHasNoSecret(t *testing.T) {
	testenv.FixSeed(t)
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.StringMatching(`[a-z ]{0,150}`), func(lead string) string { return lead + issuedKey + lead }))
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		if depth == 0 {
			return rapid.OneOf(texts.AsAny(), rapid.Int().AsAny())
		}
		inner := value(depth - 1)
		return rapid.OneOf(inner, rapid.SliceOfN(inner, 0, 6).AsAny(), rapid.MapOfN(texts, inner, 0, 6).AsAny())
	}
	rapid.Check(t, func(rt *rapid.T) {
		body, _ := json.Marshal(value(3).Draw(rt, "value"))
		lines := outline(web.Response{ContentType: jsonType, Body: body}, false, []string{issuedKey})
		got := strings.Join(lines, "\n")
		if len(lines) == 0 || len(lines) > maxOutline+shownLines || strings.Contains(got, issuedKey[:8]) || strings.Contains(got, issuedKey[32:]) {
			rt.Fatalf("got:\n%s", got)
		}
	})
}

func TestAnOutlineOfDeeplyNestedJSONEnds(t *testing.T) {
	body := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	if lines := outline(web.Response{ContentType: jsonType, Body: []byte(body)}, false, nil); len(lines) == 0 || len(lines) > maxDepth {
		t.Errorf("got %d lines", len(lines))
	}
}
