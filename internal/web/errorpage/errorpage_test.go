package errorpage

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json"
	textType = "text/plain"

	pythonTrace = "Traceback (most recent call last):\n  File \"/app/main.py\", line 3, in view\n  File \"/app/cart.py\", line 8, in total\n" +
		"  File \"/usr/lib/python3.11/json/decoder.py\", line 9, in decode\nKeyError: 'pear'\n"
	nodeTrace = "TypeError: no price\n    at total (/app/lib/cart.js:4:9)\n    at next (/app/node_modules/router/index.js:2:1)"
	goStack   = "goroutine 7 [running]:\nruntime/debug.Stack()\n\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e\n" +
		"main.guard.func1()\n\t/app/guard.go:5 +0xf9\npanic({0x1?, 0x2?})\n\t/usr/local/go/src/runtime/panic.go:860 +0x13a\nmain.total()\n\t/app/cart.go:8 +0x9\n"
	phpWarning = "<br />\n<b>Warning</b>:  Undefined variable $sum in <b>/app/cart.php</b> on line <b>4</b><br />\n"
)

var app = checks.Target{Root: "/app"}

// sample is a body and its expected finding, as "PLACE MESSAGE | DETAIL…".
type sample struct{ contentType, body, want string }

// errorPages are errors under any status. Each is the real page reduced to the elements that matter.
var errorPages = map[string]sample{
	"Rails": {htmlType, `<title>Action Controller: Exception caught</title><header><h1>KeyError in Carts#show</h1></header>
<div id="container"><h2>no &lt;pear&gt;</h2><div id="Application-Trace-0">app/models/cart.rb:7:in total<br>app/carts.rb:2:in show</div></div>`,
		"app/models/cart.rb:7 KeyError: no <pear> | from app/carts.rb:2"},
	"Rails, in a template": {htmlType, `<title>Action Controller: Exception caught</title><header><h1>NameError in Carts#show</h1></header>
<div id="container"><p>Showing <i>/app/views/cart.html.erb</i> where line <b>#3</b> raised:</p><pre>no name</pre></div>`,
		"views/cart.html.erb:3 NameError: no name"},
	"Rails, without a frame": {htmlType, `<title>Action Controller: Exception caught</title><header><h1>PendingError</h1></header>
<div id="container"><h2>To mend it, run:` + "\n\n  bin/rails db:migrate</h2></div>", "PendingError: To mend it, run: bin/rails db:migrate"},
	"Django": {htmlType, django("KeyError", "'pear'", pythonTrace), "cart.py:8 KeyError: 'pear' | from main.py:3"},
	"Django, cut short": {htmlType, `<title>KeyError at /</title><div id="summary"><pre class="exception_value">'pear'</pre>` +
		`<table class="meta"><tr><th>Exception Location:<td>/app/cart.py, line 8, in total</table></div>`, "cart.py:8 KeyError: 'pear'"},
	"Django, in a template": {htmlType, django("TemplateSyntaxError", "bad filter", "In template /app/cart.html, error at line 5\n"+
		"  File \"/app/main.py\", line 3, in view\n  File \"/usr/lib/django/template/base.py\", line 1, in parse\n"),
		"cart.html:5 TemplateSyntaxError: bad filter | from main.py:3"},
	"Werkzeug": {htmlType, werkzeug("KeyError: 'pear'", ""), "cart.py:8 KeyError: 'pear'"},
	"Werkzeug, a syntax error": {htmlType, werkzeug("  File \"/app/tax.py\", line 2\n    def f(:\n          ^\nSyntaxError: invalid syntax\n", "  File \"/app/tax.py\", line 2"),
		"tax.py:2 SyntaxError: invalid syntax | from cart.py:8"},
	"Rack": {htmlType, `<title>KeyError at /cart</title><div id="summary"><h2>no pear</h2></div>
<div id="traceback"><li class="frame"><code>/app/shop.rb</code><ol class="context-line" start="6"></ol></li></div>`, "shop.rb:6 KeyError: no pear"},
	"Starlette": {htmlType, `<title>Starlette Debugger</title><h2>KeyError: 'pear'</h2>
<div class="traceback-container"><p class="frame-title">File /app/main.py, line <i>8</i></p></div>`, "main.py:8 KeyError: 'pear'"},
	"Symfony": {htmlType, `<title>locked (500 Internal Server Error)</title><div class="exception-summary"><h2 class="exception-hierarchy"><abbr>LogicException</abbr></h2>
<h1 class="exception-message">locked</h1></div><span class="trace-file-path">in /app/src/Cart.php (line 2)</span>`, "src/Cart.php:2 LogicException: locked"},
	"Express": {htmlType, express(nodeTrace), "lib/cart.js:4 TypeError: no price"},
	"Express, in a template": {htmlType, express("ReferenceError: /app/views/a.ejs:2\n    1| a\n >> 2| b\n\nuser is not defined\n    at eval (x)"),
		"views/a.ejs:2 ReferenceError: user is not defined | >> 2| b"},
	"Vite": {"", `<!DOCTYPE html><head><title>Error</title><script>const error = {"message":"Unexpected token","id":"/app/src/a.jsx?t=1","loc":{"line":12}};
show(new ErrorOverlay(error))</script></head>`, "src/a.jsx:12 Unexpected token"},
	"Spring": {htmlType, `<h1>Whitelabel Error Page</h1><p>No mapping.</p><div id="created">today</div><div>status=500</div><div>no stock</div>`, "no stock"},

	"Next.js, a compile error": {htmlType, `<script id="__NEXT_DATA__">{"page":"/_error","err":{"stack":"","message":"./app/page.tsx:4:9\nExpected a tag\n> 4 | oops"}}</script>`,
		"app/page.tsx:4 Expected a tag | > 4 | oops"},
	"Next.js, streamed":       {htmlType, `<script>$RX("B:0","12","no stock","RangeError: no stock\n    at Page (/app/app/page.tsx:3:1)")</script>`, "app/page.tsx:3 RangeError: no stock"},
	"Next.js, in production":  {htmlType, `<!--$!--><template data-dgst="12"></template>`, "rendering failed on the server (digest 12)"},
	"Next.js, not found":      {htmlType, `<script>$RX("B:0","NEXT_HTTP_ERROR_FALLBACK;404")</script>`, "the page renders 404 Not Found"},
	"Next.js, a redirect":     {htmlType, `<script>$RX("B:0","NEXT_REDIRECT;replace;/in?a;b;308;")</script>`, "the page redirects to /in?a;b"},
	"Next.js, in the payload": {htmlType, `<html id="__next_error__"><script>self.__next_f.push([1,"4:E{\"digest\":\"7\",\"name\":\"Error\",\"message\":\"down\"}\n"])</script>`, "Error: down"},

	"PHP, a warning":        {htmlType, "<p>Total: " + phpWarning + "</p>", "cart.php:4 Warning: Undefined variable $sum"},
	"PHP, before JSON":      {jsonType, phpWarning + "{}", "cart.php:4 Warning: Undefined variable $sum"},
	"PHP, in a listing":     {htmlType, "<pre>" + phpWarning + "</pre>", "cart.php:4 Warning: Undefined variable $sum"},
	"PHP, plain":            {htmlType, "<p>\nNotice: low in /app/cart.php on line 4\n</p>", "cart.php:4 Notice: low"},
	"PHP, under other root": {htmlType, "<p>\nFatal error: no memory in /srv/cart.php on line 4\n", "/srv/cart.php:4 Fatal error: no memory"},
	"PHP, fatal after a warning": {htmlType, phpWarning + phpFatal("TypeError: no int in f(), called in /app/a.php on line 2 and defined in /app/tax.php:5\nStack trace:\n#0 {main}"),
		"tax.php:5 Fatal error: Uncaught TypeError: no int in f() | from a.php:2 | cart.php:4: Warning: Undefined variable $sum"},
	"PHP, in eval":                     {htmlType, strings.Replace(phpWarning, "cart.php", "run.php(9) : eval()'d code", 1), "run.php:9 Warning: Undefined variable $sum"},
	"PHP, an exception that is echoed": {htmlType, "<h1>Cart</h1>Error: zero in /app/tax.php:4\nStack trace:\n#0 {main}", "tax.php:4 Error: zero"},
	"PHP, chained": {htmlType, phpFatal("Error: zero in /app/tax.php:4\nStack trace:\n#0 {main}\n\nNext LogicException: no split in /app/tax.php:5\nStack trace:\n#0 {main}"),
		"tax.php:5 Fatal error: Uncaught LogicException: no split | caused by Error: zero"},

	"a bare traceback":       {htmlType, "<pre>" + pythonTrace + "</pre>", "cart.py:8 KeyError: 'pear' | from main.py:3"},
	"a bare stack":           {htmlType, nodeTrace, "lib/cart.js:4 TypeError: no price"},
	"a stack after markup":   {htmlType, "<h1>Cart</h1>" + nodeTrace, "lib/cart.js:4 TypeError: no price"},
	"the root's name again":  {textType, "Error: no stock\n    at Page (/app/src/app/page.js:3:1)", "src/app/page.js:3 Error: no stock"},
	"half a template":        {htmlType, "<h1>Cart</h1><p>Total: Internal Server Error\n", "the page breaks off with Internal Server Error"},
	"a recovered panic":      {textType, "panic: no index\n\n" + goStack, "cart.go:8 panic: no index"},
	"Go's template":          {htmlType, `<h1>Cart</h1><p>template: cart.html:2:5: executing "x" at <.Sum>: no field`, `cart.html:2 template: executing "x" at <.Sum>: no field`},
	"a stock page":           {htmlType, "<title>Server Error (500)</title><h1>Server Error (500)</h1>", "Server Error (500)"},
	"a stock page of Rails":  {htmlType, "<title>We're sorry, but something went wrong (500)</title><p>Sorry.</p>", "We're sorry, but something went wrong (500)"},
	"a stock page that says": {htmlType, "<title>403 Forbidden</title><h1>Forbidden</h1><p>staff only</p>", "403 Forbidden: staff only"},
}

