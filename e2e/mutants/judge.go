//go:build linux

package main

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What can be wrong with a trial.
const (
	wrongVerdict = "wrong verdict"
	noTest       = "no failed test"
	noPlace      = "no place"
	padded       = "padded"
)

const (
	// mostRepeats is how many lines may have one place, or in one entry one wording.
	mostRepeats = 4
	// longLine is the length from which a line may not be there twice.
	longLine = 60
	// cutName is how much of a test's name must be left, at its start or its end.
	cutName = 20
)

var (
	placePattern = regexp.MustCompile(`([\w@./-]+\.\w+):(\d+)`)
	valuePattern = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" + `|\d+`)
)

// faults judges the verdict, and the summary too if tests failed.
func (t trial) faults(project fs.FS) []string {
	var found []string
	if t.passed != t.truth.Passed {
		found = append(found, wrongVerdict)
	}
	if len(t.truth.Failed) == 0 {
		return found
	}
	if !namesOneOf(t.summary, t.truth.Failed) {
		found = append(found, noTest)
	}
	if !hasPlace(t.summary, project) {
		found = append(found, noPlace)
	}
	if isPadded(t.summary) {
		found = append(found, padded)
	}
	return found
}

// namesOneOf reports whether a FAIL line has one of the tests before its place and message.
func namesOneOf(summary string, tests []string) bool {
	var names strings.Builder
	for line := range strings.Lines(summary) {
		if rest, ok := strings.CutPrefix(line, "FAIL "); ok {
			name, _, _ := strings.Cut(rest, " -- ")
			names.WriteString(name + "\n")
		}
	}
	return slices.ContainsFunc(tests, func(test string) bool {
		letters := []rune(strings.Join(strings.Fields(test), " "))
		pattern := `(^|\W)` + regexp.QuoteMeta(string(letters)) + `\W`
		if len(letters) > cutName {
			start, end := string(letters[:cutName]), string(letters[len(letters)-cutName:])
			pattern += `|` + regexp.QuoteMeta(start) + `.*(…|\.\.\.)|(…|\.\.\.).*` + regexp.QuoteMeta(end)
		}
		return regexp.MustCompile(pattern).MatchString(names.String())
	})
}

// hasPlace reports whether the summary has a path:line that exists among the project's own files.
func hasPlace(summary string, project fs.FS) bool {
	return slices.ContainsFunc(placePattern.FindAllStringSubmatch(summary, -1), func(place []string) bool {
		content, err := fs.ReadFile(project, path.Clean(place[1]))
		line, _ := strconv.Atoi(place[2])
		return err == nil && !strings.Contains(place[1], "node_modules/") && line >= 1 && line <= bytes.Count(content, []byte("\n"))+1
	})
}

func isPadded(summary string) bool {
	places, wordings, lines := map[string]int{}, map[string]int{}, map[string]int{}
	for line := range strings.Lines(summary) {
		line = strings.Trim(line, " |\t\n")
		if strings.HasPrefix(line, "FAIL ") {
			clear(wordings) // another place has other values
		}
		wording := valuePattern.ReplaceAllString(line, "0")
		if !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "+ ") { // the fields of a diff look alike
			wordings[wording]++
		}
		lines[line]++
		if wordings[wording] > mostRepeats || len(line) >= longLine && lines[line] > 1 {
			return true
		}
		for _, place := range slices.Compact(slices.Sorted(slices.Values(placePattern.FindAllString(line, -1)))) {
			if places[place]++; places[place] > mostRepeats {
				return true
			}
		}
	}
	return false
}
