//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// keptNext edits a page of the Next.js app of `make frameworks` before each run. Both copies keep their
// build cache, so the cold one pays only for a new process.
func keptNext(dir string, pages int) comparison {
	check(os.Setenv("NEXT_TELEMETRY_DISABLED", "1"))
	prepare := func(name, keys string) command {
		app := filepath.Join(dir, name)
		check(os.CopyFS(app, os.DirFS("e2e/frameworks/testdata/next")))
		command{dir: app, args: []string{"sh", "-c", "git init -q && npm install --no-package-lock --prefer-offline --silent"}}.run()
		write(app, ".gitignore", "node_modules\n.next\n.*-summary\nnext-env.d.ts\n")
		cart := string(must(os.ReadFile(filepath.Join(app, "app/cart/page.jsx"))))
		var paths []string
		for i := range pages - 1 {
			write(app, fmt.Sprintf("app/page%d/page.jsx", i), cart)
			paths = append(paths, fmt.Sprintf("'/page%d'", i))
		}
		settings := "[[servers]]\nrun = 'npm run dev -- -H 127.0.0.1'\ntimeout = '3m'\n" + keys + "[[routes]]\npaths = [" + strings.Join(paths, ", ") + "]\n"
		price := 1000
		c := command{dir: app, args: []string{*verify, "routes"}, wantOutput: fmt.Sprint("\n", pages, " passed, 0 failed"), before: func() {
			price++
			write(app, "app/cart/page.jsx", strings.Replace(cart, "12", fmt.Sprint(price), 1))
			write(app, "checks.toml", fmt.Sprintf("%s[[routes]]\npath = '/cart'\ncontains = '>%d<'\n", settings, price+30))
		}}
		c.run()
		return c
	}
	kept, cold := prepare("kept", "keep = '2m'\ninputs = ['**', '!checks.toml']\nreloads = ['app/**']\n"), prepare("cold", "")
	kept.after = func() { command{dir: kept.dir, args: []string{*verify, "down"}}.run() }
	return comparison{kept, cold, "not kept"}
}
