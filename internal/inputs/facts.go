package inputs

import (
	"crypto/sha1"
	"slices"
	"strings"
)

// Fact is something beside the project's files that decides a result, such as a
// variable or an installed program. A snapshot keeps only a hash of its value.
type Fact struct {
	// Group is shared by the facts of one command. Name is what a summary calls it.
	Group, Name, Value string
}

const groupEnd = "\n"

func entriesFor(facts []Fact) []file {
	entries := make([]file, len(facts))
	for i, f := range facts {
		entries[i] = file{name: f.Group + groupEnd + f.Name, sum: sha1.Sum([]byte(f.Value)), origin: fact}
	}
	slices.SortFunc(entries, byName)
	return entries
}

func (s *Snapshot) group(name string) selection {
	return every(withPrefix(s.facts, name+groupEnd))
}

// FactsDigest is equal for equal facts of the group.
func (s *Snapshot) FactsDigest(group string) string {
	return s.digest("\x00facts "+group, s.group(group))
}

// ChangedFacts names, in order, the group's facts that differ.
func ChangedFacts(before, after *Snapshot, group string) []string {
	names := differing(before.group(group), after.group(group), differsInContent)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, group+groupEnd)
	}
	return names
}
