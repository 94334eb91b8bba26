package parse

import (
	"testing"
	"testing/fstest"
)

func TestWorkspacePathsAreResolvedFromThePackage(t *testing.T) {
	files := fstest.MapFS{
		"package.json":          {Data: []byte(`{"name": "shop"}`)},
		"apps/api/package.json": {Data: []byte(`{"name": "@shop/api"}`)},
		"apps/api/src/index.ts": {},
		"apps/web/package.json": {Data: []byte(`{"name": "@shop/web"}`)},
		"apps/web/src/index.ts": {},
	}
	const finding = "src/index.ts(2,1): error TS2304: Cannot find name 'cart'.\n"
	for wrapper, output := range map[string]string{
		"npm":       "\n> @shop/api@1.0.0 lint\n> tsc\n\n\n> @shop/web@1.0.0 lint\n> tsc\n\n" + finding,
		"Turborepo": "@shop/web:lint: cache miss, executing 1f\n@shop/web:lint: " + finding,
	} {
		p := New(Options{Root: recordedRoot, Files: files, Lint: true})
		if report := (recording{output: output, Exit: 2}).replayTo(p); report.Failures[0].Place() != "apps/web/src/index.ts:2" {
			t.Errorf("%s: %+v", wrapper, report.Failures)
		}
	}
}
