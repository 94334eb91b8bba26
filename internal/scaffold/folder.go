package scaffold

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

const (
	maxDepth      = 3
	maxSourceSize = 1 << 20
)

var (
	// foreign folders hold other people's code, or what a tool wrote.
	foreign = []string{"node_modules", "vendor", "third_party", "venv", "site-packages", "__pycache__", "testdata"}
	// samples may hold a manifest, but no project that anyone wants checked.
	samples = []string{
		"example", "examples", "sample", "samples", "fixtures", "template", "templates",
		"test", "tests", "spec", "target", "build", "dist", "tmp", "public", "static",
	}
)

// folder is one stack's view of a project or sub-project.
type folder struct {
	ctx context.Context
	// root is absolute, and dir is relative to it: empty for the root itself.
	root, dir string
	// files are relative to dir. They leave out the same stack's nested projects.
	files []string
	// outer is the nearest project of the same stack that holds this one.
	outer *folder
	// all are the files of the root, whoever they belong to.
	all []string
	// problems say which manifests could not be read.
	problems []string
}

// ownFiles drops foreign code, names that a configuration cannot spell, and
// sub-projects that have a configuration of their own.
func ownFiles(files []string) []string {
	configured := map[string]bool{}
	for _, file := range files {
		if dir, found := strings.CutSuffix(file, "/checks.toml"); found {
			configured[dir] = true
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			name := path.Base(dir)
			if configured[dir] || slices.Contains(foreign, name) || name[0] == '.' && name != ".github" && name != ".config" {
				return true
			}
		}
		return !utf8.ValidString(file) || strings.ContainsFunc(file, unicode.IsControl)
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// folders finds the stack's projects, outermost first, and gives each its files.
func (s stack) folders(ctx context.Context, root string, files []string) []*folder {
	byDir := map[string]*folder{}
	for _, file := range files {
		if dir := parent(file); matchesAny(s.manifests, path.Base(file)) && mayHoldProject(dir) {
			byDir[dir] = &folder{ctx: ctx, root: root, dir: dir, all: files}
		}
	}
	if len(byDir) == 0 && slices.ContainsFunc(files, func(file string) bool { return matchesAny(s.sources, file) }) {
		byDir[""] = &folder{ctx: ctx, root: root, all: files}
	}
	around := func(name string) *folder {
		for name != "" {
			if name = parent(name); byDir[name] != nil {
				return byDir[name]
			}
		}
		return nil
	}
	for _, file := range files {
		if f := around(file); f != nil {
			f.files = append(f.files, strings.TrimPrefix(file, f.dir+"/"))
		}
	}
	var folders []*folder
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		byDir[dir].outer = around(dir)
		folders = append(folders, byDir[dir])
	}
	return folders
}

func mayHoldProject(dir string) bool {
	return strings.Count(dir, "/") < maxDepth && !isSample(dir)
}

func isSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return slices.Contains(samples, name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	})
}

func parent(name string) string {
	dir, _ := path.Split(name)
	return strings.TrimSuffix(dir, "/")
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// glob lists the files that match any of the globs.
func (f *folder) glob(globs ...string) []string {
	var found []string
	for _, file := range f.files {
		if matchesAny(globs, file) {
			found = append(found, file)
		}
	}
	return found
}

func (f *folder) has(globs ...string) bool {
	return slices.ContainsFunc(f.files, func(file string) bool { return matchesAny(globs, file) })
}

// lists reports whether a name, brackets and all, is among the files.
func (f *folder) lists(name string) bool {
	_, found := slices.BinarySearch(f.files, name)
	return found
}

func (f *folder) abs(name string) string {
	return filepath.Join(f.root, f.dir, name)
}

// exists also sees what git ignores, such as installed dependencies.
func (f *folder) exists(name string) bool {
	_, err := os.Stat(f.abs(name))
	return err == nil
}

// text is empty for a file that is missing, unreadable or too large to be hand-written.
func (f *folder) text(name string) string {
	if info, err := os.Stat(f.abs(name)); err != nil || !info.Mode().IsRegular() || f.ctx.Err() != nil {
		return "" // a pipe would block
	}
	text, _ := textfile.Read(f.abs(name), maxSourceSize)
	return text
}

// texts joins the texts of the files that match.
func (f *folder) texts(globs ...string) string {
	var all strings.Builder
	for _, file := range f.glob(globs...) {
		all.WriteString(f.text(file) + "\n")
	}
	return all.String()
}

// holds reports whether any of the files that match the globs holds the pattern.
func (f *folder) holds(pattern *regexp.Regexp, globs ...string) bool {
	return f.firstWith(pattern, f.glob(globs...)) != ""
}

// firstWith returns the first of the files that holds the pattern.
func (f *folder) firstWith(pattern *regexp.Regexp, files []string) string {
	for _, file := range files {
		if pattern.MatchString(f.text(file)) {
			return file
		}
	}
	return ""
}

// shallowest sorts files by their depth, keeping their order otherwise.
func shallowest(files []string) []string {
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}

// whole is the folder with the files of its nested projects.
func (f *folder) whole() *folder {
	whole := &folder{ctx: f.ctx, root: f.root, dir: f.dir}
	for _, file := range f.all {
		if rest, inside := strings.CutPrefix(file, f.dir+"/"); inside || f.dir == "" {
			whole.files = append(whole.files, rest)
		}
	}
	return whole
}

// lineage is the folder, and the projects around it from the inside out.
func (f *folder) lineage() []*folder {
	var all []*folder
	for ; f != nil; f = f.outer {
		all = append(all, f)
	}
	return all
}

// automation is the text of the scripts that show how the project checks itself.
func (f *folder) automation() string {
	top := folder{ctx: f.ctx, root: f.root}
	workflows, _ := doublestar.Glob(os.DirFS(f.root), ".github/workflows/*.{yml,yaml}")
	texts := []string{f.texts("Makefile", "justfile", "tox.ini")}
	for _, name := range append(workflows, ".gitlab-ci.yml", ".pre-commit-config.yaml") {
		texts = append(texts, top.text(name))
	}
	return strings.Join(texts, "\n")
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

var shellSafe = lazyre.New(`^[\w./:=@%+,-]+$`)

// shellWord keeps a name from the project one word of a command.
func shellWord(word string) string {
	if shellSafe().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// capture is the first group that took part in the pattern's first match.
func capture(pattern *regexp.Regexp, text string) string {
	for i, group := range pattern.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// withoutComments drops the lines that are nothing but a comment.
func withoutComments(text string, markers ...string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if !slices.ContainsFunc(markers, func(marker string) bool { return strings.HasPrefix(trimmed, marker) }) {
			code.WriteString(line)
		}
	}
	return code.String()
}
