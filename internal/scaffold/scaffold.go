// Package scaffold reads a project and drafts its checks.toml. It runs none of
// the project's code.
package scaffold

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	check "github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/textfile"
)

// maxProjects keeps the draft of a large monorepo short enough to read.
const maxProjects = 30

// stack is a language or build tool.
type stack struct {
	// manifests are globs of the files that make a folder a project.
	manifests []string
	// sources are globs that make the root a project when there is no manifest.
	sources []string
	// code are globs of the files in which a server may name an address.
	code    []string
	inspect func(*source.Folder) project
}

var stacks = []stack{
	{manifests: []string{"Gemfile"}, sources: []string{"Rakefile", "bin/rails", "{test,spec}/*.rb"}, code: []string{"config/**/*.rb"}, inspect: inspectRuby},
	{manifests: pythonManifests, sources: []string{"*.py", "{test,tests}/*.py"}, code: []string{"**/*.py"}, inspect: inspectPython},
	{manifests: []string{"composer.json", "phpunit.xml{,.dist}"}, sources: []string{"{,public/}index.php"}, code: []string{"config/*.php"}, inspect: inspectPHP},
	{manifests: []string{"go.mod"}, code: []string{"**/*.go"}, inspect: inspectGo},
	{manifests: []string{"Cargo.toml"}, inspect: inspectRust},
	{manifests: []string{"pom.xml", "{build,settings}.gradle{,.kts}"}, inspect: inspectJVM},
	{manifests: []string{"package.json"}, code: nodeCode, inspect: inspectNode},
}

// project is what one stack found in one folder.
type project struct {
	// label names the framework, or else the language.
	label, dir  string
	tests, lint []command
	site        *site
	suite       *suite
	// companion is an API that shares the package of a front end.
	companion *project
	// generated are .gitignore patterns for what the checks write.
	generated []string
	// toolEdited are tracked files that a tool edits and no check reads.
	toolEdited []string
	notes      []string
}

// command is a [[tests]] or [[lint]] table.
type command struct {
	name, run, focus string
	// Both select what {files} expands to. A tool with a configuration file uses files, so that this file stays an input.
	inputs, files            []string
	allowEmpty, failOnOutput bool
	env                      map[string]string
	server                   *site
	needs                    []string
	// disabled is the reason why the table is commented out.
	disabled string
}

func (c *command) setEnv(name, value string) {
	if c.env == nil {
		c.env = map[string]string{}
	}
	c.env[name] = value
}

func (p *project) addTests(name, run string, hasTests bool) {
	p.tests = append(p.tests, command{name: name, run: run, allowEmpty: !hasTests})
}

func (p *project) addFocus(root string) {
	for i, c := range p.tests {
		p.tests[i].focus = focus.Suggest(root, check.Settings{Run: c.run, Dir: p.dir, Env: c.env})
	}
}

func (p *project) addLint(name, run string) {
	p.lint = append(p.lint, command{name: name, run: run})
}

func (p *project) addNote(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p project) isEmpty() bool {
	return len(p.tests)+len(p.lint) == 0 && p.site == nil
}

// Draft is a configuration for one project.
type Draft struct {
	// Text is the checks.toml.
	Text string
	// Found has a line for each project or sub-project that got checks.
	Found []string
	// Generated are .gitignore patterns for files that the checks write and git does not ignore yet.
	// Without them, each run would make its own result stale.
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
	projects, notes := inspect(ctx, root, source.OwnFiles(files))
	draft := Draft{Text: strings.ToValidUTF8(render(projects), "\uFFFD"), Notes: notes}
	for _, p := range projects {
		draft.Found = append(draft.Found, p.describe())
		for _, pattern := range p.missingIgnores(ctx, root) {
			if !slices.Contains(draft.Generated, pattern) {
				draft.Generated = append(draft.Generated, pattern)
			}
		}
	}
	return draft, ctx.Err()
}

