package dom

import (
	"encoding/base64"
	"path/filepath"
	"testing"
)

// The bundle's first line comes from a library, and its second from line 3 of cart.ts.
const (
	bundle    = "function each(f) { f() }\neach(() => { throw new Error('no price') })\n"
	cartTS    = "// Totals.\n\nthrow new Error('no price');\n"
	bundleMap = `{"version": 3, "names": [], "mappings": "AAAA;ACEA;AAAA",
"sources": ["webpack://shop/./node_modules/each/index.js", "webpack://shop/./src/cart.ts"],
"sourcesContent": ["", "// Totals.\n\nthrow new Error('no price');\n"]}`
)

func TestFaultsAreTracedToTheirSource(t *testing.T) {
	const page = `Hi<script src="/app.js"></script>`
	const mapped = ":3: uncaught Error: no price\n| throw new Error('no price');"
	const unmapped = "fail\napp.js:2: uncaught Error: no price\n| each(() => { throw new Error('no price') })"
	const linked = bundle + "//# sourceMappingURL=app.js.map"
	runPageTests(t, []pageTest{
		{name: "a linked map", page: page, files: files{"app.js": linked, "app.js.map": bundleMap, "src/cart.ts": cartTS}, want: "fail\nsrc/cart.ts" + mapped},
		{name: "an app in a folder", page: page, files: files{"app.js": linked, "app.js.map": bundleMap, "web/src/cart.ts": cartTS, "api/src/cart.ts": "other"}, want: "fail\nweb/src/cart.ts" + mapped},
		{
			name: "an inline map", page: page, want: "fail\nsrc/cart.ts" + mapped,
			files: files{"app.js": bundle + "//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString([]byte(bundleMap))},
		},
		{
			name: "a map in sections", page: page, want: "fail\nsrc/cart.ts" + mapped,
			files: files{"app.js": "\n\n" + linked, "app.js.map": `{"version": 3, "sections": [{"offset": {"line": 2, "column": 0}, "map": ` + bundleMap + `}]}`},
		},
		{name: "a missing map", page: page, files: files{"app.js": linked}, want: unmapped},
		{name: "a corrupt map", page: page, files: files{"app.js": linked, "app.js.map": `{"version": 3, "sources": [], "mappings": "AAAA;AIEA;AAAA"}`}, want: unmapped},
		{name: "a map on another site", page: page, files: files{"app.js": bundle + "//# sourceMappingURL=$CDN/app.js.map", "app.js.map": bundleMap}, want: unmapped},
		{name: "a script that does not parse", page: page, files: files{"app.js": "\nlet a = ;"}, want: "fail\napp.js:2: uncaught SyntaxError: Unexpected token ';'\n| let a = ;"},
		{
			name: "a template", path: "/cart", want: "fail\napp/views/carts/show.html.erb:4: uncaught ReferenceError: total is not defined\n| total()",
			files: files{"/cart": "Hi\n\n\n\n<script>\ntotal()\n</script>", "app/views/carts/show.html.erb": "<%= 1 %>\n<script>\n\n  total()\n</script>"},
		},
		{
			name: "a line that two templates have", path: "/cart", want: "fail\n/cart:2: uncaught ReferenceError: total is not defined\n| total()",
			files: files{"/cart": pageWithScript("total()"), "a.erb": "total()", "b.erb": "total()"},
		},
	})
}

func TestPlacesAreRelativeToTheRootAndQuoteTheFile(t *testing.T) {
	target := serve(t, files{
		"index.html": `Hi<script src="/app.js"></script>`, "app.js": bundle + "//# sourceMappingURL=app.js.map", "app.js.map": bundleMap,
		"apps/web/src/cart.ts": "\n\nfail('before a plugin')", "apps/admin/src/cart.ts": "\n\nother()",
	}, nil)
	target.Dir = filepath.Join(target.Root, "apps", "web")
	wantReport(t, shared.Run(t.Context(), settingsOf(t, ""), "/", target), "fail\napps/web/src/cart.ts:3: uncaught Error: no price\n| fail('before a plugin')")
}
