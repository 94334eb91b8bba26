package nearest

import (
	"maps"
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
	var users []*file
	var reach map[*file]float64
	if c.isStudied {
		users = p.naming(f)
		reach = reachOf(f, users)
	}
	for _, test := range p.sameStem(f) {
		// A namesake in another folder that imports other code is a test of that.
		if reach == nil || reach[test] > 0 || f.language == notCode || slices.Equal(f.topics(), test.topics()) || test.mayUseAnything() {
			s.add(test, stemScore)
		}
	}
	for i, name := range p.History[c.file] {
		if test := p.byPath[name]; test != nil {
			s.add(test, historyScore*(1+1/float64(i+1))/2)
		}
	}
	if !c.isStudied {
		return s
	}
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
	if f.isTest { // tests share many words, but one breaks another only if that uses it
		maps.DeleteFunc(s, func(test *file, _ float64) bool { return reach[test] == 0 })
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
// there, it must be a name that the code defines or a long word, and few files may have it.
func (p *project) testsHolding(t term, reach map[*file]float64) []mention {
	all := p.mentioning(t.word)
	isTelling := t.home != nil && len(t.word) > 2 && len(all) <= 10+len(p.loaded)/100 || len(t.word) > 6 && len(all) <= 3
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

// ownFolder scores the tests beside a source file or in the folder that mirrors its own, and those closest to a test's data or a nested manifest.
func (p *project) ownFolder(name string) scores {
	if languageOf(name) == notCode {
		if !strings.Contains(name, "/") {
			return nil
		}
		if dataFolder().MatchString(name) || isManifest(name) {
			return p.closestFolder(name)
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