func django(name, message, report string) string {
	return "<title>" + name + ` at /cart/</title><div id="summary"><pre class="exception_value">` + message +
		`</pre><table class="meta"></table></div><textarea id="traceback_area">` + report + "</textarea>"
}

func werkzeug(message, comment string) string {
	return `<html><title>x // Werkzeug Debugger</title><div class="debugger"><p class="errormsg">` + message +
		`</p><div class="traceback"><h4>File "/app/cart.py", line <em>8</em></h4><h4>File "/app/.venv/flask/app.py", line 2</h4></div></div></html><!--` + "\n" + comment + "\n-->"
}

func express(stack string) string {
	return "<title>Error</title><pre>" + strings.NewReplacer("\n", "<br>", "  ", " &nbsp;", ">", "&gt;").Replace(stack) + "</pre>"
}

func phpFatal(exception string) string {
	return "<br />\n<b>Fatal error</b>:  Uncaught " + exception + "\n  thrown in <b>/app/tax.php</b> on line <b>5</b><br />\n"
}

// errorBodies are read only when the status is an error.
var errorBodies = map[string]sample{
	"a nested message":              {jsonType, "\ufeff" + `{"error":{"code":7,"message":"name is required"}}`, "name is required"},
	"problem details":               {"application/problem+json", `{"title":"Conflict","detail":"already paid"}`, "already paid"},
	"a list of errors":              {jsonType, `{"detail":[{"loc":["query","q"],"msg":"required"}]}`, "query.q: required"},
	"errors by field":               {jsonType, `{"name":["is blank"],"price":["is low","is odd"]}`, "name: is blank; price: is low, is odd"},
	"a stack in JSON":               {jsonType, `{"message":"no price","stack":"TypeError: no price\n    at total (/app/lib/cart.js:4:9)"}`, "lib/cart.js:4 TypeError: no price"},
	"Python's in JSON":              {jsonType, `{"error":"'pear'","traceback":` + quote(pythonTrace) + `}`, "cart.py:8 KeyError: 'pear' | from main.py:3"},
	"Go's in JSON":                  {jsonType, `{"error":"no index","stack":` + quote(goStack) + `}`, "cart.go:8 no index"},
	"Rails's JSON":                  {jsonType, `{"error":"Internal Server Error","exception":"#<KeyError: pear>","traces":{"Application Trace":[{"trace":"app/cart.rb:7:in x"}]}}`, "app/cart.rb:7 KeyError: pear"},
	"plain words":                   {textType, "sql: no rows\n", "sql: no rows"},
	"a panic, unnamed":              {textType, "no index\n" + goStack, "cart.go:8 no index"},
	"Django's text":                 {textType, "KeyError at /cart/\n'pear'\n\nRequest Method: GET\n" + pythonTrace, "cart.py:8 KeyError: 'pear' | from main.py:3"},
	"Rails's text":                  {textType, "KeyError in Carts#show\n\nno pear\nRails.root: /app\nApplication Trace\napp/cart.rb:7:in x\nFramework Trace\n", "app/cart.rb:7 KeyError: no pear"},
	"a gem's frames":                {textType, "no table\nrack (2.2.1) lib/rack/head.rb:12:in call\n", "no table | rack (2.2.1) lib/rack/head.rb:12:in call"},
	"Rails's text, without a frame": {textType, "PendingError\n\nmigrate\nRails.root: /app\n\nFramework Trace\n", "PendingError: migrate"},
	"a template in a string":        {htmlType, django("TemplateSyntaxError", "bad", "In template &lt;unknown source&gt;, error at line 1\n  File \"/app/main.py\", line 3\n"), "main.py:3 TemplateSyntaxError: bad"},
	"the app's page":                {htmlType, `<title>Shop</title><nav>Home</nav><main><h1>Order</h1><p role="alert">Card expired</p></main>`, "Card expired"},
	"another debugger":              {htmlType, `<h1>CartError</h1><p>locked</p><ul><li>/app/lib/cart.ex:9</li></ul>`, "lib/cart.ex:9 CartError: locked"},
	"Next.js, wordless":             {htmlType, `<html id="__next_error__"><title>Shop</title>`, "rendering failed on the server"},
	"an image":                      {"image/png", "\x89PNG", ""},
}

