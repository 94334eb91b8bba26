package nearest

import (
	"path"
	"slices"
	"strings"
)

// maxMeanings is how many files a name may fit before it counts as naming none.
const maxMeanings = 8

func (p *project) findImports(f *file) {
	switch f.language {
	case golang:
		p.findGoImports(f)
	case javaScript:
		p.findScriptImports(f)
	case python:
		p.findPythonImports(f)
	case rust:
		p.findRustImports(f)
	default:
		p.findPaths(f)
		p.findClasses(f)
	}
	seen := map[*file]bool{f: true}
	f.imports = slices.DeleteFunc(f.imports, func(imported *file) bool {
		isRepeat := seen[imported]
		seen[imported] = true
		return isRepeat
	})
}

// link adds imports to a file, and reports whether there were any.
func (f *file) link(imports ...*file) bool {
	if len(imports) == 0 || imports[0] == nil {
		return false
	}
	f.imports = append(f.imports, imports...)
	return true
}

// groupKey names the group of a file: a Go package, its tests, or a Rust crate. Other files have none.
func groupKey(name string, l language) string {
	switch {
	case l == golang && strings.HasSuffix(name, "_test.go"):
		return path.Dir(name) + "/_test"
	case l == golang:
		return path.Dir(name) + "/"
	case l == rust:
		if crate, _, ok := strings.Cut("./"+name, "/src/"); ok {
			return path.Clean(crate) + "/src/*"
		}
	}
	return ""
}

// indexTails maps the last name of each module's path, and its last two, to its files.
func (p *project) indexTails() map[string][]*file {
	index := map[string][]*file{}
	for _, f := range p.files {
		for _, module := range modulePaths(f) {
			last, both := path.Base(module), lastTwo(module)
			index[last] = append(index[last], f)
			if both != last {
				index[both] = append(index[both], f)
			}
		}
	}
	return index
}

func modulePaths(f *file) []string {
	switch module := withoutExtension(f.path); {
	case f.language == notCode:
		return nil
	case isIndex(path.Base(module)):
		return []string{module, path.Dir(module)}
	default:
		return []string{module}
	}
}

func lastTwo(module string) string {
	return module[strings.LastIndexByte(module[:max(0, strings.LastIndexByte(module, '/'))], '/')+1:]
}

// at returns the files that a path from the root means, with or without an extension.
func (p *project) at(name string) []*file {
	if f := p.byPath[name]; f != nil && f.language == notCode {
		return []*file{f}
	}
	if found := p.modules[name]; found != nil || languageOf(name) == notCode {
		return found
	}
	// TypeScript imports a.ts as a.js, and a.h stands for a.c too.
	return p.modules[withoutExtension(name)]
}

// above looks for a path in each folder above a file, and in the usual source folders of each.
func (p *project) above(from *file, name string) []*file {
	if languageOf(name) == notCode && path.Ext(name) == "" && p.byTail()[lastTwo(name)] == nil {
		return nil
	}
	for folder := range foldersAbove(from.path) {
		for _, sources := range []string{"", "src", "lib"} {
			if found := p.at(path.Join(folder, sources, name)); found != nil && found[0] != from {
				return found
			}
		}
	}
	return nil
}

// ending returns the files whose path ends in a name, if they are few.
func (p *project) ending(name string) []*file {
	if languageOf(name) != notCode {
		name = withoutExtension(name)
	}
	candidates := p.byTail()[lastTwo(name)]
	if len(candidates) > maxMeanings {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(f *file) bool {
		return !slices.ContainsFunc(modulePaths(f), func(module string) bool { return strings.HasSuffix("/"+module, "/"+name) })
	})
}

// quotedAfter returns the string literal with which text starts, after any blanks and an opening bracket.
func quotedAfter(text string) (literal string, ok bool) {
	text = strings.TrimLeft(text, " \t\n(")
	if text == "" || !strings.ContainsAny(text[:1], "\"'`") {
		return "", false
	}
	literal, _, ok = strings.Cut(text[1:min(len(text), 300)], text[:1])
	return literal, ok && literal != ""
}

func (p *project) findGoImports(f *file) {
	f.link(p.groups[path.Dir(f.path)+"/"])
	if strings.HasSuffix(f.path, "_test.go") {
		f.link(p.groups[groupKey(f.path, golang)])
	}
	f.hasUnknownImport = len(p.manifests().goModules) == 0
	inList := false
	for line := range strings.Lines(f.text) {
		// A generator lies in a package's folder without being a part of it.
		if strings.HasPrefix(line, "func ") || strings.HasPrefix(line, "//go:build ignore") {
			return
		}
		isImport := strings.HasPrefix(line, "import")
		if quote := strings.IndexByte(line, '"'); quote >= 0 && (inList || isImport) {
			name, _ := quotedAfter(line[quote:])
			if folder, rest, ok := longestPrefix(p.manifests().goModules, name); ok {
				f.link(p.groups[path.Join(folder, rest)+"/"])
			}
		}
		inList = (inList || isImport && strings.Contains(line, "(")) && !strings.HasPrefix(line, ")")
	}
}

// longestPrefix finds the package that an imported name is in, and returns its folder and the path within it.
func longestPrefix(packages map[string]string, name string) (folder, rest string, ok bool) {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if folder, ok := packages[name[:end]]; ok {
			return folder, strings.TrimPrefix(name[end:], "/"), true
		}
	}
	return "", "", false
}

// findRustImports links a file to its own crate, to the crates that it names, and to the modules in its use lines.
func (p *project) findRustImports(f *file) {
	for folder := range foldersAbove(f.path) {
		if f.link(p.groups[folder+"/src/*"]) {
			break
		}
	}
	for line := range strings.Lines(f.text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "pub ")
		if !strings.HasPrefix(line, "use ") && !strings.HasPrefix(line, "mod ") || strings.HasPrefix(line, "use std::") {
			continue
		}
		for word := range words(line[len("use "):]) {
			if folder, ok := p.manifests().crates[word]; ok {
				f.link(p.groups[folder+"/src/*"])
			} else if !f.link(p.above(f, word)...) {
				f.link(p.ending(word)...)
			}
		}
	}
}

// findPaths links the files that a script requires, includes or runs.
func (p *project) findPaths(f *file) {
	for line := range strings.Lines(f.text) {
		isRequire := strings.Contains(line, "require")
		if !isRequire && !strings.ContainsAny(line, "./") {
			continue
		}
		for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) && r != '.' && r != '/' && r != '-' }) {
			if !isRequire && languageOf(name) == notCode && !strings.Contains(name, "/") || strings.Trim(name, "./") == "" {
				continue
			}
			// A path often follows a variable, as in $ROOT/bin/tool.
			_, afterVariable, _ := strings.Cut(name, "/")
			_ = f.link(p.at(path.Join(path.Dir(f.path), name))...) || f.link(p.above(f, strings.TrimLeft(name, "./"))...) ||
				f.link(p.ending(name)...) || afterVariable != "" && f.link(p.above(f, strings.TrimLeft(afterVariable, "./"))...)
		}
	}
}

// findClasses links the files that are named after a class that the file uses: cart_item.rb or CartItem.java for CartItem.
func (p *project) findClasses(f *file) {
	seen := map[string]bool{}
	for word := range words(f.text) {
		if !isUpper(word[0]) || seen[word] {
			continue
		}
		seen[word] = true
		if named := p.byStem()[strings.ToLower(word)]; len(named) <= maxMeanings {
			for _, other := range named {
				if !other.isTest && other.language == f.language {
					f.link(other)
				}
			}
		}
	}
}
