// Package scaffold reads a project and drafts its checks.toml. It runs none of
// the project's code.
package scaffold

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
)

// maxProjects keeps the draft of a large monorepo short enough to read.
const maxProjects = 30

// stack is a language or build tool.
type stack struct {
	// manifests are globs of the files that make a folder a project.
	manifests []string
	// sources do so at the root alone, for a project that has no manifest.
	sources []string
	inspect func(*folder) project
}

func stacks() []stack {
	return []stack{
		{manifests: []string{"Gemfile"}, sources: []string{"Rakefile", "bin/rails", "{test,spec}/*.rb"}, inspect: inspectRuby},
		{manifests: pythonManifests, sources: []string{"*.py", "{test,tests}/*.py"}, inspect: inspectPython},
		{manifests: []string{"composer.json", "phpunit.xml{,.dist}"}, sources: []string{"{,public/}index.php"}, inspect: inspectPHP},
		{manifests: []string{"go.mod"}, inspect: inspectGo},
		{manifests: []string{"Cargo.toml"}, inspect: inspectRust},
		{manifests: []string{"pom.xml", "{build,settings}.gradle{,.kts}"}, inspect: inspectJVM},
		{manifests: []string{"package.json"}, inspect: inspectNode},
	}
}

// project is what one stack found in one folder.
type project struct {
	// label names the framework, or else the language.
	label, dir  string
	tests, lint []command
	site        *site
	// generated are .gitignore patterns for what the checks write.
	generated []string
	// rewritten are files that a tool writes although git should track them,
	// and that no check reads.
	rewritten []string
	notes     []string
}

// command is a [[tests]] or [[lint]] table.
type command struct {
	name, run string
	// inputs are for a tool without settings. One with settings takes files, and the default inputs.
	inputs, files            []string
	allowEmpty, failOnOutput bool
	env                      map[string]string
}

// site is a [[servers]] table, and the checks that visit it.
type site struct {
	name, run string
	// port is set when the server cannot be given one.
	port string
	// slow is set when a cold start may outlast the default time-out.
	slow   bool
	env    map[string]string
	routes []route
	// pages need a browser to show whether they work.
	pages []route
}

func (p *project) addTests(name, run string, exist bool) {
	p.tests = append(p.tests, command{name: name, run: run, allowEmpty: !exist})
}

func (p *project) addLint(name, run string) {
	p.lint = append(p.lint, command{name: name, run: run})
}

func (p *project) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p project) empty() bool {
	return len(p.tests)+len(p.lint) == 0 && p.site == nil
}

// Draft is a configuration for one project.
type Draft struct {
	// Text is the checks.toml.
	Text string
	// Found has a line for each project or sub-project that got checks.
	Found []string
	// Generated are .gitignore patterns for what the checks write and git does
	// not yet ignore. Without them each run would outdate its own result.
	Generated []string
	// Notes say what is left for the user to do.
	Notes []string
}

// Read drafts the configuration of the project in the absolute folder root.
func Read(ctx context.Context, root string) (Draft, error) {
	files, err := inputs.List(ctx, root)
	if err != nil {
		return Draft{}, err
	}
	projects, notes := inspect(ctx, root, ownFiles(files))
	draft := Draft{Text: render(projects), Notes: notes}
	for _, p := range projects {
		draft.Found = append(draft.Found, p.describe())
		for _, pattern := range p.unignored(ctx, root) {
			if !slices.Contains(draft.Generated, pattern) {
				draft.Generated = append(draft.Generated, pattern)
			}
		}
	}
	return draft, ctx.Err()
}

func inspect(ctx context.Context, root string, files []string) (projects []project, notes []string) {
	for _, s := range stacks() {
		for _, f := range s.folders(ctx, root, files) {
			p := s.inspect(f)
			for _, note := range slices.Concat(f.problems, p.notes) {
				notes = append(notes, prefixed(f.dir, ": ", note))
			}
			if p.dir = f.dir; !p.empty() {
				projects = append(projects, p)
			}
		}
	}
	p := inspectMake(&folder{ctx: ctx, root: root, files: files, all: files}, projects)
	if notes = append(notes, p.notes...); !p.empty() {
		projects = append(projects, p)
	}
	slices.SortStableFunc(projects, func(a, b project) int { return strings.Compare(a.dir, b.dir) })
	if len(projects) > maxProjects {
		notes = append(notes, fmt.Sprintf("%d sub-projects, from %s on, are past the limit of %d; add them by hand, or run `verify init` in each",
			len(projects)-maxProjects, projects[maxProjects].dir, maxProjects))
		projects = projects[:maxProjects]
	}
	return projects, notes
}

func (p project) describe() string {
	var parts []string
	for _, c := range slices.Concat(p.tests, p.lint) {
		parts = append(parts, c.name)
	}
	if p.site != nil {
		parts = append(parts, "a server")
		if routes, _ := sortOut(p.site.routes); len(routes) > 0 {
			parts = append(parts, phrase.Count(len(routes), "route"))
		}
		if pages, _ := sortOut(p.site.pages); len(pages) > 0 {
			parts = append(parts, phrase.Count(len(pages), "page"))
		}
	}
	return p.title() + ": " + strings.Join(parts, ", ")
}

func (p project) title() string {
	if p.dir == "" {
		return p.label
	}
	return p.label + " in " + p.dir
}

func prefixed(prefix, separator, text string) string {
	if prefix == "" {
		return text
	}
	return prefix + separator + text
}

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
