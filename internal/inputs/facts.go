package inputs

import (
	"crypto/sha1"
	"slices"
	"strings"
)

// Fact is something other than a file that affects a result, such as a variable or an installed
// program. A snapshot keeps only a hash of its value.
type Fact struct {
	// Group is shared by the facts of one command. Name is what a summary calls it.
	Group, Name, Value string
}

const groupSeparator = "\n"

func factEntries(facts []Fact) []file {
	entries := make([]file, len(facts))
	for i, f := range facts {
		entries[i] = file{name: f.Group + groupSeparator + f.Name, sum: sha1.Sum([]byte(f.Value)), origin: originFact}
	}
	slices.SortFunc(entries, byName)
	return entries
}

// group searches only when it is read, because a known digest needs no facts.
func (s *Snapshot) group(name string) selection {
	return func(yield func(*file) bool) { every(withPrefix(s.facts, name+groupSeparator))(yield) }
}

// FactsDigest returns a hash of the group's facts.
func (s *Snapshot) FactsDigest(group string) string {
	return s.digest("\x00facts "+group, s.group(group))
}

// ChangedFacts returns the sorted names of the group's facts that differ.
func ChangedFacts(before, after *Snapshot, group string) []string {
	names := diffNames(before.group(group), after.group(group), differsInContent)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, group+groupSeparator)
	}
	return names
}
