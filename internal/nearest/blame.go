package nearest

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// maxFailuresRead is how many failing files Suspects reads.
const maxFailuresRead = 5

// Suspects orders q.Changed by how likely each is to have made q.Failed fail. places are the files
// that the failures point at.
func Suspects(q Query, places []string) []string {
	if len(q.Changed) < 2 {
		return slices.Clone(q.Changed)
	}
	isPlace, isFailed, isRecent := setOf(places), setOf(q.Failed), setOf(q.Recent)
	failing := slices.Concat(q.Failed[:min(len(q.Failed), maxFailuresRead)], places[:min(len(places), maxFailuresRead)])
	stems, named := map[string]bool{}, map[string]bool{}
	for _, name := range failing {
		stems[stemOf(name)] = true
		for word := range words(q.textOf(name)) {
			named[strings.ToLower(strings.ReplaceAll(word, "_", ""))] = true
		}
	}
	suspicion := make(map[string]int, len(q.Changed))
	for _, name := range q.Changed {
		stem := stemOf(name)
		signs := []bool{
			isPlace[name] || isFailed[name],
			!isProse(name),
			stems[stem],
			named[stem],
			slices.ContainsFunc(q.History[name], func(test string) bool { return isFailed[test] }),
			isRecent[name],
			slices.ContainsFunc(failing, func(other string) bool { return path.Dir(other) == path.Dir(name) }),
			languageOf(name) != notCode,
		}
		// Each sign outweighs all that follow it.
		for _, holds := range signs {
			if suspicion[name] *= 2; holds {
				suspicion[name]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(q.Changed), func(a, b string) int { return cmp.Compare(suspicion[b], suspicion[a]) })
}

// MayAffect reports false only if q.Changed plainly cannot have made a test file fail: it holds only prose that
// the test does not name, and code that its imports do not reach. With no test, only prose cannot.
func MayAffect(ctx context.Context, q Query, test string) bool {
	code := slices.DeleteFunc(slices.Clone(q.Changed), isProse)
	if test == "" || len(q.Changed) == 0 {
		return len(code) > 0
	}
	p := newProject(q, test)
	start := p.byPath[test]
	start.isTest = true
	p.read(start)
	if slices.ContainsFunc(q.Changed, func(name string) bool { return name == test || start.mayRead(name) }) {
		return true
	}
	if len(code) == 0 {
		return false
	}
	if start.text == "" || start.mayUseAnything() || slices.ContainsFunc(code, func(name string) bool { return !languageOf(name).listsImports() }) {
		return true
	}
	return p.mayLoad(ctx, start, setOf(code))
}

// mayRead reports whether a file holds another's name, or a pattern that fits it.
func (f *file) mayRead(name string) bool {
	ext := path.Ext(name)
	return f.mentions(path.Base(name)) || ext != "" && strings.Contains(f.text, "*"+ext) ||
		isProse(name) && ext != "" && (strings.Contains(f.text, `"`+ext+`"`) || strings.Contains(f.text, "'"+ext+"'"))
}

// sharedSetup matches the code that a runner loads although no test imports it.
var sharedSetup = lazyre.New(`(?i)(?:^|/)(?:__mocks__/|[^/]*(?:setup|teardown|config|settings|preset|environment|sitecustomize|\.conf\.|rc\.)[^/]*$)`)

// mayLoad follows the imports of a test and of the shared set-up, until it finds a changed file or one that it cannot follow.
func (p *project) mayLoad(ctx context.Context, test *file, changed map[string]bool) bool {
	queue, seen := []*file{test}, map[*file]bool{test: true}
	visit := func(f *file) {
		if f != nil && !seen[f] {
			seen[f], queue = true, append(queue, f)
		}
	}
	for _, f := range p.files {
		if f.language == test.language && f.language != golang && !f.isTest && sharedSetup().MatchString(f.path) {
			visit(f)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		p.read(f)
		if changed[f.path] || f.hasUnknownImport || f.reachesOut() || len(seen) > maxFilesRead || ctx.Err() != nil {
			return true
		}
		for _, imported := range f.imports {
			visit(imported)
		}
		if f.language == python {
			for folder := range foldersAbove(f.path) {
				visit(p.byPath[path.Join(folder, "__init__.py")])
			}
		}
	}
	return false
}

// mayUseAnything reports whether a test's imports say too little about the code that it runs.
func (f *file) mayUseAnything() bool {
	importsCode := slices.ContainsFunc(f.imports, func(imported *file) bool {
		return imported.language != notCode && path.Base(imported.path) != "conftest.py" || imported.isGroup && strings.HasSuffix(imported.path, "/")
	})
	return !f.language.listsImports() || !importsCode || f.hasUnknownImport || f.reachesOut()
}

// reachesOut reports whether a file may run the project's code without importing it: in another
// process, behind a server, or through a framework that loads it by name.
func (f *file) reachesOut() bool {
	return slices.ContainsFunc([]string{
		"os/exec", "testscript", "child_process", "execa", "worker_threads", "Bun.spawn", "Deno.Command", "subprocess", "os.system", "pexpect", "runpy", "pytester",
		"localhost", "127.0.0.1", "playwright", "puppeteer", "selenium", "cy.visit", "django", "nuxt",
	}, f.mentions)
}
