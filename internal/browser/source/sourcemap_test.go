package source

import (
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// The first line comes from a library, and the second from line 3 of cart.ts.
const bundleMap = `{"version": 3, "names": [], "mappings": "AAAA;ACEA;AAAA",
"sources": ["webpack://shop/./node_modules/each/index.js", "webpack://shop/./src/cart.ts"],
"sourcesContent": ["", "// Totals.\n\nthrow new Error('no price');\n"]}`

func TestMappedLineIsFoundInTheProject(t *testing.T) {
	const line = "throw new Error('no price');\n"
	project := Project{Root: testenv.NewProject(t, map[string]string{"api/src/cart.ts": "other", "web/src/cart.ts": "\n\n" + line}).Root}
	mapped, _ := parseSourceMap("http://localhost/app.js", []byte(bundleMap)).lookUp(2, 14)
	if got, want := project.findMapped(mapped), (Place{"web/src/cart.ts", 3, line}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzSourceMap(f *testing.F) {
	f.Add(bundleMap, 2, 14)
	f.Add(`{"version": 3, "sections": [{"offset": {"line": 1}, "map": {"version": 3, "mappings": "AIEA"}}]}`, 2, 1)
	f.Fuzz(func(t *testing.T, text string, line, column int) {
		if at, ok := parseSourceMap("http://localhost/app.js", []byte(text)).lookUp(line, column); ok && at.Path == "" {
			t.Errorf("found a place without a path: %+v", at)
		}
	})
}
