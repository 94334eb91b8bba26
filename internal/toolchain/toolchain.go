// Package toolchain finds what a command depends on besides the project's own files: programs,
// installed packages, variables, sibling projects and git's index.
//
// It reads the command, and the scripts that the command calls, without running them.
package toolchain

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

// Command is a check's or a server's shell command.
type Command struct {
	Script string
	// Dir is absolute.
	Dir string
	Env map[string]string
	// Sources are the absolute folders that hold its inputs, if the check limits them.
	Sources []string
}

// Setup lists a command's dependencies. Its paths are absolute.
type Setup struct {
	// Siblings are the folders of other projects that the command uses. BuildFolders are other folders that it
	// uses, in which it may also write ignored files.
	Siblings, BuildFolders []string
	// ReadsIndex is set if the command reads git's index, unless it creates its own repository.
	ReadsIndex bool

	// Calls are the simple commands that it may run, also in the scripts and Make targets that it calls.
	Calls []Call

	projectRoot string
	// probes maps each probe to whether the command itself may change its value.
	probes map[probe]bool
	// installs is set if the command may install packages, which can change any fact but git's.
	installs bool
}

// Call is a simple command, with its variables expanded.
type Call struct {
	// Words holds Unknown in place of a part that is known only at run time. So may Dir.
	Words []string
	Dir   string
	// IsNodePackage is set if a package manager put the program on PATH.
	IsNodePackage bool
	// IsListed is set if it calls a shell function, and the calls listed for that say all that it does.
	IsListed bool
	// Halts is set if its failure keeps a later call from running.
	Halts bool
	// Depth counts the scripts and Make targets between the command and this call. Those of a call follow it.
	Depth int
}

// Unknown is the mark of such a part.
const Unknown = unknown

// Analyzer analyses the commands of one project, and caches the files that it reads.
type Analyzer struct {
	root string
	// top is the top of the repository, or else the root.
	top   string
	texts map[string]string
	kinds map[string]fileKind
	// These caches are keyed by ecosystem and folder.
	manifestCache map[[2]string][]string
	workspaces    map[[2]string][]member
	references    map[[2]string]references
}

// NewAnalyzer returns an Analyzer for the project in the absolute folder root.
func NewAnalyzer(root string) *Analyzer {
	return &Analyzer{
		root: root, top: cmp.Or(git.FindWorkTree(root), root),
		texts: map[string]string{}, kinds: map[string]fileKind{},
		manifestCache: map[[2]string][]string{}, workspaces: map[[2]string][]member{}, references: map[[2]string]references{},
	}
}

// analysis holds what is known so far about one command.
type analysis struct {
	*Analyzer
	Setup
	env map[string]string
	// folders holds the command's working directory, followed by the folders that it names.
	folders []string
	// programs holds the names of the programs that it calls, and programPaths their files.
	programs     map[string]bool
	programPaths []string
	// visited holds the scripts already read. resolved holds the projects whose dependencies are recorded.
	visited, resolved map[string]bool
	functions         map[string]*function
	// callsUnknown is set if it calls a program that may run any language's tools.
	callsUnknown bool
	// dirUnknown is set by a cd to a folder that is known only at run time, and makesRepository by git init or clone.
	dirUnknown, makesRepository bool
	// outputs are the files named by options such as -o.
	outputs        []string
	loopIterations int
}

// Analyze finds the command's dependencies.
func (a *Analyzer) Analyze(c Command) *Setup {
	found := &analysis{
		Analyzer: a, Setup: Setup{projectRoot: a.root, probes: map[probe]bool{}},
		env: c.Env, folders: []string{c.Dir}, programs: map[string]bool{}, visited: map[string]bool{}, resolved: map[string]bool{}, functions: map[string]*function{},
	}
	found.visitCommand(c)
	return &found.Setup
}