func quote(text string) string {
	return `"` + strings.NewReplacer("\n", `\n`, "\t", `\t`, `"`, `\"`).Replace(text) + `"`
}

var lookAlikes = map[string]sample{
	"a post with a traceback":  {htmlType, "<h1>Reading tracebacks</h1><pre>" + pythonTrace + "</pre><p>From the bottom.</p>", ""},
	"an unclosed listing":      {htmlType, "<h1>Stacks</h1><pre>" + nodeTrace, ""},
	"a stack in a comment":     {htmlType, "<h1>Shop</h1><!-- " + nodeTrace + " -->", ""},
	"a log":                    {textType, "Nightly import\n" + pythonTrace + "Retried.\n", ""},
	"a dump of goroutines":     {textType, goStack, ""},
	"data about errors":        {jsonType, `{"error":null,"jobs":[{"traceback":` + quote(pythonTrace) + `}]}`, ""},
	"a question's title":       {htmlType, `<title>KeyError at /cart/</title><div id="summary"><h1>KeyError at /cart/</h1></div>`, ""},
	"a title of Rails's":       {htmlType, `<title>Action Controller: Exception caught</title><article>What it means</article>`, ""},
	"a class named Error":      {htmlType, `<title>Error</title><h1>Error</h1><pre>class Error</pre><a href="/">Back</a>`, ""},
	"an article on a status":   {htmlType, `<title>404 Not Found</title><nav>Statuses</nav><p>The server has no such page.</p>`, ""},
	"PHP in a quotation":       {htmlType, "<blockquote>" + strings.ReplaceAll(phpWarning, "/app", "/var/www") + "</blockquote>", ""},
	"PHP in a block":           {htmlType, "<div>\nWarning: no $x in /var/www/a.php on line 3\n</div>", ""},
	"PHP in prose":             {htmlType, "<p><b>Warning</b>: trains are late on line 4.</p>", ""},
	"a client-only component":  {htmlType, `<!--$!--><template data-dgst="BAILOUT_TO_CLIENT_SIDE_RENDERING" data-msg="Switched to client rendering"></template>`, ""},
	"an error that is handled": {htmlType, `<p>$RX("B:0","12")</p><script>self.__next_f.push([1,"4:E{\"digest\":\"7\"}\n"])</script>`, ""},
	"a shell":                  {htmlType, `<div id="root"></div><script src="/main.js"></script>`, ""},
}

