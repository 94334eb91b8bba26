package nearest

import (
	"path"
	"strings"
)

// findScriptImports links what JavaScript or TypeScript imports, requires or mocks.
func (p *project) findScriptImports(f *file) {
	for _, keyword := range []string{"from", "import", "require", "requireActual", "importActual"} {
		if !f.filter.mayHold(hashOf(keyword)) {
			continue
		}
		for at := range occurrences(f.text, keyword) {
			rest := f.text[at+len(keyword):]
			isCall := strings.HasPrefix(rest, "(")
			name, ok := quotedAfter(rest)
			switch {
			case keyword == "from" && isCall:
			case ok:
				name, _, _ = strings.Cut(name, "?")
				if !f.link(p.scriptModule(f, name)...) && !p.manifests().isForeign(name) {
					f.hasUnknownImport = true
				}
			case isCall || strings.HasPrefix(rest, ".meta.glob") || strings.HasPrefix(rest, ".context"):
				f.hasUnknownImport = true
			}
		}
	}
}

func (p *project) scriptModule(from *file, name string) []*file {
	if strings.HasPrefix(name, ".") {
		target := path.Join(path.Dir(from.path), name)
		if found := p.at(target); found != nil {
			return found
		}
		return p.inPackage(target, "")
	}
	m := p.manifests()
	for folder := range foldersAbove(from.path) {
		for _, a := range m.aliases[folder] {
			if target, ok := a.apply(name); ok && p.at(target) != nil {
				return p.at(target)
			}
		}
	}
	if folder, rest, ok := longestPrefix(m.npmPackages, name); ok {
		return p.inPackage(folder, rest)
	}
	if m.isForeign(name) {
		return nil
	}
	// A bundler's aliases are code, so these are the usual ones: src/a, @components/a, @/a and ~/a.
	_, afterAlias, _ := strings.Cut(name, "/")
	for _, guess := range []string{strings.TrimLeft(name, "@~#$/"), afterAlias} {
		if guess == "" {
			continue
		}
		if found := p.above(from, guess); found != nil {
			return found
		}
		if found := p.ending(guess); len(found) > 0 {
			return found
		}
	}
	return nil
}

// inPackage finds a module of the npm package in a folder. It prefers the source to what is built from it.
func (p *project) inPackage(folder, module string) []*file {
	candidates := []string{module}
	if main := p.manifests().mains[folder]; module == "" && main != "" {
		_, unbuilt, _ := strings.Cut(main, "/")
		candidates = []string{main, unbuilt, ""}
	}
	for _, candidate := range candidates {
		for _, sources := range []string{"src", "", "lib", "source"} {
			if found := p.at(path.Join(folder, sources, candidate)); found != nil {
				return found
			}
		}
	}
	return nil
}
