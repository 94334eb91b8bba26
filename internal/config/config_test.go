package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/testenv"
)

const withServer = "[[servers]]\nrun = 'serve'\n"

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("/app/checks.toml", text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func names(all []*Check) []string {
	var found []string
	for _, check := range all {
		found = append(found, check.Name)
	}
	return found
}

func TestTheExampleLoads(t *testing.T) {
	t.Setenv("API_TOKEN", "token-of-the-api")
	t.Setenv("DEMO_PASSWORD", "password-of-demo")
	c, err := Load("../..", "checks.toml.example")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"/", "/apps", "create item", "/api/items/${ID}", "/orders", "/account", "unit", "e2e", "migrate", "rubocop", "assets",
		"/ @390x844", "/apps @390x844", "/ @1280x800", "/apps @1280x800", "sign-in"}
	if diff := cmp.Diff(want, names(c.Checks)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"token-of-the-api", "password-of-demo"}, c.Secrets); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultNames(t *testing.T) {
	c := parse(t, withServer+`
[[routes]]
paths = ["/", "/", "/a"]
[[routes]]
path = "/a"
method = "post"
[[routes]]
name = "shop"
paths = ["/cart", "/pay"]
[[tests]]
run = """
go  test
  ./..."""
[[tests]]
run = "go test ./..."
`)
	if diff := cmp.Diff([]string{"/", "/#2", "/a", "POST /a", "/cart", "/pay", "go test ./...", "go test ./...#2"}, names(c.Checks)); diff != "" {
		t.Error(diff)
	}
	if got, err := c.Named(checks.Routes, []string{"shop", "/a"}); err != nil || !slices.Equal(names(got), []string{"/a", "/cart", "/pay"}) {
		t.Errorf("selected %q, %v", names(got), err)
	}
}

func TestANeededCheckComesFirstAndIsNotCached(t *testing.T) {
	c := parse(t, `
tests = [{ name = "unit", run = "a", needs = ["build", "codegen"] }]
lint = [{ name = "build", run = "b" }, { name = "codegen", run = "c", cache = true }]`)
	ordered := WithNeeds(c.OfKind(checks.Tests))
	if !slices.Equal(names(ordered), []string{"build", "codegen", "unit"}) || ordered[0].Cache || !ordered[1].Cache || !ordered[2].Cache {
		t.Errorf("order %q, caching %v %v %v", names(ordered), ordered[0].Cache, ordered[1].Cache, ordered[2].Cache)
	}
}

func TestVariablesExpandEverywhereButInRun(t *testing.T) {
	t.Setenv("WHO", "world")
	c := parse(t, withServer+`
[[routes]]
path = "/${WHO}"
method = "POST"
body = "${WHO} $${WHO}"
[[routes]]
path = "/${NOT_SET_ANYWHERE}"
[[tests]]
run = "echo ${WHO}"`)
	if got := c.Checks[0].Source.Path + " " + c.Checks[0].Settings.(*route.Settings).Body; got != "/world world ${WHO}" {
		t.Errorf("got %q", got)
	}
	if err := c.Checks[1].Unable; err == nil || !strings.Contains(err.Error(), "NOT_SET_ANYWHERE") {
		t.Errorf("an unset variable gave %v", err)
	}
	if got := c.Checks[2].Command().Run; got != "echo ${WHO}" {
		t.Errorf("run became %q", got)
	}
}

func TestAVariableStaysOneValueOfABody(t *testing.T) {
	t.Setenv("WORD", `a"b\&c+`)
	t.Setenv("FIELDS", "b=1&c=2")
	t.Setenv("PAIRS", `"b": 1, "c": "2"`)
	for keys, want := range map[string]string{
		`body = '{"a": "${WORD}", ${PAIRS}}'`:                                   `{"a": "a\"b\\\u0026c+", "b": 1, "c": "2"}`,
		`body = '{"q": "a&b=", ${PAIRS}}'`:                                      `{"q": "a&b=", "b": 1, "c": "2"}`,
		`body = 'a=${WORD}&${FIELDS}&d=x${WORD}'`:                               "a=a%22b%5C%26c%2B&b=1&c=2&d=xa%22b%5C%26c%2B",
		`body = '${FIELDS}'`:                                                    "b=1&c=2",
		`body = '<a b="${WORD}"/>'`:                                             `<a b="a&#34;b\&amp;c+"/>`,
		"body = 'a=${WORD}'\nheaders = { content-type = 'text/plain' }":         `a=a"b\&c+`,
		"body = '{\"a\": \"${PAIRS}\"}'\nheaders = { X-Own = '${VERIFY_URL}' }": `{"a": "\"b\": 1, \"c\": \"2\""}`,
	} {
		c := parse(t, withServer+"[[routes]]\npath = '/'\nmethod = 'POST'\n"+keys)
		if got := c.Checks[0].Settings.(*route.Settings).Body; got != want {
			t.Errorf("%s: got %s, want %s", keys, got, want)
		}
	}
	c := parse(t, withServer+`[[dom]]
path = "/"
stubs = [{ url = "/a", body = '["${PAIRS}"]' }, { url = "/b", body = "a=${WORD}" }]`)
	if stubs := c.Checks[0].Settings.(*dom.Settings).Stubs; stubs[0].Body != `["\"b\": 1, \"c\": \"2\""]` || stubs[1].Body != `a=a"b\&c+` {
		t.Errorf("the stubs are %+v", stubs)
	}
}

func TestAFileSavedOnWindowsIsLikeACleanOne(t *testing.T) {
	const clean = "[[tests]]\nname = 'é'\nrun = '''\ncd web\nmake \\\n  test\n'''\n"
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := parse(t, clean).Checks[0]
	for _, text := range []string{windows, string(wide)} {
		c, err := Load(testenv.NewProject(t, map[string]string{FileName: text}).Root, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Checks[0]; got.Name != want.Name || got.Command().Run != want.Command().Run {
			t.Errorf("got %q and %q", got.Name, got.Command().Run)
		}
	}
}

func TestFindLooksUpwardAsFarAsTheRepository(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{FileName: "", "a/b/file": "", "repo/.git/HEAD": "", "repo/c/file": ""})
	if got, err := Find(p.Path("a/b"), ""); got != p.Path(FileName) || err != nil {
		t.Errorf("found %q, %v", got, err)
	}
	if got, err := Find(p.Path("repo/c"), ""); !errors.Is(err, ErrNotFound) {
		t.Errorf("beyond the repository: %q, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	example, err := os.ReadFile(filepath.Join("..", "..", "checks.toml.example"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(example))
	for _, mistake := range mistakes {
		f.Add(mistake.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("/app/checks.toml", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "checks.toml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, kind := range checks.Kinds() {
			if all := names(c.OfKind(kind)); len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
				t.Errorf("names repeat: %q", all)
			}
		}
	})
}

func TestADefaultNameHoldsNoSecret(t *testing.T) {
	const secret = "7be3a90c51f84d26e0c9b7a3"
	cfg, err := Parse("/app/checks.toml", `
tests = [{ run = "psql postgres://app:`+secret+`@localhost/shop" }]
routes = [{ path = "http://localhost/feed?api_key=`+secret+`" }]`)
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range cfg.Checks {
		if strings.Contains(check.Name, secret) || !strings.Contains(check.Name, "localhost") {
			t.Errorf("the name is %q", check.Name)
		}
	}
}
