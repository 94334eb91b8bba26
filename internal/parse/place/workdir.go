package place

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
)

// enter moves to the folder that a tool says it works in.
func (p *Project) Enter(dir string) {
	if dir = strings.ReplaceAll(dir, `\`, "/"); !IsAbsolute(dir) {
		dir = path.Join(p.dir, dir)
	}
	p.dir = dir
}

// enterPackage moves to the folder of a workspace's package, from which its tools print their paths.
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

// scriptBanner is what npm and pnpm print before a package's script. Only pnpm adds the folder.
var scriptBanner = pattern.New(`^> (\S+)@\S* [\w:.-]+(?: (\S.*))?$`)

const maxNestedDirs = 10_000

var directoryChange = pattern.New("^(?:g?make(?:\\[\\d+\\])?|ninja): (Entering|Leaving) directory [`'‘](.*)['’]$")

// followFolder tracks the folder that the tools under make or npm print their paths from.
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
