package baseline

import (
	"maps"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// Record lists the failures of a whole run of a check, in place of its earlier ones. A result whose
// failures cannot be listed keeps those, and is returned with the reason as its Doubt.
func (f *File) Record(check string, results []checks.Result) (refused []checks.Result) {
	seen := map[subject]bool{}
	for _, r := range results {
		s := subjectOf(check, r)
		old := *f.listingOf(s)
		seen[s], old.hasTotal, old.exitCode = true, false, r.ExitCode // its command may have changed
		if r.Status != checks.Pass {
			if r.Doubt = old.doubt(Run{}, r); r.Doubt != "" {
				refused = append(refused, r)
				continue
			}
		}
		l := &listing{counts: map[entry]int{}, hasTotal: r.HasTotal, exitCode: r.ExitCode}
		for _, failure := range r.Failures {
			if !isReason(r, failure) {
				l.counts[entryOf(r, failure)]++
			}
		}
		// Two branches that each raised the size would conflict, so it stays until the suite has grown by a tenth.
		if l.size = old.size; r.Kind == checks.Tests && (r.Counts.Total()*10 >= old.size.total*11 || r.Counts.Skipped != old.size.skipped) {
			l.size = size{total: r.Counts.Total(), skipped: r.Counts.Skipped, unit: r.Counts.Unit}
		}
		f.listings[s] = l
	}
	if first := results[0]; len(refused) == 0 && (len(results) > 1 || first.Name != check) { // a sitemap may have lost paths
		maps.DeleteFunc(f.listings, func(s subject, _ *listing) bool { return s.kind == first.Kind && s.check == asField(check) && !seen[s] })
	}
	return refused
}

// Prune removes what a whole run of a check shows to be fixed. It returns the results that show too little, as Record does.
func (f *File) Prune(check string, results []checks.Result) (refused []checks.Result) {
	for _, r := range results {
		l := f.listings[subjectOf(check, r)]
		if l == nil {
			continue
		}
		if r.Doubt = l.doubt(Run{}, r); r.Status == checks.Pass {
			r.Doubt = l.whySmaller(r)
		}
		if r.Doubt != "" {
			refused = append(refused, r)
			continue
		}
		for e, n := range l.fixed(r, l.match(Run{}, r).absent) {
			if l.counts[e] -= n; l.counts[e] == 0 {
				delete(l.counts, e)
			}
		}
	}
	return refused
}

// KeepOnly removes the failures of all checks but these.
func (f *File) KeepOnly(configured []*config.Check) {
	kept := map[subject]bool{}
	for _, check := range configured {
		kept[subject{kind: check.Kind, check: asField(check.Name)}] = true
	}
	maps.DeleteFunc(f.listings, func(s subject, _ *listing) bool { return !kept[subject{kind: s.kind, check: s.check}] })
}

// Clone returns a copy that can be changed.
func (f *File) Clone() *File {
	clone := &File{comments: f.comments}
	for s, l := range f.listings {
		*clone.listingOf(s) = listing{maps.Clone(l.counts), l.size, l.hasTotal, l.exitCode}
	}
	return clone
}

// Len is the number of failures that the file lists.
func (f *File) Len() int {
	return f.Beyond(new(File))
}

// Beyond counts the failures that the file lists and the other does not.
func (f *File) Beyond(other *File) (n int) {
	for s, l := range f.listings {
		var theirs map[entry]int
		if other.listings[s] != nil {
			theirs = other.listings[s].counts
		}
		for e, count := range l.counts {
			n += max(0, count-theirs[e])
		}
	}
	return n
}

// AsksLess reports whether the file accepts a smaller run of some check than the other does.
func (f *File) AsksLess(other *File) bool {
	for s, l := range f.listings {
		if theirs := other.listings[s]; theirs != nil && len(l.counts) > 0 && (l.size.total < theirs.size.total || theirs.hasTotal && !l.hasTotal || l.exitCode > theirs.exitCode) {
			return true
		}
	}
	return false
}
