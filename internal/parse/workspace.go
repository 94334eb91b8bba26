package parse

import (
	"io/fs"
	"path"

	"github.com/tidwall/gjson"
)

// scriptBanner is what npm and pnpm print before a package's script. Only pnpm adds the folder.
var scriptBanner = re(`^> (\S+)@\S* [\w:.-]+(?: (\S.*))?$`)

// enterPackage moves to the folder of a workspace's package, from which its tools print their paths.
func (p *project) enterPackage(name string) {
	here := p.fromRoot(path.Join(p.dir, "package.json"))
	if p.files.packageName(here) == name {
		return // the usual case, which needs no search
	}
	for _, manifest := range p.files.named("package.json") {
		if p.files.packageName(manifest) == name {
			p.dir = path.Join(p.root, path.Dir(manifest))
			return
		}
	}
}

func (x *fileIndex) packageName(manifest string) string {
	name, known := x.packages[manifest]
	if known || x.fs == nil {
		return name
	}
	if x.packages == nil {
		x.packages = map[string]string{}
	}
	text, _ := fs.ReadFile(x.fs, manifest) // an unreadable one names nothing
	x.packages[manifest] = gjson.GetBytes(text, "name").Str
	return x.packages[manifest]
}
