package expand

import (
	"encoding/json"
	"encoding/xml"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func fill(template, value string, escape Escaper) string {
	text, _ := InContext(template, func(_, before string) (string, bool) { return escape(value, before), true })
	return text
}

func TestAnyValueStaysOneValue(t *testing.T) {
	pieces := []string{"a", "é", "😀", " ", "+", "%", "%41", "/", "?", "#", "&", "=", ";", `"`, `\`, "'", "<", "]]>", "\n", "${X}", `", "admin": "1`, "{", ","}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var value string
		for range 1 + random.IntN(6) {
			value += pieces[random.IntN(len(pieces))]
		}
		address, err := url.Parse(fill("/items/${V}/x?q=${V}&z=1", value, InAddress))
		if err != nil || address.Path != "/items/"+value+"/x" || strings.Count(address.EscapedPath(), "/") != 3 || address.Query().Get("q") != value || len(address.Query()) != 2 {
			t.Fatalf("%q in an address gave %v, %v", value, address, err)
		}
		if form, _ := url.ParseQuery(fill("a=${V}&b=1", value, InRequest(""))); form.Get("a") != value || len(form) != 2 {
			t.Fatalf("%q in a form gave %v", value, form)
		}
		var object map[string]string
		body := fill(`{"q\"": "<${V}>", "bare": ${V}}`, value, InRequest(""))
		if err := json.Unmarshal([]byte(body), &object); err != nil || object[`q"`] != "<"+value+">" || object["bare"] != value || len(object) != 2 {
			t.Fatalf("%q in JSON gave %s", value, body)
		}
		var element string
		if body := fill("<a>${V}</a>", value, InRequest("text/xml")); xml.Unmarshal([]byte(body), &element) != nil || element != value {
			t.Fatalf("%q in XML gave %s", value, body)
		}
	}
}

func TestEscapingGoesByWhereAValueStands(t *testing.T) {
	for _, c := range []struct {
		template, value, want string
		escape                Escaper
	}{
		{"${V}?full=1", "/items/7", "/items/7?full=1", InAddress},
		{"/items/${V}/x", "..", "/items/%2E%2E/x", InAddress},
		{`{"id": ${V}}`, "7", `{"id": 7}`, InRequest("")},
		{`{"user": ${V}}`, `{"id":7}`, `{"user": {"id":7}}`, InRequest("application/json")},
		{"${V}", `{"id":7}`, `{"id":7}`, InRequest("")},
		{"say ${V}", "a&b", "say a&b", InRequest("text/plain")},
		{"Hello ${V}", "Ann & Bo", "Hello Ann & Bo", InUntyped},
		{"<p>${V}", "Ann & Bo", "<p>Ann &amp; Bo", InUntyped},
		{` ["${V}"]`, `a"b`, ` ["a\"b"]`, InUntyped},
	} {
		if got := fill(c.template, c.value, c.escape); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.template, c.value, got, c.want)
		}
	}
}
