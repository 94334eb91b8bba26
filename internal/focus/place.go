package focus

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/textfile"
)

// place is the folder and the variables at one point of a command.
type place struct {
	dir string
	env map[string]string
	// manager is the package manager whose script this is, and depth counts the scripts that led here.
	manager string
	depth   int
}

func newPlace(root string, s command.Settings) place {
	return place{dir: workDir(root, s), env: s.Env}
}

func (p place) getenv(name string) string {
	if value, set := p.env[name]; set {
		return value
	}
	return os.Getenv(name)
}

func (p place) with(assignments []string) place {
	env := map[string]string{}
	maps.Copy(env, p.env)
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	p.env = env
	return p
}

func (p place) locate(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.dir, name)
}

// local returns a path in its shortest form, relative to the folder.
func (p place) local(name string) string {
	return relative(p.dir, p.locate(name))
}

func (p place) read(name string) string {
	return textfile.ReadRegular(p.locate(name))
}

func (p place) exists(name string) bool {
	_, err := os.Stat(p.locate(name))
	return err == nil
}

func (p place) isFolder(name string) bool {
	info, err := os.Stat(p.locate(name))
	return err == nil && info.IsDir()
}

// findUp returns the nearest folder, from start upwards, for which has is true, or "".
func findUp(start string, has func(at place) bool) string {
	for last, dir := "", start; dir != last; last, dir = dir, filepath.Dir(dir) {
		if has(place{dir: dir}) {
			return dir
		}
	}
	return ""
}

// after returns the place after a step. It returns false for a cd that cannot be followed.
func (p place) after(s step) (place, bool) {
	switch {
	case len(s.words) == 0:
		return p.with(texts(s.assignments)), true
	case !inList("cd pushd popd", s.words[0].text):
		return p, true
	case len(s.words) != 2 || s.words[1].expands || !p.isFolder(s.words[1].text):
		return p, false
	}
	p.dir = p.locate(s.words[1].text)
	return p, true
}
