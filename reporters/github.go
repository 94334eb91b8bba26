package reporters

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
)

// maxAnnotations is how many annotations of each level GitHub shows for one step.
const maxAnnotations = 10

// candidate is an annotation that may be shown.
type candidate struct {
	text    string
	warning bool
	// repeat counts the check's earlier failures with the same cause, and turn those with the same repeat.
	repeat, turn int
}

// GitHub writes workflow annotations for the failures and warnings, and then the
// summary. dir is the project's path from the repository's root, with forward slashes.
func GitHub(w io.Writer, results []checks.Result, dir string) error {
	var out strings.Builder
	all := candidates(results, dir)
	shown := chooseShown(all)
	for _, i := range shown {
		out.WriteString(all[i].text)
	}
	if left := len(all) - len(shown); left > 0 {
		out.WriteString(annotation("notice", strconv.Itoa(left)+" more not annotated; --format json lists all", property("title", "verify")))
	}
	// The runner executes "##[command]" anywhere in a line (actions/runner#4692).
	out.WriteString(strings.ReplaceAll(Summary(results), "##[", "## ["))
	_, err := io.WriteString(w, out.String())
	return err
}

func candidates(results []checks.Result, dir string) []candidate {
	type group struct {
		check, cause string
		repeat       int
		warning      bool
	}
	var all []candidate
	repeats, turns, warned := map[group]int{}, map[group]int{}, map[string]bool{"": true}
	for _, r := range results {
		// All paths of one table in checks.toml count as one check.
		check := string(r.Kind) + " " + cmp.Or(r.Check, r.Name)
		for _, f := range failuresOf(r) {
			cause := group{check: check, cause: cmp.Or(f.Cause, f.Rule, f.Place(), f.Message), warning: f.Minor}
			round := group{check: check, repeat: repeats[cause], warning: f.Minor}
			all = append(all, candidate{failureAnnotation(r, f, dir), f.Minor, repeats[cause], turns[round]})
			repeats[cause]++
			turns[round]++
		}
		for _, warning := range slices.Concat([]string{staleNote(r)}, knownWarnings(r.Known), r.Warnings) {
			if !warned[warning] {
				warned[warning] = true
				all = append(all, candidate{text: annotation("warning", sanitize(warning), property("title", r.Name)), warning: true, repeat: -1})
			}
		}
	}
	return all
}

// chooseShown returns the sorted indexes of the annotations to show. It prefers verify's
// own warnings, interleaves the checks, and shows every cause once before any twice.
func chooseShown(all []candidate) []int {
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(all[a].repeat-all[b].repeat, all[a].turn-all[b].turn) })
	taken := map[bool]int{}
	order = slices.DeleteFunc(order, func(i int) bool {
		taken[all[i].warning]++
		return taken[all[i].warning] > maxAnnotations
	})
	slices.Sort(order)
	return order
}

func failureAnnotation(r checks.Result, f checks.Failure, dir string) string {
	level := "error"
	if f.Minor {
		level = "warning"
	}
	var file, line string
	if place := path.Join(dir, f.Path); f.Path != "" && !path.IsAbs(f.Path) && filepath.IsLocal(place) {
		file = property("file", place)
		if f.Line > 0 {
			line = property("line", strconv.Itoa(f.Line))
		}
	}
	return annotation(level, failureText(r, f), file, line, property("title", f.Name))
}

func annotation(level, message string, properties ...string) string {
	message = strings.NewReplacer("%", "%25", "\n", "%0A").Replace(message)
	return "::" + level + " " + joinNonEmpty(",", properties...) + "::" + message + "\n"
}

func property(key, value string) string {
	return key + "=" + strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(sanitize(value))
}
