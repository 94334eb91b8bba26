package failures

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
)

// Known counts the failures of one run under several keys each, so that the new
// failures of a later run can be found. The hooks store it as JSON.
type Known map[string]int

// KnownOf counts the failures of the results.
func KnownOf(results []checks.Result) Known {
	known := Known{}
	for _, r := range results {
		if r.Status == checks.Fail {
			known.add(r, itemsOf(r))
		}
	}
	return known
}

func (k Known) add(r checks.Result, items []item) {
	for _, it := range items {
		k[it.id] += it.count
		k[it.exactID] += it.count
	}
	for _, f := range atLeastOne(r) {
		k[causeSizeKey(f)] += 1 + f.More
		if hasUnlisted(f) {
			k[unlistedKey(f)]++
		}
	}
	k[linesKey(r)] = 1
	if r.Counts.Failed > 0 {
		k[toolCountKey(r)] = r.Counts.Failed
	}
}

// MarkNewSince sets New on the failures that the previous run did not have, and
// keeps their order. It marks nothing if the previous run reached no verdict.
func MarkNewSince(results, previous []checks.Result) {
	if len(previous) == 0 || slices.ContainsFunc(previous, func(r checks.Result) bool { return r.Status == checks.Error || r.NotRun }) {
		return
	}
	known := KnownOf(previous)
	for i := range results {
		mark(&results[i], known.newItems(results[i]))
	}
}

// MarkNew sets New on exactly the failures that are not known, and reports
// whether there are any. It moves a command's new failures to the front, even
// those that the parser omitted or did not quote, so that a summary shows them.
func (k Known) MarkNew(r *checks.Result) (found bool) {
	added := k.newItems(*r)
	mark(r, added)
	if len(r.Failures) > 0 && (r.Kind == checks.Tests || r.Kind == checks.Lint) {
		quoteNewLines(r.Failures, added)
		all := restoreOmitted(r.Failures, added)
		marked := slices.DeleteFunc(slices.Clone(all), func(f checks.Failure) bool { return !f.New })
		r.Failures = slices.Concat(marked, slices.DeleteFunc(all, func(f checks.Failure) bool { return f.New }))
	}
	return len(added) > 0
}

// newItems returns the items of a failed result that are not known. When more
// items share an id than before, it picks those whose exact id is new too.
func (k Known) newItems(r checks.Result) (added []item) {
	if r.Status != checks.Fail {
		return nil
	}
	items, failures, now := itemsOf(r), atLeastOne(r), Known{}
	now.add(r, items)
	grew := func(key string) bool { return k[key] > 0 && now[key] > k[key] }
	for _, it := range slices.Backward(items) {
		f := failures[it.failure]
		// An excerpt is compared by lines, unless the parser split the output into several failures.
		byLines := it.hasLines && k[linesKey(r)] > 0 && (len(failures) == 1 || len(f.Output) > 0)
		if byLines != (it.line != "") {
			continue
		}
		// If the earlier run did not list every failure of this cause, this may be one of the unlisted.
		if k[unlistedKey(f)] > 0 && !grew(causeSizeKey(f)) {
			continue
		}
		if n := min(it.count, now[it.id]-k[it.id], now[it.exactID]-k[it.exactID]); n > 0 {
			now[it.id] -= n
			now[it.exactID] -= n
			added = append(added, it)
		}
	}
	if len(added) > 0 {
		slices.Reverse(added)
		return added
	}
	// A new failure may also show only as a higher count.
	if i := slices.IndexFunc(failures, func(f checks.Failure) bool { return hasUnlisted(f) && grew(causeSizeKey(f)) }); i >= 0 {
		return []item{{failure: i}}
	}
	if grew(toolCountKey(r)) {
		return []item{{failure: len(failures) - 1}}
	}
	return nil
}

// mark sets New on the failures that the items belong to, and clears it on the others.
func mark(r *checks.Result, added []item) {
	r.Failures = slices.Clone(r.Failures)
	for i := range r.Failures {
		r.Failures[i].New = false
	}
	for _, it := range added {
		if len(r.Failures) > 0 {
			r.Failures[it.failure].New = true
		}
	}
}

// maxPromoted limits what is moved to the front. A summary has fewer lines than this.
const maxPromoted = 30

// quoteNewLines starts each excerpt with its new lines.
func quoteNewLines(failures []checks.Failure, added []item) {
	byFailure := map[int][]string{}
	for _, it := range added {
		if it.line != "" && len(byFailure[it.failure]) < maxPromoted {
			byFailure[it.failure] = append(byFailure[it.failure], it.line)
		}
	}
	for i, lines := range byFailure {
		if f := &failures[i]; !slices.Contains(lines, f.Message) {
			old := slices.DeleteFunc(slices.Concat([]string{f.Message}, f.Detail), func(line string) bool {
				return slices.Contains(lines, line) || exitStatus().MatchString(line)
			})
			f.Message, f.Detail = lines[0], slices.Concat(lines[1:], old)
		}
	}
}

// restoreOmitted appends the new failures that were in another one's Omitted
// list. That one keeps its mark only if it is new itself.
func restoreOmitted(failures []checks.Failure, added []item) []checks.Failure {
	var restored []checks.Failure
	for _, it := range added {
		if parent := &failures[it.failure]; it.omitted != nil && len(restored) < maxPromoted && parent.More > 0 {
			f := *it.omitted
			f.New, f.More, f.Cause = true, 0, parent.Cause
			restored = append(restored, f)
			parent.More--
			parent.New = slices.ContainsFunc(added, func(own item) bool { return own.failure == it.failure && own.omitted == nil })
		}
	}
	return append(failures, restored...)
}

// hasUnlisted reports whether a failure's More is greater than its Omitted list accounts for.
func hasUnlisted(f checks.Failure) bool {
	listed := 0
	for _, other := range f.Omitted {
		listed += 1 + other.More
	}
	return f.More > listed
}

// unlistedKey is set for a cause that had more failures than were listed.
func unlistedKey(f checks.Failure) string {
	return digest.Short("group", f.Cause, f.Rule)
}

// causeSizeKey holds the number of failures of a cause.
func causeSizeKey(f checks.Failure) string {
	return digest.Short("size", f.Cause, f.Rule)
}

// toolCountKey holds the tool's own count of its failures.
func toolCountKey(r checks.Result) string {
	return digest.Short("count", r.Name, r.Counts.Unit)
}

// linesKey is set for a failed result whose lines of output were counted.
func linesKey(r checks.Result) string {
	return digest.Short("lines", r.Name)
}
