// Package toolchain finds what decides a command's result beside the project's
// own files: programs, installed packages, variables, sibling projects and git's index.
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
	// Sources are the absolute folders that its inputs are narrowed to, if they are.
	Sources []string
}

// Setup is what a command rests on. Its paths are absolute.
type Setup struct {
	// Siblings are the folders of other projects that it uses. Built are further
	// folders that it uses, and whose ignored files it may also write.
	Siblings, Built []string
	// ReadsIndex is set if the command looks at what is staged, and makes no repository of its own.
	ReadsIndex bool

	projectRoot string
	// probes holds for each whether the command itself may change its value.
	probes map[probe]bool
	// installs is set if it may install packages, and so change any of them.
	installs bool
}

// Surveyor reads the commands of one project, and each of its files only once.
type Surveyor struct {
	root string
	// top is the top of the repository, or else the root.
	top   string
	texts map[string]string
	kinds map[string]fileKind
	// These are by ecosystem and folder.
	manifestsIn map[[2]string][]string
	workspaces  map[[2]string][]member
	references  map[[2]string]references
}

// NewSurveyor takes the project's absolute folder.
func NewSurveyor(root string) *Surveyor {
	return &Surveyor{
		root: root, top: cmp.Or(git.NearestTree(root), root),
		texts: map[string]string{}, kinds: map[string]fileKind{},
		manifestsIn: map[[2]string][]string{}, workspaces: map[[2]string][]member{}, references: map[[2]string]references{},
	}
}

// survey is the reading of one command.
type survey struct {
	*Surveyor
	Setup
	env map[string]string
	// folders are where the command runs, and those that it names.
	folders []string
	// programs are the names of all that it calls, and locations where those are now.
	programs  map[string]bool
	locations []string
	// followed holds the scripts that have been read, and resolved the projects.
	followed, resolved map[string]bool
	// opaque is set if it calls a program that may run any language's tools.
	opaque bool
	// lost is set if it changes to a folder that only a run could tell.
	lost, makesRepository bool
	// outputs are the files that its options say it writes.
	outputs []string
	// rounds counts the rounds of loops that have been read.
	rounds int
}

// Survey finds what the command rests on.
func (s *Surveyor) Survey(c Command) *Setup {
	reading := &survey{
		Surveyor: s, Setup: Setup{projectRoot: s.root, probes: map[probe]bool{}},
		env: c.Env, folders: []string{c.Dir}, programs: map[string]bool{}, followed: map[string]bool{}, resolved: map[string]bool{},
	}
	reading.command(c)
	return &reading.Setup
}

func (s *survey) command(c Command) {
	if !within(s.root, c.Dir) && len(c.Sources) == 0 {
		s.Siblings = append(s.Siblings, c.Dir)
	}
	here := &place{dir: c.Dir, variables: map[string]string{}}
	s.set("PYTHONPATH", s.variable("PYTHONPATH"), here)
	s.set("NODE_PATH", s.variable("NODE_PATH"), here)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		s.set(name, os.ExpandEnv(c.Env[name]), here)
	}
	s.script(c.Script, here.copy())
	s.addSubprojects(c.Dir)
	for _, e := range ecosystems() {
		if s.uses(e) {
			s.addEcosystem(e, here, c.Sources)
		}
	}
	s.addVariables(commonVariables...)
	for _, output := range s.outputs {
		delete(s.probes, probe{kind: namedFile, subject: output})
	}
	s.Built = slices.DeleteFunc(s.Built, func(dir string) bool { return slices.Contains(s.outputs, dir) })
	s.ReadsIndex = s.ReadsIndex && !s.makesRepository
	for _, folders := range []*[]string{&s.Siblings, &s.Built} {
		*folders = slices.Compact(slices.Sorted(slices.Values(*folders)))
	}
}

// addSubprojects notes the folders with packages of their own, where the command may go unseen.
func (s *survey) addSubprojects(dir string) {
	var patterns []string
	if s.opaque || s.lost || s.programs["make"] {
		patterns = []string{"*"}
	}
	if s.lost {
		patterns = append(patterns, "*/*")
	}
	for _, pattern := range patterns {
		for _, packages := range []string{"node_modules", ".venv"} {
			for _, found := range matching(filepath.Join(dir, pattern, packages)) {
				if !isInstalled(found) {
					s.folders = append(s.folders, filepath.Dir(found))
				}
			}
		}
	}
}

// variable is the value that the command gets.
func (s *survey) variable(name string) string {
	if value, set := s.env[name]; set {
		return value
	}
	return os.Getenv(name)
}

func (s *survey) add(p probe, mayWrite bool) {
	s.probes[p] = s.probes[p] || mayWrite
}

// Files names, from the root, the files that the command calls or names, and its markers.
// They need not exist, and a marker's name may hold a *.
func (s *Setup) Files() []string {
	var names []string
	for p := range s.probes {
		if p.kind == namedFile || p.kind == marker {
			names = append(names, display(s.projectRoot, p.subject))
		}
	}
	slices.Sort(names)
	return names
}

// Forget drops the files, named from the root, that are known to be no inputs.
func (s *Setup) Forget(isExcluded func(file string) bool) {
	maps.DeleteFunc(s.probes, func(p probe, _ bool) bool {
		return p.kind == namedFile && isExcluded(display(s.projectRoot, p.subject))
	})
}

func within(folder, location string) bool {
	rest, ok := strings.CutPrefix(location, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// upward lists dir and the folders above it, as far as the top of its repository.
func (s *Surveyor) upward(dir string) []string {
	folders := []string{dir}
	for within(s.top, dir) && dir != s.top {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// nearestAbove is the first folder above the repository that has the name, unless one inside it does.
// A linked working tree often lies inside its main one, and uses that one's packages.
func (s *Surveyor) nearestAbove(dir, name string) []string {
	for ; ; dir = filepath.Dir(dir) {
		if found := s.kind(filepath.Join(dir, name)) != absent; found && !within(s.top, dir) {
			return []string{dir}
		} else if found || dir == filepath.Dir(dir) {
			return nil
		}
	}
}

// display is a location as a summary shows it.
func display(root, location string) string {
	relative, err := filepath.Rel(root, location)
	if err != nil || len(relative) > len(location) {
		return filepath.ToSlash(location)
	}
	return filepath.ToSlash(relative)
}