func inspect(ctx context.Context, root string, files []string) (projects []project, notes []string) {
	for _, s := range stacks {
		for _, f := range source.Projects(ctx, root, files, s.manifests, s.sources) {
			p := s.inspect(f)
			for at := &p; at != nil; at = at.companion {
				if at.dir = f.Dir; at.site != nil {
					at.site.folder, at.site.code = f, s.code
				}
				projects = append(projects, *at)
			}
		}
	}
	for _, f := range source.Projects(ctx, root, files, []string{procfileName}, nil) {
		added, procfileNotes := applyProcfile(f, projects)
		projects, notes = append(projects, added...), append(notes, procfileNotes...)
	}
	projects = append(projects, inspectMake(source.New(ctx, root, files), slices.DeleteFunc(slices.Clone(projects), project.isEmpty)))
	slices.SortStableFunc(projects, func(a, b project) int { return strings.Compare(a.dir, b.dir) })
	projects, notes = limit(projects, notes)

	sites := nameSites(projects)
	linkSites(sites)
	for i := range projects {
		projects[i].addSuite(sites)
		projects[i].addFocus(root)
		notes = append(notes, projects[i].allNotes()...)
	}
	return slices.DeleteFunc(projects, project.isEmpty), notes
}

// limit drops the projects after the first maxProjects that have checks.
func limit(projects []project, notes []string) ([]project, []string) {
	found := slices.DeleteFunc(slices.Clone(projects), project.isEmpty)
	if len(found) <= maxProjects {
		return projects, notes
	}
	return found[:maxProjects], append(notes, fmt.Sprintf("%d sub-projects, from %s on, are past the limit of %d; add them by hand, or run `verify init` in each",
		len(found)-maxProjects, found[maxProjects].dir, maxProjects))
}

func (p project) allNotes() []string {
	notes := slices.Clone(p.notes)
	if p.site != nil {
		if notes = append(notes, p.site.notes...); len(p.site.outside) > 0 {
			notes = append(notes, p.site.outsideWarning()+"; to check them against your present code, point them at a server in [[servers]]")
		}
	}
	for i := range notes {
		if p.dir != "" {
			notes[i] = p.dir + ": " + notes[i]
		}
	}
	return notes
}

func (p project) describe() string {
	var parts []string
	for _, c := range slices.Concat(p.tests, p.lint) {
		if c.disabled == "" {
			parts = append(parts, c.name)
		}
	}
	if p.site != nil {
		for _, b := range p.site.builds {
			parts = append(parts, b.name)
		}
		if needed := p.site.neededServers(); len(needed) > 0 {
			parts = append(parts, "a server that needs "+strings.Join(needed, " and "))
		} else {
			parts = append(parts, "a server")
		}
		if paths, _ := routes.Select(p.site.routes); len(paths) > 0 {
			parts = append(parts, phrase.Count(len(paths), "route"))
		}
		if pages, _ := routes.Select(p.site.pages); len(pages) > 0 {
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

// missingIgnores returns patterns for the root's .gitignore that cover generated files not yet ignored.
func (p project) missingIgnores(ctx context.Context, root string) []string {
	dir := filepath.Join(root, p.dir)
	var listed []string // the fallback outside a git repository
	for line := range strings.Lines(textfile.ReadRegular(filepath.Join(dir, ".gitignore"))) {
		listed = append(listed, strings.Trim(line, "!/* \n"))
	}
	examples := make([]string, len(p.generated))
	for i, pattern := range p.generated {
		if strings.HasSuffix(pattern, "/") {
			pattern += "*"
		}
		examples[i] = strings.ReplaceAll(strings.TrimPrefix(pattern, "/"), "*", "x")
	}
	ignored := git.Ignored(ctx, dir, examples)
	var patterns []string
	for i, pattern := range p.generated {
		switch {
		case slices.Contains(ignored, examples[i]), slices.Contains(listed, strings.Trim(pattern, "/*")):
		case strings.HasPrefix(pattern, "/"):
			patterns = append(patterns, strings.TrimSuffix(path.Join("/", escapeGlob(p.dir)), "/")+pattern)
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
