package prompt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/markdown"
	"github.com/verify/verify/internal/phrase"
)

// Pack is a [[packs]] table with its rendered text.
type Pack struct {
	config.Pack
	Text string
	// Cut is set when max_tokens left something out.
	Cut bool
}

// AllPacks loads every pack, ignoring `when` and `roles`, and returns warnings about them.
func AllPacks(ctx context.Context, cfg *config.Config) (packs []Pack, problems []string) {
	return newPackLoader(cfg).load(ctx, func(config.Pack) bool { return true })
}

func relevantPacks(ctx context.Context, cfg *config.Config, request Request) (text string, problems []string) {
	l := newPackLoader(cfg)
	l.task, _ = os.Stat(request.Task.File) // nil if the task is not a file
	var paths []string
	if slices.ContainsFunc(cfg.Packs, func(pack config.Pack) bool { return len(pack.When) > 0 }) {
		paths = relevantPaths(ctx, cfg.Root, request)
	}
	packs, problems := l.load(ctx, func(pack config.Pack) bool {
		return (len(pack.Roles) == 0 || slices.Contains(pack.Roles, string(request.Role))) &&
			(len(pack.When) == 0 || slices.ContainsFunc(paths, inputs.Matcher(pack.When)))
	})
	var texts []string
	for _, pack := range packs {
		texts = append(texts, pack.Text)
	}
	return join(texts...), problems
}

// packLoader reads the packs of one prompt, and includes each file only once.
type packLoader struct {
	config   *config.Config
	finder   *fileFinder
	task     os.FileInfo
	included map[string]bool
}

func newPackLoader(cfg *config.Config) *packLoader {
	return &packLoader{config: cfg, finder: &fileFinder{root: cfg.Root, listed: map[string][]string{}}, included: map[string]bool{}}
}

// load returns the wanted packs, those without `when` first. It also checks the globs
// of the unwanted ones, because a typo in `when` makes a pack unwanted.
func (l *packLoader) load(ctx context.Context, wanted func(config.Pack) bool) (packs []Pack, problems []string) {
	for _, conditional := range []bool{false, true} {
		for i, pack := range l.config.Packs {
			if conditional != (len(pack.When) > 0) {
				continue
			}
			report := func(format string, args ...any) {
				prefix := fmt.Sprintf("%s: [[packs]] #%d: ", l.config.BaseName(), i+1)
				problems = append(problems, prefix+fmt.Sprintf(format, args...))
			}
			files := l.filesOf(ctx, pack, report)
			if wanted(pack) {
				packs = append(packs, l.read(pack, files, report))
			}
		}
	}
	return packs, problems
}

func (l *packLoader) filesOf(ctx context.Context, pack config.Pack, report func(string, ...any)) []string {
	files, unmatched := l.finder.find(ctx, pack.Files)
	if err := l.finder.listErr; err != nil && len(unmatched) > 0 {
		report("files: %s", phrase.OneLine(strings.Join(strings.Fields(err.Error()), " ")))
		return files
	}
	for _, glob := range unmatched {
		report("files: no file matches %q; correct the glob, which starts from the project's root", glob)
	}
	_, unmatched = l.finder.find(ctx, pack.When)
	for _, glob := range unmatched {
		report("when: no file matches %q; correct the glob, unless those files are yet to be written", glob)
	}
	return files
}

func (l *packLoader) read(pack config.Pack, files []string, report func(string, ...any)) Pack {
	var documents []document
	inPack := map[string]bool{}
	for _, file := range files {
		location, target := filepath.Join(l.config.Root, file), l.realPath(file)
		if info, _ := os.Stat(location); l.included[target] || inPack[target] || os.SameFile(info, l.task) {
			continue
		}
		inPack[target] = true
		text, err := markdown.ReadFile(location)
		if err != nil {
			report("files: %v, or exclude it with %q", err, "!"+file)
			continue
		}
		documents = append(documents, document{name: file, text: text})
	}
	text, whole := renderWithin(documents, pack.MaxTokens)
	for _, d := range documents[:whole] {
		l.included[l.realPath(d.name)] = true
	}
	return Pack{Pack: pack, Text: text, Cut: whole < len(documents)}
}

// realPath resolves symbolic links, such as one from AGENTS.md to CLAUDE.md.
func (l *packLoader) realPath(file string) string {
	if target, err := filepath.EvalSymlinks(filepath.Join(l.config.Root, file)); err == nil {
		return target
	}
	return file
}
