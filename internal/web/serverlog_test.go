package web

import (
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

const goStack = `goroutine 9 [running]:\nmain.guard.func1()\n\t/app/guard.go:5 +0x155\npanic({0xc92640?, 0x14?})\n\t/usr/local/go/src/runtime/panic.go:860 +0x13a\n` +
	`main.total(...)\n\t/app/cart.go:4\nnet/http.(*conn).serve(0x14)\n\t/usr/local/go/src/net/http/server.go:2067 +0x690\n`

var frameworkLogs = []struct{ name, log, want string }{
	{"Nuxt", `[request error] [GET] /cart

  ✖ TypeError (500): items is not iterable
  
    <nuxt-root> › <app> › <cart>
  
      3 │ const n = ref(0)
    › 4 │ const all = [...items]
        │                 ^
  
    at setup app/pages/cart.vue:4:24
    … 9 dependency frames
`, "app/pages/cart.vue:4 TypeError: items is not iterable"},
	{"Astro", `07:20:21 [200] / 18ms
07:20:21 [ERROR] [CompilerError] Unexpected token (The stacktrace appears to be already rewritten by something else.)
  Stack trace:
    at /app/src/pages/cart.astro:4:23
    [...] See full stack trace in the browser, or rerun with --verbose.
`, "src/pages/cart.astro:4 CompilerError: Unexpected token"},
	{"Astro without a class", `07:20:24 [ERROR] Could not import ./tax.js.
  Hint:
    Is it a typo?
  Error reference:
    https://example.com/errors/
  Stack trace:
    at /app/src/pages/cart.astro:2:15
`, "src/pages/cart.astro:2 Error: Could not import ./tax.js. | Is it a typo?"},
	{"NestJS", "[Nest] 24479  - 12/26/2026, 7:37:42 AM   ERROR [ExceptionsHandler] TypeError: no price\n    at total (file:///app/cart.js:2:19)\n", "cart.js:2 TypeError: no price"},
	{"a logger's own prefix", "2026-12-26T07:37:42.1Z [shop] error: RangeError: no price\n    at total (/app/cart.js:2:19)\n", "cart.js:2 RangeError: no price"},
	{"a time in a message", "Error: closed at 17:00:00 by TimeoutError: late\n    at total (/app/cart.js:2:19)\n", "cart.js:2 Error: closed at 17:00:00 by TimeoutError: late"},
	{"Gin in debug mode", "\x1b[31m2026/12/26 07:27:13 [Recovery] 2026/12/26 - 07:27:13 panic recovered:\nGET /cart HTTP/1.1\r\nHost: localhost\r\n\r\n\nno index\n" +
		"/usr/local/go/src/runtime/panic.go:236 (0x44ef76)\n\tpanicBounds64: panic(e)\n/app/cart.go:4 (0xb4ffe9)\n\ttotal: return items[1]\n\x1b[0m\n", "cart.go:4 panic: no index"},
	{"Gin in release mode", "2026/12/26 07:27:13 [Recovery] 2026/12/26 - 07:27:13 panic recovered:\nno index\n/app/cart.go:4 (0xb4ffe9)\n\ttotal: return items[1]\n", "cart.go:4 panic: no index"},
	{"chi", "\n panic: no index\n \n -> main.total\n ->   /app/cart.go:4\n\n    main.main.func3\n      /app/main.go:7\n" +
		"    created by net/http.(*Server).Serve in goroutine 1\n      /usr/local/go/src/net/http/server.go:3464\n", "cart.go:4 panic: no index | from main.go:7"},
	{"Echo", `{"level":"-","message":"[PANIC RECOVER] no index ` + goStack + `\ngoroutine 1 [IO wait]:\nmain.main()\n\t/app/main.go:20 +0x1\n"}`, "cart.go:4 panic: no index"},
	{"Loguru", `Traceback (most recent call last):

> File "/app/views.py", line 9, in show
    return total({})
           └ <function total at 0x7f94211e3380>

  File "/app/cart.py", line 2, in total
    return items["price"]
           └ {}

KeyError: 'price'
`, "cart.py:2 KeyError: 'price' | from views.py:9"},
	{"pino", `{"level":50,"err":{"type":"TypeError","stack":"TypeError: no price\n    at total (file:///app/cart.js:2:19)"},"msg":"no price"}` + "\n" +
		`{"level":30,"msg":"request completed"}`, "cart.js:2 TypeError: no price"},
	{"structlog", `{"event":"request failed","level":"error","exception":"Traceback (most recent call last):\n  File \"/app/cart.py\", line 2, in total\nKeyError: 'price'"}`, "cart.py:2 KeyError: 'price'"},
	{"zap", `{"level":"error","msg":"loading","error":"no rows","stacktrace":"main.show\n\t/app/cart.go:8\nnet/http.HandlerFunc.ServeHTTP\n\t/usr/local/go/src/net/http/server.go:2286"}`, "cart.go:8 Error: loading: no rows"},
	{"slog with a stack", `{"level":"ERROR","msg":"recovered","error":"no index","stack":"` + goStack + `"}`, "cart.go:4 Error: recovered: no index"},
	{"slog", `{"level":"ERROR","msg":"loading","err":"no rows"}` + "\n" + `{"level":"INFO","msg":"done","error":null}`, " Error: loading: no rows"},
	{"a JSON log without errors", `{"level":"info","msg":"done","error":null}`, " "},
}

func TestCausesInTheLogsOfFrameworks(t *testing.T) {
	for _, c := range frameworkLogs {
		f, _ := Cause(c.log, checks.Target{Root: "/app"})
		if got := strings.Join(append([]string{f.Place() + " " + f.Message}, f.Detail...), " | "); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func FuzzCauseInALog(f *testing.F) {
	for _, c := range frameworkLogs {
		f.Add(c.log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		if cause, found := Cause(log, checks.Target{Root: "/app"}); found && strings.Contains(cause.Message, "\n") {
			t.Errorf("the message has several lines: %q", cause.Message)
		}
	})
}
