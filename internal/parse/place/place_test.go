package place

import (
	"testing"
	"testing/fstest"
)

func TestFindReadsEachNotation(t *testing.T) {
	for line, want := range map[string]string{
		"failed at src/cart.js:12:3":       "src/cart.js:12",
		`File "app/cart.py", line 4, in f`: "app/cart.py:4",
		"src/list.c(7): warning":           "src/list.c:7",
		"Cart.java:[8,2] no symbol":        "Cart.java:8",
		"called list.push(7)":              "",
		"cannot reach example.com:443":     "",
	} {
		if at, _ := Find(line); at.String() != want {
			t.Errorf("%q: got %q, want %q", line, at, want)
		}
	}
}

func TestFrame(t *testing.T) {
	for line, want := range map[string]string{
		"at pay (/app/src/pay.js:2:9)":             "/app/src/pay.js:2",
		"app/cart.rb:3:in `mean'":                  "app/cart.rb:3",
		"at com.shop.Cart.total(Cart.java:8)":      "com/shop/Cart.java:8",
		"/app/cart.go:8 +0x9":                      "/app/cart.go:8",
		"at org.junit.Assert.fail(Assert.java:89)": "",
	} {
		if at, ok := Frame(line); !ok || at.String() != want {
			t.Errorf("%q: got %q, %v, want %q", line, at, ok, want)
		}
	}
	if IsFrame("cart.go:8: got 1, want 2") {
		t.Error("a message counts as a frame")
	}
}

func TestOwnKeepsOnlyProjectFiles(t *testing.T) {
	p := NewProject("/app", "/app", fstest.MapFS{"api/cart_test.go": {}, "web/cart_test.go": {}})
	for frame, want := range map[Place]string{
		{Path: "/app/src/a.js"}:                   "src/a.js",
		{Path: "file:///app/src/a%20b.js"}:        "src/a b.js",
		{Path: "cart_test.go", Scope: "shop/web"}: "web/cart_test.go",
		{Path: "/app/node_modules/x/index.js"}:    "",
		{Path: "node:internal/timers"}:            "",
		{Path: "/elsewhere/a.js"}:                 "",
	} {
		got := ""
		if own := p.Own(frame); len(own) > 0 {
			got = own[0].Path
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", frame, got, want)
		}
	}
}

func TestPathsFollowTheDirectoryOfMake(t *testing.T) {
	p := NewProject("/app", "", nil)
	clone := p.Clone()
	p.FollowDirectory("make[1]: Entering directory '/app/lib'")
	inside, inClone := p.Locate(At("a.c", "1")), clone.Locate(At("a.c", "1"))
	p.FollowDirectory("make[1]: Leaving directory '/app/lib'")
	if after := p.Locate(At("a.c", "1")); inside.Path != "lib/a.c" || inClone.Path != "a.c" || after.Path != "a.c" {
		t.Errorf("inside %s, in the clone %s, afterwards %s", inside, inClone, after)
	}
}
