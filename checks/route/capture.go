package route

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/agnivade/levenshtein"
	"github.com/andybalholm/cascadia"
	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web/errorpage"
)

// Capture says where in a response a value is. Exactly one of JSON, Header and Selector is set.
type Capture struct {
	// JSON is a gjson path.
	JSON   string `toml:"json"`
	Header string `toml:"header"`
	// Selector is CSS. The value is the first match's Attr, or else its text.
	Selector string `toml:"selector"`
	Attr     string `toml:"attr"`
}

var variableName = lazyre.New(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (s Settings) validateCaptures() error {
	for _, name := range slices.Sorted(maps.Keys(s.Capture)) {
		if !variableName().MatchString(name) {
			return fmt.Errorf("capture: %q is not a variable's name; write letters, digits and _, and no digit first", name)
		}
		if err := s.Capture[name].validate(); err != nil {
			return fmt.Errorf("capture: %s: %w", name, err)
		}
	}
	return nil
}

func (c Capture) validate() error {
	switch sources := slices.DeleteFunc([]string{c.JSON, c.Header, c.Selector}, func(s string) bool { return s == "" }); {
	case len(sources) != 1:
		return errors.New(`give one of json, header and selector, as in { json = "token" }`)
	case c.Attr != "" && c.Selector == "":
		return errors.New("attr: only an element has attributes; give a selector, or drop the key")
	case c.Header != "" && !httpguts.ValidHeaderFieldName(c.Header):
		return fmt.Errorf(`header: %q is not a header's name; write one such as "Location"`, c.Header)
	case c.Selector != "":
		if _, err := cascadia.Compile(c.Selector); err != nil {
			return fmt.Errorf(`selector: %q is not CSS (%w); write one such as 'input[name="user[token]"]'`, c.Selector, err)
		}
	}
	return nil
}

func (c Capture) readsBody() bool { return c.Header == "" }
func (c Capture) readsJSON() bool { return c.JSON != "" }

func (s Settings) captures(matches func(Capture) bool) bool {
	return len(s.Capture) > 0 && slices.ContainsFunc(slices.Collect(maps.Values(s.Capture)), matches)
}

// capture returns the values that the response holds. An empty one counts as missing, because
// /items/${ID} would then be another route, which may pass.
func (v visit) capture(r reply) map[string]string {
	if len(v.Capture) == 0 {
		return nil
	}
	values := map[string]string{}
	for name, c := range v.Capture {
		if value := c.find(r); value != "" && v.appliesHere(c) {
			values[name] = value
		}
	}
	return values
}

// appliesHere reports whether a capture reads this response. After a redirect, a header is the
// redirect's own, and the body is its target's.
func (v visit) appliesHere(c Capture) bool {
	if c.readsBody() {
		return v.Redirect == ""
	}
	return !v.redirected
}

func (c Capture) find(r reply) string {
	switch body := trimBOM(r.Body); {
	case c.Header != "":
		return strings.Join(r.header.Values(c.Header), ", ")
	case c.Attr != "":
		return parseHTML(body).Find(c.Selector).AttrOr(strings.ToLower(c.Attr), "")
	case c.Selector != "":
		return strings.TrimSpace(parseHTML(body).Find(c.Selector).First().Text())
	case !json.Valid(body):
		return ""
	default:
		return jsonText(gjson.GetBytes(body, c.JSON))
	}
}

// jsonText is a string's content, "" for null, and else the JSON itself, so that a number keeps its digits.
func jsonText(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Get("@ugly").Raw
}

// parseHTML returns an empty selection for a page that is nested too deeply to parse.
func parseHTML(body []byte) *goquery.Selection {
	page, err := goquery.NewDocumentFromReader(bytes.NewReader(body))
	if err != nil {
		return new(goquery.Selection)
	}
	return page.Selection
}

func secretsInCaptures(values map[string]string) (secrets []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		secrets = append(secrets, redact.SecretsInCapture(values[name])...)
	}
	return secrets
}

