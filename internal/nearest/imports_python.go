package nearest

import (
	"path"
	"slices"
	"strings"
)

func (p *project) findPythonImports(f *file) {
	for at := range occurrences(f.text, "import") {
		before := strings.Fields(f.text[strings.LastIndexByte(f.text[:at], '\n')+1 : at])
		switch names := importedNames(f.text[at+len("import"):]); {
		case len(before) == 0:
			for _, name := range names {
				f.link(p.pythonModule(f, name)...)
			}
		case len(before) == 2 && before[0] == "from":
			f.link(p.pythonModule(f, before[1])...)
			for _, name := range names {
				f.link(p.pythonModule(f, strings.TrimSuffix(before[1], ".")+"."+name)...)
			}
		}
	}
	for folder := range foldersAbove(f.path) {
		if f.isTest {
			f.link(p.byPath[path.Join(folder, "conftest.py")])
		}
	}
	for _, loader := range []string{"importlib", "__import__", "pytest_plugins"} {
		f.hasUnknownImport = f.hasUnknownImport || f.mentions(loader)
	}
}

// importedNames reads "a, b as c" or "(a,\n b)".
func importedNames(text string) []string {
	end := "\n"
	if text = strings.TrimLeft(text, " "); strings.HasPrefix(text, "(") {
		text, end = text[1:], ")"
	}
	list, rest, _ := strings.Cut(text, end)
	for strings.HasSuffix(list, `\`) {
		var more string
		more, rest, _ = strings.Cut(rest, "\n")
		list = strings.TrimSuffix(list, `\`) + more
	}
	var names []string
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		for item := range strings.SplitSeq(line, ",") {
			if fields := strings.Fields(item); len(fields) > 0 {
				names = append(names, fields[0])
			}
		}
	}
	return names
}

func (p *project) pythonModule(from *file, dotted string) []*file {
	name := strings.TrimLeft(dotted, ".")
	dots := len(dotted) - len(name)
	name = strings.ReplaceAll(name, ".", "/")
	if dots > 0 {
		return p.modules[path.Join(path.Dir(from.path), strings.Repeat("../", dots-1), name)]
	}
	if isStandardModule(name) {
		return nil
	}
	if found := p.above(from, name); found != nil && found[0].language == python {
		return found
	}
	from.hasUnknownImport = from.hasUnknownImport || len(p.byTail()[lastTwo(name)]) > maxMeanings
	return slices.DeleteFunc(p.ending(name), func(f *file) bool { return f.language != python })
}

// isStandardModule knows those of Python's modules that often have a namesake within a package.
func isStandardModule(name string) bool {
	switch name {
	case "abc", "ast", "asyncio", "collections", "csv", "dataclasses", "datetime", "decimal", "enum", "html", "http", "io", "json",
		"logging", "math", "operator", "os", "random", "re", "string", "time", "types", "typing", "uuid", "warnings":
		return true
	}
	return false
}
