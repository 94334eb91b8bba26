package scaffold

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

// unignored gives, as patterns for the root's .gitignore, what the project
// generates and nothing ignores yet.
func (p project) unignored(ctx context.Context, root string) []string {
	here := folder{ctx: ctx, root: root, dir: p.dir}
	var written []string // for where there is no git to ask
	for line := range strings.Lines(here.text(".gitignore")) {
		written = append(written, strings.Trim(line, "!/* \n"))
	}
	examples := make([]string, len(p.generated))
	for i, pattern := range p.generated {
		if strings.HasSuffix(pattern, "/") {
			pattern += "*"
		}
		examples[i] = strings.ReplaceAll(strings.TrimPrefix(pattern, "/"), "*", "x")
	}
	ignored := git.Ignored(ctx, here.abs(""), examples)
	var patterns []string
	for i, pattern := range p.generated {
		switch {
		case slices.Contains(ignored, examples[i]), slices.Contains(written, strings.Trim(pattern, "/*")):
		case strings.HasPrefix(pattern, "/"):
			patterns = append(patterns, strings.TrimSuffix(path.Join("/", globLiteral(p.dir)), "/")+pattern)
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
