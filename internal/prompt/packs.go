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

// Pack is a [[packs]] table as a prompt holds it.
type Pack struct {
	config.Pack
	Text string
	// Cut is set when max_tokens left something out.
	Cut bool
}

// AllPacks loads every pack, whatever its conditions, and says what is wrong with them.
func AllPacks(ctx context.Context, cfg *config.Config) (packs []Pack, problems []string) {
	return newLibrary(cfg).load(ctx, func(config.Pack) bool { return true })
}

func relevantPacks(ctx context.Context, cfg *config.Config, request Request) (text string, problems []string) {
	l := newLibrary(cfg)
	if task, err := os.Stat(request.Task.File); err == nil {
		l.task = task
	}
	var subjects []string
	if slices.ContainsFunc(cfg.Packs, func(pack config.Pack) bool { return len(pack.When) > 0 }) {
		subjects = subjectsOf(ctx, cfg.Root, request)
	}
	packs, problems := l.load(ctx, func(pack config.Pack) bool {
		return (len(pack.Roles) == 0 || slices.Contains(pack.Roles, string(request.Role))) &&
			(len(pack.When) == 0 || slices.ContainsFunc(subjects, inputs.Matcher(pack.When)))
	})
	var texts []string
	for _, pack := range packs {
		texts = append(texts, pack.Text)
	}
	return join(texts...), problems
}

// library reads the packs of one prompt, in which no file stands twice.
type library struct {
	config   *config.Config
	finder   *finder
	task     os.FileInfo
	included map[string]bool
}

func newLibrary(cfg *config.Config) *library {
	return &library{config: cfg, finder: newFinder(cfg.Root), included: map[string]bool{}}
}

// load gives the wanted packs, those without `when` first. It checks the globs
// of the others too, since a mistyped `when` would never be wanted.
func (l *library) load(ctx context.Context, wanted func(config.Pack) bool) (packs []Pack, problems []string) {
	for _, conditional := range []bool{false, true} {
		for i, pack := range l.config.Packs {
			if conditional != (len(pack.When) > 0) {
				continue
			}
			report := func(format string, args ...any) {
				place := fmt.Sprintf("%s: [[packs]] #%d: ", filepath.Base(l.config.File), i+1)
				problems = append(problems, place+fmt.Sprintf(format, args...))
			}
			files := l.filesOf(ctx, pack, report)
			if wanted(pack) {
				packs = append(packs, l.read(pack, files, report))
			}
		}
	}
	return packs, problems
}

func (l *library) filesOf(ctx context.Context, pack config.Pack, report func(string, ...any)) []string {
	files, unmatched := l.finder.find(ctx, pack.Files)
	if err := l.finder.unlisted; err != nil && len(unmatched) > 0 {
		report("files: %s", phrase.Line(strings.Join(strings.Fields(err.Error()), " ")))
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

func (l *library) read(pack config.Pack, files []string, report func(string, ...any)) Pack {
	var documents []document
	taken := map[string]bool{}
	for _, file := range files {
		location, target := filepath.Join(l.config.Root, file), l.target(file)
		if info, err := os.Stat(location); l.included[target] || taken[target] || err == nil && os.SameFile(info, l.task) {
			continue
		}
		taken[target] = true
		text, err := markdown.ReadFile(location)
		if err != nil {
			report("files: %v, or exclude it with %q", err, "!"+file)
			continue
		}
		documents = append(documents, document{name: file, text: text})
	}
	text, whole := fit(documents, pack.MaxTokens)
	for _, d := range documents[:whole] {
		l.included[l.target(d.name)] = true
	}
	return Pack{Pack: pack, Text: text, Cut: whole < len(documents)}
}

// target is the same for a file and the links to it, as from AGENTS.md to CLAUDE.md.
func (l *library) target(file string) string {
	if target, err := filepath.EvalSymlinks(filepath.Join(l.config.Root, file)); err == nil {
		return target
	}
	return file
}
