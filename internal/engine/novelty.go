package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// A finding's numbers are often lines, lengths or times, which move while the fault stays.
var number = lazyre.New(`\b\d[\w.]*`)

// minitest numbers its specs, so one more above gives each another name.
var ordinal = lazyre.New(`#test_\d{4}_`)

// FailureID is the same for a failure from run to run, although lines move and
// values change. Several failures may share one.
func FailureID(r checks.Result, f checks.Failure) string {
	id := string(r.Kind) + " " + r.Name
	switch {
	case r.Kind == checks.Routes || r.Kind == checks.DOM:
		return id
	case f.Name != "":
		return id + ": " + ordinal().ReplaceAllString(f.Name, "#test_")
	case f.Rule != "" || r.Kind == checks.Lint:
		return fmt.Sprintf("%s: %s %s %s", id, f.Path, f.Rule, number().ReplaceAllString(f.Message, "N"))
	default:
		return id + ": " + f.Path
	}
}

// Known counts the failures of one run, so that a later run's can be told from them.
type Known map[string]int

// KnownOf takes stock of the results' failures.
func KnownOf(results []checks.Result) Known {
	known := Known{}
	for _, r := range results {
		known.add(r, signsOf(r))
	}
	return known
}

func (k Known) add(r checks.Result, signs []sign) {
	for _, s := range signs {
		k[s.id] += s.count
		k[s.likeness] += s.count
	}
	for _, f := range failuresOf(r) {
		k[sizeKey(f)] += 1 + f.More
		if hasUnlisted(f) {
			k[unlistedKey(f)]++
		}
		k[linesKey(r)] = 1
	}
	if r.Status == checks.Fail && r.Counts.Failed > 0 {
		k[countKey(r)] = r.Counts.Failed
	}
}

// MarkNew marks the failures that are not known, and no other. It puts them
// first, with those that were omitted or not quoted, so that a summary shows them.
func (k Known) MarkNew(r *checks.Result) (found bool) {
	news := k.mark(r)
	if len(r.Failures) > 0 && (r.Kind == checks.Tests || r.Kind == checks.Lint) {
		quoteFirst(r.Failures, news)
		r.Failures = withOmitted(r.Failures, news)
		var marked, others []checks.Failure
		for _, f := range r.Failures {
			if f.New {
				marked = append(marked, f)
			} else {
				others = append(others, f)
			}
		}
		r.Failures = slices.Concat(marked, others)
	}
	return len(news) > 0
}

// mostBroughtUp is more than a summary has lines for.
const mostBroughtUp = 30

// quoteFirst starts each excerpt with its new lines.
func quoteFirst(failures []checks.Failure, news []sign) {
	lines := map[int][]string{}
	for _, s := range news {
		if s.line != "" && len(lines[s.position]) < mostBroughtUp {
			lines[s.position] = append(lines[s.position], s.line)
		}
	}
	for position, added := range lines {
		if f := &failures[position]; !slices.Contains(added, f.Message) {
			old := slices.DeleteFunc(slices.Concat([]string{f.Message}, f.Detail), func(line string) bool {
				return slices.Contains(added, line) || exitStatus().MatchString(line)
			})
			f.Message, f.Detail = added[0], slices.Concat(added[1:], old)
		}
	}
}

// withOmitted adds the new failures that another only counts, and moves the mark from that one to them.
func withOmitted(failures []checks.Failure, news []sign) []checks.Failure {
	var added []checks.Failure
	for _, s := range news {
		if counter := &failures[s.position]; s.omitted != nil && len(added) < mostBroughtUp && counter.More > 0 {
			f := *s.omitted
			f.New, f.More, f.Cause = true, 0, counter.Cause
			added = append(added, f)
			counter.More--
			counter.New = slices.ContainsFunc(news, func(own sign) bool { return own.position == s.position && own.omitted == nil })
		}
	}
	return append(failures, added...)
}

// mark sets New on each failure with a sign that is not known, and returns those
// signs. Where more share an id than before, the new ones are those least like the old.
func (k Known) mark(r *checks.Result) (news []sign) {
	signs, failures, now := signsOf(*r), failuresOf(*r), Known{}
	now.add(*r, signs)
	grew := func(key string) bool { return k[key] > 0 && now[key] > k[key] }
	for _, s := range slices.Backward(signs) {
		f := failures[s.position]
		// Several excerpts are each a failure that the parser could tell from the others.
		byLines := s.hasLines && k[linesKey(*r)] > 0 && (len(failures) == 1 || len(f.Output) > 0)
		if byLines != (s.line != "") {
			continue
		}
		// One that was only counted before may have moved up into the list.
		if k[unlistedKey(f)] > 0 && !grew(sizeKey(f)) {
			continue
		}
		if n := min(s.count, now[s.id]-k[s.id], now[s.likeness]-k[s.likeness]); n > 0 {
			now[s.id] -= n
			now[s.likeness] -= n
			news = append(news, s)
		}
	}
	slices.Reverse(news)
	if len(news) == 0 { // what is only counted can still be more than before
		if i := slices.IndexFunc(failures, func(f checks.Failure) bool { return hasUnlisted(f) && grew(sizeKey(f)) }); i >= 0 {
			news = []sign{{position: i}}
		} else if grew(countKey(*r)) {
			news = []sign{{position: len(failures) - 1}}
		}
	}
	r.Failures = slices.Clone(r.Failures)
	for i := range r.Failures {
		r.Failures[i].New = false
	}
	for _, s := range news {
		if len(r.Failures) > 0 {
			r.Failures[s.position].New = true
		}
	}
	return news
}

// hasUnlisted reports whether a failure counts more others than it lists.
func hasUnlisted(f checks.Failure) bool {
	listed := 0
	for _, other := range f.Omitted {
		listed += 1 + other.More
	}
	return f.More > listed
}

// unlistedKey is known for a cause with failures that were only counted.
func unlistedKey(f checks.Failure) string {
	return key("group", f.Cause, f.Rule)
}

// sizeKey counts all the failures of a cause.
func sizeKey(f checks.Failure) string {
	return key("size", f.Cause, f.Rule)
}

// countKey holds the tool's own count of its failures.
func countKey(r checks.Result) string {
	return key("count", r.Name, r.Counts.Unit)
}

// linesKey is known for a failed result whose lines were counted.
func linesKey(r checks.Result) string {
	return key("lines", r.Name)
}

// key is short, since the hooks store these.
func key(parts ...string) string {
	return digest([]byte(strings.Join(parts, "\x00")))[:16]
}

// failuresOf gives a failed result at least one failure, and any other none.
func failuresOf(r checks.Result) []checks.Failure {
	switch {
	case r.Status != checks.Fail:
		return nil
	case len(r.Failures) == 0:
		return []checks.Failure{{}}
	default:
		return r.Failures
	}
}

// markNew marks the failures that the previous run did not have. A run that
// came to no verdict is nothing to compare with.
func markNew(results, previous []checks.Result) {
	if len(previous) == 0 || slices.ContainsFunc(previous, func(r checks.Result) bool { return r.Status == checks.Error || r.NotRun }) {
		return
	}
	known := KnownOf(previous)
	for i := range results {
		known.mark(&results[i])
	}
}
