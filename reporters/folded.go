package reporters

import (
	"slices"
	"strings"
	"unicode"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/similar"
)

const tagAlso = tagQuote + "  " + checks.Also

const (
	// maxSmallFold is the largest fold that still lists each of its failures, and maxNamedTests the same for a summary's tests.
	maxSmallFold, maxNamedTests = 24, 8
	// maxVariantDetail limits the lines of detail below a folded test.
	maxVariantDetail = 6
)

// foldedLines returns the lines below a fold: the failures that say something else than its first, and the
// names of the others. With all, it does not stop at a few examples.
func (e entry) foldedLines(free capacity, all bool) (variants, names []string) {
	var shown, named []entry
	if e.shape == findingShape {
		shown, named = e.findingVariants(free)
	} else {
		shown, named = e.examples(all)
	}
	for _, other := range shown {
		variants = append(variants, strings.Join(e.variantLines(other), "\n"))
	}
	// The names of many tests add nothing, unless they failed at other lines.
	hasOtherLines := len(named) <= maxSmallFold && slices.ContainsFunc(named, func(other entry) bool { return other.Place() != e.Place() })
	if notRunReason(e) == "" && (all || e.shape != testShape || e.failureCount() <= maxNamedTests || hasOtherLines) {
		names = e.nameLines(named, free)
	}
	return variants, names
}

// examples splits the folded failures into those to show and those to name.
func (e entry) examples(all bool) (shown, named []entry) {
	texts, names := []string{e.content()}, []string{e.Name}
	for _, other := range e.folded {
		texts, names = append(texts, other.content()), append(names, other.Name)
	}
	all = all || similar.Class(e.Message) == "" && areSeparateTests(names)
	chosen, seen := similar.Examples(texts, names), map[string]bool{texts[0]: true}
	named = make([]entry, 0, len(e.folded))
	for i, other := range e.folded {
		if slices.Contains(chosen, i+1) || all && !seen[texts[i+1]] && len(shown) < showLimit.lines {
			shown, seen[texts[i+1]] = append(shown, other), true
		} else {
			named = append(named, other)
		}
	}
	return shown, named
}

// testFunction captures the function of a test whose name starts with one, without its class and parameters.
var testFunction = lazyre.New(`^(?:[^/\[(]*[.#: ])?([tT]est[\pL_]*)`)

// areSeparateTests reports whether a few tests are different functions, and not the rows of a table. An
// assertion that they share is then in a helper whose caller the runner does not give, and each may have its own cause.
func areSeparateTests(names []string) bool {
	functions := map[string]bool{}
	for _, name := range names[:min(len(names), maxNamedTests+1)] {
		if m := testFunction().FindStringSubmatch(name); m != nil {
			functions[m[1]] = true
		}
	}
	return len(names) <= maxNamedTests && len(functions) == len(names)
}

// content is what a failure says. For a test, that includes its detail but not its callers.
func (e entry) content() string {
	if e.shape != testShape {
		return e.Message
	}
	return strings.Join(append([]string{e.Message}, slices.DeleteFunc(slices.Clone(e.Detail), isCallers)...), "\n")
}

func isCallers(line string) bool {
	return strings.HasPrefix(line, checks.CalledFrom)
}

// findingVariants splits the folded findings into those with another message, rarest first, and the rest.
// A large fold ignores digits, and shows only a few of those that differ only in them.
func (e entry) findingVariants(free capacity) (shown, named []entry) {
	counts, isLarge := map[string]int{}, len(e.folded) > maxSmallFold
	for _, other := range e.folded {
		words := withoutDigits(other.Message)
		if other.Message == e.Message || isLarge && words == withoutDigits(e.Message) {
			named = append(named, other)
		} else if counts[words]++; !isLarge || counts[words] <= free.lines/4 {
			shown = append(shown, other)
		}
	}
	slices.SortStableFunc(shown, func(a, b entry) int { return counts[withoutDigits(a.Message)] - counts[withoutDigits(b.Message)] })
	return shown[:min(len(shown), showLimit.lines)], named
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// variantLines gives a folded failure. Of a test, it leaves out what the fold's first has already said.
func (e entry) variantLines(other entry) []string {
	switch e.shape {
	case findingShape:
		return []string{clipMessage(tagAlso+sanitize(joinNonEmpty(" ", other.Place(), other.Message)), detailWidth)}
	case testShape:
	default:
		return []string{clipMessage(tagAlso+label(other.Name, 1)+" -- "+sanitize(other.description()), detailWidth)}
	}
	if end := slices.IndexFunc(other.Detail, func(line string) bool { return strings.HasPrefix(line, checks.Also) }); end >= 0 {
		other.Detail = other.Detail[:end]
	}
	other.Detail = slices.DeleteFunc(slices.Clone(other.Detail), func(line string) bool {
		isValue := strings.IndexAny(line, "+- ") == 0 && !slices.Equal(other.Detail, e.Detail)
		return isCallers(line) || slices.Contains(e.Detail, line) && !isValue
	})
	other.Message = withoutSharedStart(other.Message, e.Message)
	if other.Place() == e.Place() {
		other.Path = ""
	}
	head := joinNonEmpty(" -- ", label(other.Name, 1), sanitize(joinNonEmpty(": ", other.Place(), other.Message)))
	signs := map[byte]int{}
	other.Detail = slices.DeleteFunc(other.Detail, func(line string) bool {
		if isChange(line) {
			signs[line[0]]++
		}
		return isChange(line) && signs[line[0]] > maxVariantDetail/2
	})
	detail := other.detail("    ")
	return append([]string{clipMessage(tagAlso+head, maxWidth)}, detail[:min(len(detail), maxVariantDetail)]...)
}

// minSharedStart is the length from which it pays to leave out the start that two messages share.
const minSharedStart = 32

// withoutSharedStart drops the first clauses of a message if the earlier one has them too.
func withoutSharedStart(message, earlier string) string {
	if message == earlier {
		return ""
	}
	for end := min(len(message), len(earlier)) - 1; end >= minSharedStart; end-- {
		if message[end-1] == ' ' && strings.IndexByte(",:", message[end-2]) >= 0 && message[:end] == earlier[:end] && unicode.IsLetter(rune(message[end])) {
			return ellipsis + " " + message[end:]
		}
	}
	return message
}

// nameLines lists folded failures by name, and gives each other place once. A large fold gets fewer lines for this than a small one.
func (e entry) nameLines(others []entry, free capacity) []string {
	const rest = ", " + ellipsis
	limit, isLarge := 3+free.lines/20, len(e.folded) > maxSmallFold
	if isLarge {
		limit -= 2
	} else if e.shape == testShape {
		limit--
	}
	var lines []string
	files, places, seen := map[string]bool{e.Path: true}, map[string]bool{e.Place(): true}, map[string]bool{"": true, label(e.Name, 1): true}
	for _, other := range others {
		name, last := other.Name, len(lines)-1
		if !places[other.Place()] {
			name, places[other.Place()] = joinNonEmpty(" ", name, other.Place()), true
		}
		name = label(name, 1)
		switch {
		case seen[name]:
		case isLarge && e.shape == findingShape && files[other.Path] && free.lines < summaryLimit.lines:
		case last >= 0 && len(lines[last])+len(", ")+len(name)+len(rest) <= detailWidth:
			lines[last] += ", " + name
		case len(lines) < limit:
			lines = append(lines, tagAlso+name)
		default:
			lines[last] += rest
			return lines
		}
		files[other.Path], seen[name] = true, true
	}
	return lines
}
