// Package plant finds the one-token bugs that can be planted in Go, Python, JavaScript and TypeScript.
package plant

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Bug replaces one token of a file.
type Bug struct {
	// File is relative to the project's root.
	File     string
	source   string
	offset   int
	from, to string
}

// Shuffled returns every bug for the files under root, in an order that the seed decides.
func Shuffled(root string, files []string, seed uint64) ([]Bug, error) {
	var bugs []Bug
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return nil, err
		}
		bugs = append(bugs, bugsIn(file, string(source))...)
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(bugs), func(i, j int) { bugs[i], bugs[j] = bugs[j], bugs[i] })
	return bugs, nil
}

func bugsIn(file, source string) []Bug {
	var bugs []Bug
	for offset, token := range tokens(file, source) {
		if to := replacement(token); to != "" {
			bugs = append(bugs, Bug{file, source, offset, token, to})
		}
	}
	return bugs
}

var swaps = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": "<=", "<=": "<", ">": ">=", ">=": ">",
	"+": "-", "-": "+", "*": "/", "/": "*", "+=": "-=", "-=": "+=", "++": "--", "--": "++",
	"&&": "||", "||": "&&", "and": "or", "or": "and",
	"true": "false", "false": "true", "True": "False", "False": "True",
}

// replacement returns "" for a token that has none.
func replacement(token string) string {
	if number, err := strconv.Atoi(token); err == nil {
		return strconv.Itoa(number + 1)
	}
	if quote := token[:1]; quote == `"` || quote == "'" {
		return quote + "X" + token[1:]
	}
	return swaps[token]
}

// Plant writes the file with the bug in it.
func (b Bug) Plant(root string) error {
	return os.WriteFile(filepath.Join(root, b.File), []byte(b.planted()), 0o644)
}

// Remove writes the file as it was.
func (b Bug) Remove(root string) error {
	return os.WriteFile(filepath.Join(root, b.File), []byte(b.source), 0o644)
}

func (b Bug) planted() string {
	return b.source[:b.offset] + b.to + b.source[b.offset+len(b.from):]
}

// Diff gives the place, and the line before and after.
func (b Bug) Diff() string {
	index := strings.Count(b.source[:b.offset], "\n")
	return fmt.Sprintf("%s:%d\n-%s\n+%s\n", b.File, index+1, strings.Split(b.source, "\n")[index], strings.Split(b.planted(), "\n")[index])
}