// checkCaptures fails the route for each value that is missing, and says what the response has in its place.
func (v visit) checkCaptures(out *outcome) {
	for _, name := range slices.Sorted(maps.Keys(v.Capture)) {
		if c := v.Capture[name]; out.captures[name] == "" && v.appliesHere(c) {
			out.fail("capture %s: %s", name, v.describeMiss(c, out.reply))
		}
	}
	if len(out.failures) > 0 && isPage(out.Response) && out.location == nil {
		v.addGist(out)
	}
}

func (v visit) describeMiss(c Capture, r reply) string {
	// The value that was meant is likely to be in what is quoted, under another name.
	v.target.Secrets = slices.Concat(v.target.Secrets, redact.SecretsInJSON(string(trimBOM(r.Body[:min(len(r.Body), maxSearched)]))))
	switch {
	case c.Header != "":
		return describeHeaderMiss(c.Header, r.header)
	case c.Selector != "" && errorpage.MediaOf(r.ContentType) == errorpage.JSON:
		return "the body is JSON, not HTML: " + v.snippet(string(r.Body))
	case c.Selector != "":
		return describeElementMiss(c, parseHTML(r.Body))
	default:
		return cmp.Or(v.jsonSyntaxProblem(r.Response), v.describeJSONMiss(c.JSON, gjson.ParseBytes(trimBOM(r.Body))))
	}
}

func (v visit) describeJSONMiss(path string, document gjson.Result) string {
	if got := document.Get(path); got.Exists() {
		return fmt.Sprintf("json %s is %s; %s", path, got.Raw, v.describeParent(document, path))
	}
	if rest, isJSONPath := strings.CutPrefix(path, "$."); isJSONPath && document.Get(rest).Exists() {
		return fmt.Sprintf("json %s is missing; write %q", path, rest)
	}
	return fmt.Sprintf("json %s is missing; %s", path, v.describeParent(document, path))
}

func describeHeaderMiss(name string, header http.Header) string {
	if len(header.Values(name)) > 0 {
		return "the header " + name + " is empty"
	}
	return "no header " + name + nearestOf(http.CanonicalHeaderKey(name), slices.Collect(maps.Keys(header)))
}

func describeElementMiss(c Capture, page *goquery.Selection) string {
	element := page.Find(c.Selector)
	if element.Length() == 0 {
		return "no element matches " + c.Selector + nearestOf(c.Selector, namedElements(page))
	}
	var filled []string
	for _, attribute := range element.Get(0).Attr {
		if attribute.Val != "" {
			filled = append(filled, attribute.Key)
		}
	}
	return fmt.Sprintf("%s has no %s; attr can be: %s", c.Selector, cmp.Or(c.Attr, "text"), cmp.Or(strings.Join(filled, ", "), "none"))
}

// namedElements returns a selector for each element that has a name or an id.
func namedElements(page *goquery.Selection) []string {
	return page.Find("[name], [id]").Map(func(_ int, element *goquery.Selection) string {
		switch name, tag := element.AttrOr("name", ""), goquery.NodeName(element); {
		case name == "":
			return tag + "#" + element.AttrOr("id", "")
		case strings.ContainsAny(name, `[]:. `):
			return fmt.Sprintf("%s[name=%q]", tag, name)
		default:
			return tag + "[name=" + name + "]"
		}
	})
}

// nearestOf lists the few names that are most like the wanted one.
func nearestOf(wanted string, names []string) string {
	const shown, maxWidth = 4, 80
	distances := map[string]int{}
	for _, name := range names {
		// Added letters are free, so that csrf is near csrfmiddlewaretoken.
		name = text.Shorten(name, maxWidth)
		distances[name] = levenshtein.ComputeDistance(wanted, name) - max(0, len(name)-len(wanted))
	}
	nearest := slices.SortedFunc(maps.Keys(distances), func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	if len(nearest) == 0 {
		return ""
	}
	return "; nearest: " + strings.Join(nearest[:min(len(nearest), shown)], ", ")
}
