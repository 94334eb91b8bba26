package prompt

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/lazyre"
)

// relevantPaths lists the paths that a pack's `when` is matched against.
func relevantPaths(ctx context.Context, root string, request Request) []string {
	changed, _ := git.Changed(ctx, root) // empty outside git
	paths := slices.Concat(changed, request.Touched, pathsIn(root, request.Task.Text+"\n"+request.Progress))
	for _, result := range request.Results {
		for _, failure := range result.Failures {
			if failure.Path != "" {
				paths = append(paths, failure.Path)
			}
		}
	}
	return paths
}

var (
	quoted = lazyre.New("`[^`\n]+`|\"[^\"\n]+\"")
	// pathSuffix matches a line number, test id, anchor or 's after a path.
	pathSuffix = lazyre.New(`(:|#|\(\d|['’]s$).*`)
)

// pathsIn finds the paths in prose, whether or not they exist. A word without a slash
// or dot counts only if it is a file, so "app" in a sentence is not a directory.
func pathsIn(root, text string) []string {
	text = strings.ReplaceAll(strings.NewReplacer(`\`, "/", "](", " ").Replace(text), strings.ReplaceAll(root, `\`, "/")+"/", "./")
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("`\"<>,;|“”，。、", r)
	})
	words = append(words, quoted().FindAllString(text, -1)...)
	slices.Sort(words)
	files := fileFinder{root: root}
	var paths []string
	for _, word := range slices.Compact(words) {
		word = pathSuffix().ReplaceAllString(strings.TrimLeft(word, "`\"'‘([{*@"), "")
		word = strings.TrimRight(word, "`\"'’)]}*.!?")
		if strings.ContainsAny(word, "/.") || files.isFile(word) {
			paths = append(paths, strings.TrimPrefix(path.Clean(word), "/"))
		}
	}
	return paths
}
