package parse

import (
	"strings"
	"testing"
)

func TestCauseInServerLog(t *testing.T) {
	for want, log := range map[string]string{
		"src/app/pay.js:2 Declined: src/app/card is old": "GET / 200\nDeclined: /app/src/app/card is old\n    at pay (/app/src/app/pay.js:2:9)\n",
		" FATAL:  could not create lock file":            "2027-01-02 04:51:16.123 UTC [812] FATAL:  could not create lock file\n",
		"a.js:1 Error: no file":                          "Error: no file\n    at read (/app/a.js:1:9) {\n  errno: -2,\n  path: 'x.json'\n}\n",
		"app/cart.rb:3 ZeroDivisionError: divided by 0":  "Completed 500\n\nZeroDivisionError (divided by 0):\n\napp/cart.rb:3:in `mean'\n",
		"a.php:4 Parse error: unexpected token":          "[Fri Dec 25 20:58:01 2026] PHP Parse error:  unexpected token in /app/a.php on line 4\n",
		"cart.go:8 recovered: no index": "2026/12/25 20:58:01 recovered: no index\ngoroutine 7 [running]:\nruntime/debug.Stack()\n\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e\n" +
			"main.guard.func1()\n\t/app/guard.go:5 +0xf9\npanic({0x1?, 0x2?})\n\t/usr/local/go/src/runtime/panic.go:860 +0x13a\nmain.total()\n\t/app/cart.go:8 +0x9\n",
	} {
		f, _ := Cause(log, Options{Root: "/app"})
		if got := strings.Join(append([]string{f.Place(), f.Message}, f.Detail...), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
