package routes

import (
	"cmp"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var pythonImport = lazyre.New(`(?m)^[ \t]*from ([\w.]+) import (\([^)]*|.*)`)

// resolve follows a file's imports to where `name`, or `module.name`, is defined.
func resolve(f *source.Folder, file, module, name string) symbol {
	local := cmp.Or(module, name)
	for _, m := range pythonImport().FindAllStringSubmatch(f.Text(file), -1) {
		for item := range strings.SplitSeq(strings.TrimPrefix(m[2], "("), ",") {
			words := strings.Fields(item)
			switch {
			case len(words) == 0 || words[len(words)-1] != local:
			case module != "":
				return symbol{moduleFile(f, file, strings.TrimSuffix(m[1], ".")+"."+words[0]), name}
			default:
				return symbol{moduleFile(f, file, m[1]), words[0]}
			}
		}
	}
	if module != "" {
		return symbol{moduleFile(f, file, module), name}
	}
	return symbol{file, name}
}

// moduleFile returns the file of a dotted module name, as imported from file.
func moduleFile(f *source.Folder, file, module string) string {
	roots := []string{"", "src", source.Parent(file)}
	name := strings.TrimLeft(module, ".")
	if dots := len(module) - len(name); dots > 0 {
		roots = []string{path.Join(source.Parent(file), strings.Repeat("../", dots-1))}
	}
	for _, root := range roots {
		base := path.Join(root, strings.ReplaceAll(name, ".", "/"))
		for _, candidate := range []string{base + ".py", path.Join(base, "__init__.py")} {
			if f.HasFile(candidate) {
				return candidate
			}
		}
	}
	return ""
}