func format(found Finding) string {
	return strings.Join(append([]string{strings.TrimSpace(found.Place() + " " + found.Message)}, found.Detail...), " | ")
}

func TestDetectReadsErrorPages(t *testing.T) {
	for name, s := range errorPages {
		if found, is := Detect([]byte(s.body), s.contentType, app); !is || format(found) != s.want {
			t.Errorf("%s: found: %t\ngot  %s\nwant %s", name, is, format(found), s.want)
		}
	}
}

func TestExplainReadsErrorBodies(t *testing.T) {
	for name, s := range errorBodies {
		if got := format(Explain([]byte(s.body), s.contentType, app)); got != s.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, s.want)
		}
	}
}

func TestDetectIgnoresLookAlikes(t *testing.T) {
	for name, s := range lookAlikes {
		if found, is := Detect([]byte(s.body), s.contentType, app); is {
			t.Errorf("%s: got %s", name, format(found))
		}
	}
}

func TestPlacesAreFoundInTheProject(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		"web/lib/cart.js": "", "shop/tax.py": "",
		".next/chunk.js.map": `{"version":3,"sources":["turbopack:///[project]/app/page.tsx"],"names":[],"mappings":"AAEA"}`,
	})
	target := checks.Target{Root: p.Root, Dir: p.Path("web")}
	for place, s := range map[string]sample{
		"web/lib/cart.js:4": {jsonType, `{"message":"in a container","stack":"at f (/usr/src/app/lib/cart.js:4:9)"}`, ""},
		"shop/tax.py:2":     {htmlType, django("SyntaxError", "invalid syntax (tax.py, line 2)", ""), ""},
		"app/page.tsx:3":    {htmlType, `<script>$RX("B:0","1","x","Error: x\n    at Page (` + strings.ReplaceAll(p.Path(".next/chunk.js"), `\`, `\\`) + `:1:1)")</script>`, ""},
	} {
		if found := Explain([]byte(s.body), s.contentType, target); found.Place() != place {
			t.Errorf("got %s, want %s", format(found), place)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, samples := range []map[string]sample{errorPages, errorBodies, lookAlikes} {
		for _, s := range samples {
			f.Add([]byte(s.body), s.contentType)
		}
	}
	f.Add([]byte("<title>Error</title>"+strings.Repeat("<div>", 600)), htmlType)
	f.Add([]byte(strings.Repeat(`{"error":`, 600)), jsonType)
	target := checks.Target{Root: f.TempDir()}
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		found := Explain(body, contentType, target)
		if detected, is := Detect(body, contentType, target); is && format(detected) != format(found) {
			t.Errorf("%q under a 200 is %q under a 500", format(detected), format(found))
		}
		if len(found.Detail) > maxDetail {
			t.Errorf("got %d lines of detail", len(found.Detail))
		}
		for _, line := range append(found.Detail, found.Message) {
			if strings.Contains(line, "\n") || utf8.RuneCountInString(line) > maxMessage+1 {
				t.Errorf("%q is not one short line", line)
			}
		}
	})
}

func BenchmarkHealthyPage(b *testing.B) {
	body := []byte("<!doctype html><title>Shop</title>" + strings.Repeat(`<li class="card-text"><a href="/apps">Learn more on our plans</a></li>`, 300))
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		Detect(body, htmlType, app)
	}
}
