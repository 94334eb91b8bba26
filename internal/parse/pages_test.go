package parse_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/web/errorpage"
)

// TestMain hands the reader of pages to the tests within package parse, which cannot import it.
func TestMain(m *testing.M) {
	parse.QuotedReader = errorpage.QuotedReader
	os.Exit(m.Run())
}

const (
	errorPage = "<!DOCTYPE html>\n<html lang=\"en\">\n<title>Oops</title>\n<h1>It's \"broken\"</h1>\n" +
		"<pre>TypeError: no cost\n    at price (/app/lib/price.js:2:13)</pre>\n</html>\n"
	loginPage = "<!DOCTYPE html>\n<html lang=\"en\">\n<h1>Log in</h1>\n<p role=\"alert\">Wrong password</p>\n</html>\n"
	errorJSON = `{"error":{"message":"no cost","stack":"TypeError: no cost\n    at price (/app/lib/price.js:2:13)"}}`
)

// failureOf returns the failure of a test with this message, as "PLACE MESSAGE | DETAIL…".
func failureOf(t interface{ Fatalf(string, ...any) }, message string) string {
	p := parse.New(parse.Options{Root: "/app", ReadPage: errorpage.QuotedReader("/app", "")})
	fmt.Fprintf(p, "  0 passing (4ms)\n  1 failing\n\n  1) shop:\n     Error: %s\n      at Context.<anonymous> (test/shop.js:7:1)\n\n", message)
	failures := p.Finish(parse.Ending{Failure: "exit 1"}).Failures
	if len(failures) != 1 {
		t.Fatalf("got %+v", failures)
	}
	return failures[0].Place() + " " + strings.Join(append([]string{failures[0].Message}, failures[0].Detail...), " | ")
}

func withSign(sign, value string) string {
	return "\n" + sign + strings.ReplaceAll(strings.TrimSpace(value), "\n", "\n"+sign)
}

func singleQuoted(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`).Replace(s) + "'"
}

// quotings are the ways in which runners print a string.
var quotings = []func(string) string{
	strings.TrimSpace,
	strconv.Quote,
	singleQuoted,
	func(s string) string { return "b" + singleQuoted(s) },
	func(s string) string { return strings.ReplaceAll(singleQuoted(s), `>\n<`, ">\\n' +\n  '<") },
	func(s string) string { return strings.ReplaceAll(strconv.Quote(s), ">\\n", ">\n    ") },
	func(s string) string { escaped, _ := json.Marshal(s); return string(escaped) },
}

func TestAnErrorPageIsReadHoweverItIsQuoted(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		padding := strings.Repeat("<li>item</li>\n", rapid.SampledFrom([]int{0, 1, 50, 5000}).Draw(t, "items"))
		body := rapid.SampledFrom([]string{strings.Replace(errorPage, "<pre>", padding+"<pre>", 1), errorJSON}).Draw(t, "body")
		quoted := quotings[rapid.IntRange(0, len(quotings)-1).Draw(t, "quoting")](body)
		assertion := rapid.SampledFrom([]string{"status 500: %s", "expected %s to include 'Total'", "got %s, want 12"}).Draw(t, "assertion")
		want := "lib/price.js:2 TypeError: no cost | from test/shop.js:7: Error: " + fmt.Sprintf(assertion, "<page>")
		if got := failureOf(t, fmt.Sprintf(assertion, quoted)); got != want {
			t.Fatalf("got  %.300s\nwant %s", got, want)
		}
	})
}

func TestWhichQuotedPageIsTheFailure(t *testing.T) {
	const exception, test = "lib/price.js:2 TypeError: no cost | ", "test/shop.js:7 "
	quote := strconv.Quote
	for name, c := range map[string]struct{ message, start, holds string }{
		"in place of a page":       {"got " + quote(errorPage) + ", want " + quote(loginPage), exception, "want <page>"},
		"in place of a fragment":   {"differs\n- Expected\n+ Received\n- <p>12</p>" + withSign("+ ", errorPage), exception, "<p>12</p>"},
		"on the minus side":        {"differs\n+ expected - actual" + withSign("-", errorPage) + "\n+12", exception, "12"},
		"the expected value":       {"got 12, want " + quote(errorPage), test, "got 12, want \"<!DOCTYPE"},
		"the expected side":        {"differs\n+ expected - actual\n-12" + withSign("+", errorPage), test, "<!DOCTYPE"},
		"expected, and different":  {"got " + quote(errorPage) + ", want " + quote(strings.Replace(errorPage, "cost", "tax", 1)), test, "got "},
		"a test of the error page": {"expected " + quote(errorPage) + " to include 'RangeError'", test, "<page: lib/price.js:2: TypeError: no cost>"},
		"a test for any error":     {"expected " + quote(errorPage) + " not to include 'Error'", exception, "not to include"},
		"with its status":          {`got "500 Internal Server Error": ` + quote(errorPage), exception, "500"},
		"a stack as the body":      {`got body "TypeError: no cost\n    at price (/app/lib/price.js:2:13)"`, exception, "got body <page>"},
		"a message as the body":    {`got body "TypeError: no cost"`, test, `got body "TypeError: no cost"`},
		"a form":                   {"expected " + quote(loginPage) + " to include 'Welcome'", test, "expected <page: Wrong password> to include"},
		"nearly the text":          {"expected " + quote(loginPage) + " to include 'Log out'", test, "nearest: Log in"},
		"two pages":                {"differs\n- Expected\n+ Received\n  <html>\n  <body>\n- <p class=a>1</p>\n+ <p class=b>1</p>\n  </html>", test, "+ <p class=b>1</p>"},
		"the test's own stack":     {`got {"stack":"Error: sample\n    at make (/app/test/shop.js:3:1)"}`, test, "Error: sample"},
		"a tag in a sentence":      {"<div> cannot be a child of <html>", test, "a child of <html>"},
	} {
		if got := failureOf(t, c.message); !strings.HasPrefix(got, c.start) || !strings.Contains(got, c.holds) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
