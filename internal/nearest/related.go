package nearest

import (
	"path"
	"slices"
	"strings"
)

// sameStem returns the tests that are named after a file, unless a namesake of the file is closer to them.
func (p *project) sameStem(f *file) []*file {
	tests, ok := p.namedAfter[f]
	if !ok {
		tests = p.findSameStem(f)
		p.namedAfter[f] = tests
	}
	return tests
}

func (p *project) findSameStem(f *file) []*file {
	stem := stemOf(f.path)
	namesakes := p.byStem()[stem]
	if f.isTest || stem == "" {
		return nil
	}
	var tests []*file
	var rivals [][]string
	for _, other := range namesakes {
		if other.isTest {
			tests = append(tests, other)
		} else if other.language == f.language && other != f {
			rivals = append(rivals, other.topics())
		}
	}
	folders := f.topics()
	best := 0.0
	likenesses := map[*file]float64{}
	for _, test := range tests {
		likenesses[test] = likeness(folders, test.topics())
		best = max(best, likenesses[test])
	}
	return slices.DeleteFunc(tests, func(test *file) bool {
		if slices.Contains(test.imports, f) {
			return false
		}
		own := test.topics()
		return likenesses[test] < best/2 || slices.ContainsFunc(rivals, func(rival []string) bool { return likeness(rival, own) > likenesses[test] })
	})
}

// naming returns the files that import a file or hold its name.
func (p *project) naming(f *file) []*file {
	users := slices.DeleteFunc(slices.Clone(f.importers), func(user *file) bool { return user.isGroup })
	if isManifest(f.path) {
		return users
	}
	base := path.Base(f.path)
	for _, phrase := range p.namesOf(f) {
		var found []*file
		for _, m := range p.mentioning(phrase) {
			importsNamesake := slices.ContainsFunc(m.file.imports, func(other *file) bool { return other != f && bareName(other.path) == bareName(base) })
			if m.file != f && !importsNamesake && (f.language == notCode || m.file.isTest) {
				found = append(found, m.file)
			}
		}
		if !strings.HasSuffix(phrase, base) {
			found = closestTo(f.path, found)
		}
		if len(found) > 0 {
			return append(users, slices.DeleteFunc(found, func(user *file) bool { return slices.Contains(users, user) })...)
		}
	}
	return users
}

// namesOf lists the ways in which code may name a file, the most exact first. A template is often named
// without its extension, and a fixture by a folder that it is in.
func (p *project) namesOf(f *file) []string {
	base, folder := path.Base(f.path), path.Dir(f.path)
	names := []string{lastTwo(f.path)}
	if !slices.ContainsFunc(p.byTail()[bareName(base)], func(other *file) bool { return other != f && path.Base(other.path) == base }) {
		names = append(names, base)
	}
	if name, _, _ := strings.Cut(base, "."); f.language == notCode && name != "" {
		names = append(names, path.Base(folder)+"/"+name, `"`+name+`"`, "'"+name+"'")
	}
	for above := range foldersAbove(f.path) {
		if sampleFolder().MatchString(path.Dir(above) + "/") {
			names = append(names, lastTwo(above))
		}
	}
	if f.language == notCode && folder != "." && (dataFolder().MatchString(f.path) || !p.holdsCode(folder)) {
		names = append(names, path.Base(folder))
	}
	return names
}

func (p *project) holdsCode(folder string) bool {
	return slices.ContainsFunc(p.loaded, func(f *file) bool { return strings.HasPrefix(f.path, folder+"/") })
}

// closestTo returns the files that share the most folders with a path.
func closestTo(name string, files []*file) []*file {
	deepest := 0
	for _, f := range files {
		deepest = max(deepest, sharedDepth(name, f.path))
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return sharedDepth(name, f.path) < deepest })
}

// reachOf finds the files that depend on f or on its users. Each gets a share that halves with every import between them.
func reachOf(f *file, users []*file) map[*file]float64 {
	reach := map[*file]float64{f: 1}
	var queue []*file
	var visit func(importer *file, share float64)
	visit = func(importer *file, share float64) {
		if reach[importer] > 0 {
			return
		}
		reach[importer], queue = max(share, 0.01), append(queue, importer)
		// A group, and the files in its folder that use it without an import, are as close as its member.
		for _, next := range importer.importers {
			if next.isGroup || importer.isGroup && path.Dir(next.path) == path.Dir(importer.path) {
				visit(next, share)
			}
		}
	}
	for _, importer := range slices.Concat(users, f.importers) {
		visit(importer, 1)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, importer := range queue[0].importers {
			visit(importer, reach[queue[0]]/2)
		}
	}
	return reach
}
