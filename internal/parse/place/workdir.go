package place

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
)

// Enter changes the working directory.
func (p *Project) Enter(dir string) {
	if dir = strings.ReplaceAll(dir, `\`, "/"); !IsAbsolute(dir) {
		dir = path.Join(p.dir, dir)
	}
	p.dir = dir
}

// EnterPackage changes to the directory of the named npm workspace package.
func (p *Project) EnterPackage(name string) {
	here := p.fromRoot(path.Join(p.dir, "package.json"))
	if p.files.packageName(here) == name {
		return // the usual case, which needs no search
	}
	for _, manifest := range p.files.withBase("package.json") {
		if p.files.packageName(manifest) == name {
			p.dir = path.Join(p.Root, path.Dir(manifest))
			return
		}
	}
}

// scriptBanner matches the line that npm and pnpm print before a script. Only pnpm adds the directory.
var scriptBanner = pattern.New(`^> (\S+)@\S* [\w:.-]+(?: (\S.*))?$`)

const maxNestedDirs = 10_000

var directoryChange = pattern.New("^(?:g?make(?:\\[\\d+\\])?|ninja): (Entering|Leaving) directory [`'‘](.*)['’]$")

// FollowDirectory updates the working directory if the line is one in which make, ninja, npm or pnpm announces it.
func (p *Project) FollowDirectory(s string) {
	if m := scriptBanner.Find(s); m != nil && strings.HasPrefix(m[2]+"/", p.Root+"/") && m[2] != "" {
		p.Enter(m[2])
	} else if m != nil {
		p.EnterPackage(m[1])
	}
	switch m := directoryChange.Find(s); {
	case m == nil:
	case m[1] == "Entering" && len(p.outerDirs) < maxNestedDirs:
		p.outerDirs = append(p.outerDirs, p.dir)
		p.Enter(m[2])
	case len(p.outerDirs) > 0:
		p.dir, p.outerDirs = p.outerDirs[len(p.outerDirs)-1], p.outerDirs[:len(p.outerDirs)-1]
	}
}
