package nearest

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A larger project is read only around the changes.
const (
	maxFilesRead = 12_000
	maxBytesRead = 96 << 20
	maxFileSize  = 1 << 20
)

// project holds a query's files, and what has been read of them.
type project struct {
	Query
	// files and tests are in the order of the query.
	files, tests []*file
	byPath       map[string]*file
	// modules maps a path without its extension to the files that an import of it may mean.
	modules map[string][]*file
	// groups holds the folders that are imported as a whole.
	groups map[string]*file
	// The rest is worked out on first use.
	byTail, byStem func() map[string][]*file
	manifests      func() manifests
	// holders caches mentioning, and namedAfter sameStem.
	holders    map[string][]mention
	namedAfter map[*file][]*file
	// loaded are the files that readNear read.
	loaded []*file
}

// file is a file, or a group of files that is imported as one, such as a Go package.
type file struct {
	path            string
	language        language
	isTest, isGroup bool
	// stem is set for tests and code once byStem has run.
	stem []string

	isRead bool
	text   string
	filter wordFilter
	// These are set on first use.
	outline *outline
	folders []string

	imports, importers []*file
	// hasUnknownImport is set if the file loads project code that could not be found.
	hasUnknownImport bool
}

func (f *file) topics() []string {
	if f.folders == nil {
		f.folders = topicFolders(f.path)
	}
	return f.folders
}

func newProject(q Query, others ...string) *project {
	p := &project{
		Query: q, byPath: make(map[string]*file, len(q.Files)), modules: make(map[string][]*file, len(q.Files)),
		groups: map[string]*file{}, holders: map[string][]mention{}, namedAfter: map[*file][]*file{},
	}
	for _, name := range q.Tests {
		if f := p.add(name); !f.isTest {
			f.isTest = true
			p.tests = append(p.tests, f)
		}
	}
	for _, name := range slices.Concat(q.Files, q.Changed, others) {
		p.add(name)
	}
	p.byTail, p.byStem, p.manifests = sync.OnceValue(p.indexTails), sync.OnceValue(p.indexStems), sync.OnceValue(p.readManifests)
	return p
}

func (p *project) add(name string) *file {
	if f := p.byPath[name]; f != nil {
		return f
	}
	f := &file{path: name, language: languageOf(name)}
	p.byPath[name], p.files = f, append(p.files, f)
	if f.language == notCode {
		return f
	}
	module := withoutExtension(name)
	p.modules[module] = append(p.modules[module], f)
	if folder := path.Dir(name); isIndex(path.Base(module)) {
		p.modules[folder] = append(p.modules[folder], f)
	}
	if key := groupKey(name, f.language); key != "" {
		if p.groups[key] == nil {
			p.groups[key] = &file{path: key, isGroup: true, isRead: true}
		}
		p.groups[key].imports = append(p.groups[key].imports, f)
	}
	return f
}

func (p *project) indexStems() map[string][]*file {
	index := map[string][]*file{}
	for _, f := range p.files {
		if f.isTest || f.language != notCode {
			f.stem = stemWords(f.path)
			stem := strings.Join(f.stem, "")
			index[stem] = append(index[stem], f)
		}
	}
	return index
}

// textOf returns "" for a file that is missing, too large, or not regular and so might block.
func (q Query) textOf(name string) string {
	name = filepath.Join(q.Root, filepath.FromSlash(name))
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	data, _ := os.ReadFile(name)
	return plainLines(string(data))
}

func plainLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// read loads a file and finds its imports. Different files may be read at the same time.
func (p *project) read(f *file) {
	if f.isRead {
		return
	}
	f.isRead, f.text = true, p.textOf(f.path)
	f.filter = newWordFilter(f.text)
	p.findImports(f)
}

// readNear reads the tests and the code, those closest to the changes first, and links each file to its importers.
func (p *project) readNear(ctx context.Context, changes []change) {
	queue := slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return !f.isTest && f.language == notCode })
	p.sortByCloseness(queue, changes)
	queue = queue[:min(len(queue), maxFilesRead)]
	var next, bytes atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(queue)) && bytes.Load() < maxBytesRead && ctx.Err() == nil; i = next.Add(1) {
				p.read(queue[i-1])
				bytes.Add(int64(len(queue[i-1].text)))
			}
		})
	}
	workers.Wait()
	p.loaded = slices.DeleteFunc(queue, func(f *file) bool { return !f.isRead })
	for _, f := range p.loaded {
		for _, imported := range f.imports {
			imported.importers = append(imported.importers, f)
		}
	}
	for _, group := range p.groups {
		for _, member := range group.imports {
			member.importers = append(member.importers, group)
		}
	}
}

// sortByCloseness puts first the files whose path shares the most names with a changed one, and of those the tests.
func (p *project) sortByCloseness(files []*file, changes []change) {
	names := map[string]bool{}
	for _, c := range changes[:min(len(changes), maxStudied)] {
		for _, name := range append(topicFolders(c.file), bareName(c.file)) {
			names[name] = true
		}
	}
	closeness := make(map[*file]int, len(files))
	for _, f := range files {
		n := 0
		for name := range strings.SplitSeq(withoutExtension(f.path), "/") {
			if names[name] {
				n += 2
			}
		}
		if f.isTest {
			n++
		}
		closeness[f] = n
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(closeness[b], closeness[a]) })
}

func (f *file) mentions(phrase string) bool {
	for word := range words(phrase) {
		if f.filter == nil || !f.filter.mayHold(hashOf(word)) {
			return false
		}
	}
	return mentions(f.text, phrase)
}

// mention is a file that holds a phrase, and how often.
type mention struct {
	file  *file
	count int
}

// mentioning finds a phrase in the files that were read.
func (p *project) mentioning(phrase string) []mention {
	found, ok := p.holders[phrase]
	if ok {
		return found
	}
	var hashes []uint64
	for word := range words(phrase) {
		hashes = append(hashes, hashOf(word))
	}
	for _, f := range p.loaded {
		if slices.ContainsFunc(hashes, func(hash uint64) bool { return !f.filter.mayHold(hash) }) {
			continue
		}
		count := 0
		for range occurrences(f.text, phrase) {
			if count++; count == maxCounted {
				break
			}
		}
		if count > 0 {
			found = append(found, mention{f, count})
		}
	}
	p.holders[phrase] = found
	return found
}

const maxCounted = 30
