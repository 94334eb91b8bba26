package prompt

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/lazyre"
)

// subjectsOf lists the paths that the work is about, which a pack's `when` is held against.
func subjectsOf(ctx context.Context, root string, request Request) []string {
	changed, _ := git.Changed(ctx, root) // outside git, nothing tells
	subjects := slices.Concat(changed, request.Touched, pathsIn(root, request.Task.Text+"\n"+request.Progress))
	for _, result := range request.Results {
		for _, failure := range result.Failures {
			if failure.Path != "" {
				subjects = append(subjects, failure.Path)
			}
		}
	}
	return subjects
}

var (
	quoted = lazyre.New("`[^`\n]+`|\"[^\"\n]+\"")
	// A line, a test's id, an anchor or a possessive may follow a path.
	pathSuffix = lazyre.New(`(:|#|\(\d|['’]s$).*`)
)

// pathsIn finds what prose names as a file or folder, whether or not it exists
// yet. A bare word counts only as a file's name: "app" in a sentence is no folder.
func pathsIn(root, text string) []string {
	text = strings.NewReplacer(`\`, "/", "](", " ").Replace(strings.ReplaceAll(text, root+string(filepath.Separator), "./"))
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("`\"<>,;|“”，。、", r)
	})
	words = append(words, quoted().FindAllString(text, -1)...)
	slices.Sort(words)
	files := newFinder(root)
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