func (a *analysis) visitCommand(c Command) {
	if !isWithin(a.root, c.Dir) && len(c.Sources) == 0 {
		a.Siblings = append(a.Siblings, c.Dir)
	}
	sh := &shellState{dir: c.Dir, variables: map[string]string{}}
	a.setVariable("PYTHONPATH", a.getenv("PYTHONPATH"), sh)
	a.setVariable("NODE_PATH", a.getenv("NODE_PATH"), sh)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		a.setVariable(name, os.ExpandEnv(c.Env[name]), sh)
	}
	a.visitScript(c.Script, sh.clone())
	a.addSubprojects(c.Dir)
	for _, e := range ecosystems() {
		if a.uses(e) {
			a.addEcosystem(e, sh, c.Sources)
		}
	}
	a.addVariables(commonVariables...)
	for _, output := range a.outputs {
		delete(a.probes, probe{kind: namedFile, subject: output})
	}
	a.BuildFolders = slices.DeleteFunc(a.BuildFolders, func(dir string) bool { return slices.Contains(a.outputs, dir) })
	a.ReadsIndex = a.ReadsIndex && !a.makesRepository
	for _, folders := range []*[]string{&a.Siblings, &a.BuildFolders} {
		*folders = slices.Compact(slices.Sorted(slices.Values(*folders)))
	}
}

// addSubprojects records subfolders with their own installed packages, if the command may enter them indirectly.
func (a *analysis) addSubprojects(dir string) {
	var patterns []string
	if a.callsUnknown || a.dirUnknown || a.programs["make"] {
		patterns = []string{"*"}
	}
	if a.dirUnknown {
		patterns = append(patterns, "*/*")
	}
	for _, pattern := range patterns {
		for _, packages := range []string{"node_modules", ".venv"} {
			for _, found := range glob(filepath.Join(dir, pattern, packages)) {
				if !isInNodeModules(found) {
					a.folders = append(a.folders, filepath.Dir(found))
				}
			}
		}
	}
}

// getenv returns the value that the command starts with.
func (a *analysis) getenv(name string) string {
	if value, set := a.env[name]; set {
		return value
	}
	return os.Getenv(name)
}

func (a *analysis) addProbe(p probe, mayWrite bool) {
	a.probes[p] = a.probes[p] || mayWrite
}

// Files lists, relative to the root, the command's markers and the files that it runs or names. They
// need not exist, and a marker may contain a *.
func (s *Setup) Files() []string {
	var names []string
	for p := range s.probes {
		if p.kind == namedFile || p.kind == marker {
			names = append(names, displayPath(s.projectRoot, p.subject))
		}
	}
	slices.Sort(names)
	return names
}

// Exclude drops the named files that are excluded from the inputs. isExcluded gets paths relative to the root.
func (s *Setup) Exclude(isExcluded func(file string) bool) {
	maps.DeleteFunc(s.probes, func(p probe, _ bool) bool {
		return p.kind == namedFile && isExcluded(displayPath(s.projectRoot, p.subject))
	})
}

func isWithin(folder, location string) bool {
	rest, ok := strings.CutPrefix(location, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// ancestors lists dir and its parents, up to the top of the repository.
func (a *Analyzer) ancestors(dir string) []string {
	folders := []string{dir}
	for isWithin(a.top, dir) && dir != a.top {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// findAboveRepository returns the nearest ancestor of dir that contains name, if that lies above the
// repository. A git worktree often lies inside the main one, and uses its packages.
func (a *Analyzer) findAboveRepository(dir, name string) []string {
	for ; ; dir = filepath.Dir(dir) {
		if found := a.kind(filepath.Join(dir, name)) != absent; found && !isWithin(a.top, dir) {
			return []string{dir}
		} else if found || dir == filepath.Dir(dir) {
			return nil
		}
	}
}

// displayPath returns the relative or the absolute path, whichever is shorter.
func displayPath(root, location string) string {
	relative, err := filepath.Rel(root, location)
	if err != nil || len(relative) > len(location) {
		return filepath.ToSlash(location)
	}
	return filepath.ToSlash(relative)
}
