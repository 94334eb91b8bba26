package nearest

import (
	"math"
	"path"
	"slices"
	"strings"
)

// What each sign adds to a test's score. They add up, so a test with several comes first.
const (
	itselfScore   = 1000.0
	stemScore     = 200.0
	fileNameScore = 20.0
	termScore     = 30.0
	topicScore    = 20.0
	callerScore   = 30.0
	historyScore  = 12.0
	importScore   = 8.0
	folderScore   = 4.0
)

// scores holds the tests that are related to a change.
type scores map[*file]float64

func (p *project) score(c change) scores {
	f, s := p.byPath[c.file], scores{}
	if f.isTest {
		s[f] = itselfScore
	}
	if isProse(c.file) {
		if c.isStudied {
			for _, m := range p.mentioning(path.Base(c.file)) {
				s.add(m.file, fileNameScore)
			}
		}
		return s
	}
	for _, test := range p.sameStem(f) {
		s.add(test, stemScore)
	}
	for i, name := range p.History[c.file] {
		if test := p.byPath[name]; test != nil {
			s.add(test, historyScore*(1+1/float64(i+1))/2)
		}
	}
	if !c.isStudied {
		return s
	}
	users := p.naming(f)
	reach := reachOf(f, users)
	for _, test := range p.tests {
		if reach[test] > 0 {
			s.add(test, importScore*reach[test])
		}
	}
	for _, user := range users {
		s.add(user, fileNameScore)
		if f.language == notCode {
			for _, test := range p.sameStem(user) {
				s.add(test, fileNameScore)
			}
		}
	}
	if f.language != notCode {
		p.read(f)
		all := withParts(p.withCallers(changedTerms(f, c.before), reach))
		p.scoreTerms(s, all, reach)
		p.scoreNames(s, f, all, reach)
	}
	folders := topicFolders(c.file)
	for test := range s {
		s[test] += folderScore * likeness(folders, test.topics())
		if f.language == golang && path.Dir(test.path) == path.Dir(c.file) {
			s[test] += stemScore / 2
		}
	}
	return s
}

func (s scores) add(f *file, score float64) {
	if f.isTest {
		s[f] += score
	}
}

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

// naming returns the files that import a file or hold its name. Data may also be named without its
// extension, as templates are, or by its folder.
func (p *project) naming(f *file) []*file {
	users := slices.DeleteFunc(slices.Clone(f.importers), func(user *file) bool { return user.isGroup })
	base, folder := path.Base(f.path), path.Base(path.Dir(f.path))
	phrases := []string{folder + "/" + base, base}
	if name, _, _ := strings.Cut(base, "."); f.language == notCode && name != "" {
		phrases = append(phrases, folder+"/"+name, `"`+name+`"`, "'"+name+"'")
		if folder != "." && (dataFolder().MatchString(f.path) || !p.holdsCode(path.Dir(f.path))) {
			phrases = append(phrases, folder)
		}
	}
	for _, phrase := range phrases {
		var found []*file
		for _, m := range p.mentioning(phrase) {
			importsNamesake := slices.ContainsFunc(m.file.imports, func(other *file) bool { return bareName(other.path) == bareName(base) })
			if m.file != f && !importsNamesake && (f.language == notCode || m.file.isTest) && !slices.Contains(users, m.file) {
				found = append(found, m.file)
			}
		}
		if phrase == folder {
			found = closestTo(f.path, found)
		}
		if len(found) > 0 {
			return append(users, found...)
		}
	}
	return users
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
	for i := 0; i < len(queue); i++ {
		for _, importer := range queue[i].importers {
			visit(importer, reach[queue[i]]/2)
		}
	}
	return reach
}

// scoreTerms credits the tests that hold terms. The squares add up, so one telling term beats many faint ones.
func (p *project) scoreTerms(s scores, all []term, reach map[*file]float64) {
	squares := scores{}
	for _, t := range all {
		holders := p.testsHolding(t, reach)
		for _, m := range holders {
			strength := t.weight * p.rarity(len(holders)) * (1 + math.Log(float64(m.count))/2)
			squares[m.file] += strength * strength
		}
	}
	for test, sum := range squares {
		s.add(test, termScore*math.Sqrt(sum))
	}
}

// testsHolding returns the tests in which a term may mean the changed code. Where no import leads
// there, it must be a name that the code defines, or a long word that few files have.
func (p *project) testsHolding(t term, reach map[*file]float64) []mention {
	all := p.mentioning(t.word)
	isTelling := t.home != nil && len(t.word) > 2 || len(t.word) > 6 && len(all) <= 3+len(p.loaded)/100
	return slices.DeleteFunc(slices.Clone(all), func(m mention) bool {
		return !m.file.isTest || reach[m.file] == 0 && (!isTelling || !m.file.mayUseAnything())
	})
}

// scoreNames credits the tests that are named after a term, a part of f's name, or a file that calls the changed code.
func (p *project) scoreNames(s scores, f *file, all []term, reach map[*file]float64) {
	topics, ofCallers := map[string]float64{}, scores{}
	for _, word := range stemWords(f.path) {
		topics[word] = 1
	}
	for _, t := range all {
		parts := splitName(t.word)
		for _, word := range append(parts, strings.Join(parts, "")) {
			topics[word] = max(topics[word], t.weight)
		}
		if t.home != nil && t.home != f {
			for _, test := range p.sameStem(t.home) {
				ofCallers[test] = max(ofCallers[test], t.weight)
			}
		}
	}
	for _, test := range p.tests {
		if reach[test] == 0 {
			continue
		}
		shared := 0.0
		for _, word := range test.stem {
			shared += max(topics[word], topics[strings.TrimSuffix(word, "s")]) / float64(len(test.stem))
		}
		s.add(test, topicScore*max(shared, topics[strings.Join(test.stem, "")])+callerScore*ofCallers[test])
	}
}

// rarity is 1 for what one test has, and near 0 for what all of many have.
func (p *project) rarity(holders int) float64 {
	n := float64(len(p.tests))
	r := math.Log(1+n/float64(holders)) / math.Log(1+n)
	return r * r
}

// closestFolder scores the tests in the nearest folder above a file that has any.
func (p *project) closestFolder(name string) scores {
	folders, s := topicFolders(name), scores{}
	for _, test := range closestTo(name, p.tests) {
		s[test] = folderScore * likeness(folders, test.topics())
	}
	return s
}

// ownFolder scores the tests beside a source file or in the folder that mirrors its own, and those closest to a test's data.
func (p *project) ownFolder(name string) scores {
	if languageOf(name) == notCode {
		if dataFolder().MatchString(name) {
			return p.closestFolder(name)
		}
		if !strings.Contains(name, "/") {
			return nil
		}
	}
	folder, folders, s := path.Dir(name), topicFolders(name), scores{}
	for _, test := range p.tests {
		if len(folders) > 0 && slices.Equal(folders, test.topics()) || path.Dir(test.path) == folder {
			s[test] = folderScore
		}
	}
	return s
}
