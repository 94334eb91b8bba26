package nearest

import (
	"cmp"
	"path"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
)

// manifests holds what the project's manifests say about imported names.
type manifests struct {
	// These map a name to its folder.
	goModules, npmPackages, crates map[string]string
	// mains and aliases are keyed by the manifest's folder.
	mains   map[string]string
	aliases map[string][]alias
	// dependencies are the npm packages that any package.json lists.
	dependencies map[string]string
}

// alias maps imported names to paths from the root. Both may hold one *.
type alias struct{ name, target string }

func (a alias) apply(name string) (target string, ok bool) {
	prefix, suffix, hasStar := strings.Cut(a.name, "*")
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	rest, hasSuffix := strings.CutSuffix(rest, suffix)
	if !hasPrefix || !hasSuffix || !hasStar && rest != "" {
		return "", false
	}
	return path.Clean(strings.Replace(a.target, "*", rest, 1)), true
}

var (
	goModuleLine  = lazyre.New(`(?m)^module\s+"?([^\s"]+)`)
	crateNameLine = lazyre.New(`(?m)^name\s*=\s*"([^"]+)"`)
)

func (p *project) readManifests() manifests {
	m := manifests{map[string]string{}, map[string]string{}, map[string]string{}, map[string]string{}, map[string][]alias{}, map[string]string{}}
	// A check's inputs need not hold the manifests, so look in the root and the first folders as well.
	seen := map[string]bool{}
	visit := func(name string) {
		if !seen[name] {
			seen[name] = true
			p.readManifest(m, name)
		}
	}
	for _, f := range p.files {
		visit(f.path)
		if top, _, _ := strings.Cut(f.path, "/"); !seen[top+"/"] && f.language != notCode {
			seen[top+"/"] = true
			for _, name := range []string{"go.mod", "package.json", "tsconfig.json", "Cargo.toml"} {
				visit(name)
				visit(top + "/" + name)
			}
		}
	}
	return m
}

func (p *project) readManifest(m manifests, name string) {
	switch base := path.Base(name); {
	case base == "go.mod":
		if match := goModuleLine().FindStringSubmatch(p.textOf(name)); match != nil {
			m.goModules[match[1]] = path.Dir(name)
		}
	case base == "Cargo.toml":
		if match := crateNameLine().FindStringSubmatch(p.textOf(name)); match != nil {
			m.crates[strings.ReplaceAll(match[1], "-", "_")] = path.Dir(name)
		}
	case base == "package.json":
		m.addPackage(path.Dir(name), gjson.Parse(p.textOf(name)))
	case path.Ext(base) == ".json" && (strings.HasPrefix(base, "tsconfig") || base == "jsconfig.json"):
		if plain, err := hujson.Standardize([]byte(p.textOf(name))); err == nil {
			options := gjson.GetBytes(plain, "compilerOptions")
			m.addAliases(path.Dir(name), options.Get("baseUrl").Str, options.Get("paths"))
		}
	}
}

func (m manifests) addPackage(folder string, manifest gjson.Result) {
	if name := manifest.Get("name").Str; name != "" {
		m.npmPackages[name] = folder
	}
	if main := cmp.Or(manifest.Get("main").Str, manifest.Get("exports").Str, manifest.Get(`exports.\.`).Str); main != "" {
		m.mains[folder] = path.Clean(main)
	}
	m.addAliases(folder, "", manifest.Get("imports"))
	for _, key := range []string{"dependencies", "devDependencies", "peerDependencies"} {
		for name := range manifest.Get(key).ForEach {
			m.dependencies[name.Str] = ""
		}
	}
}

func (m manifests) addAliases(folder, base string, table gjson.Result) {
	for name, targets := range table.ForEach {
		for _, target := range targets.ForEach {
			m.aliases[folder] = append(m.aliases[folder], alias{name.Str, path.Join(folder, base, target.Str)})
		}
	}
}

// isForeign reports whether an imported name is plainly Node's own or another project's.
func (m manifests) isForeign(name string) bool {
	if _, _, isOwn := longestPrefix(m.npmPackages, name); isOwn {
		return false
	}
	switch first, _, _ := strings.Cut(name, "/"); first {
	case "assert", "buffer", "child_process", "crypto", "events", "fs", "http", "https", "net", "os", "path", "process", "stream", "timers", "url", "util", "zlib",
		"vitest", "@jest", "chai":
		return true
	}
	_, _, isListed := longestPrefix(m.dependencies, name)
	return isListed || strings.HasPrefix(name, "node:") || strings.HasPrefix(name, "bun:")
}
