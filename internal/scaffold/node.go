package scaffold

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	*source.Folder
	manifest gjson.Result
	scripts  map[string]string
	// manager is npm, pnpm, yarn or bun.
	manager string
	// currentScript is the script or make target being rewritten. changedDir is set once it leaves the folder.
	currentScript string
	changedDir    bool
}

var (
	// installMarkers are the files that each package manager leaves after an install.
	installMarkers = [][2]string{
		{"node_modules/.modules.yaml", "pnpm"}, {"node_modules/.yarn-state.yml", "yarn"}, {".pnp.cjs", "yarn"},
		{"node_modules/.yarn-integrity", "yarn"}, {"node_modules/.bun", "bun"}, {"node_modules/.package-lock.json", "npm"},
	}
	lockFiles = [][2]string{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"},
	}
	runsMembers   = lazyre.New(`\b(?:turbo|lerna|nx|workspaces)\b|\bpnpm\b.*\s(?:-r|--recursive)\b|\bnpm\b.*\s-ws\b`)
	versionNumber = lazyre.New(`(\d+)(?:\.(\d+))?`)
)

func inspectNode(f *source.Folder) project {
	n, err := readPackage(f)
	if err != nil {
		return project{notes: []string{"package.json was left out: " + err.Error() + "; correct it, and see `verify init --print`"}}
	}
	p := project{label: "Node", generated: []string{"node_modules/"}}
	for _, add := range []func(nodePackage, *project){nodePackage.addTests, nodePackage.addLinters, nodePackage.addTypeCheck} {
		if !n.isCoveredBy(add) {
			add(n, &p)
		}
	}
	n.addSite(&p)
	p.suite = n.browserSuite()
	if !p.isEmpty() && n.lacksDependencies() {
		p.addNote("its dependencies are not installed; run `%s install`", n.manager)
	}
	return p
}

func readPackage(f *source.Folder) (nodePackage, error) {
	manifest, err := readJSON(f, "package.json")
	n := nodePackage{Folder: f, manifest: manifest, scripts: map[string]string{}, manager: packageManager(f)}
	for name, script := range manifest.Get("scripts").Map() {
		n.scripts[name] = script.String()
	}
	return n, err
}

// readJSON allows comments, as tsconfig.json does.
func readJSON(f *source.Folder, name string) (gjson.Result, error) {
	data, err := hujson.Standardize([]byte(f.Text(name)))
	if err != nil {
		return gjson.Result{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return gjson.ParseBytes(data), nil
}

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program)
}

// packageManager returns the first of the project's package managers that is on PATH. It falls back to
// npm, which can run scripts from a node_modules that another manager installed.
func packageManager(f *source.Folder) string {
	for _, at := range withWorkspace(f) {
		managers := usedManagers(at)
		if i := slices.IndexFunc(managers, isOnPath); i >= 0 {
			return managers[i]
		}
		if len(managers) > 0 && at.Exists("node_modules") && !at.Exists(".pnp.cjs") && isOnPath("npm") {
			return "npm"
		}
		if len(managers) > 0 {
			return managers[0]
		}
	}
	return "npm"
}

// usedManagers lists the manager of the latest install, then the declared one or else those with a lock file.
func usedManagers(f *source.Folder) (managers []string) {
	var last time.Time
	for _, mark := range installMarkers {
		if info, err := os.Stat(f.Abs(mark[0])); err == nil && (managers == nil || info.ModTime().After(last)) {
			managers, last = []string{mark[1]}, info.ModTime()
		}
	}
	manifest, _ := readJSON(f, "package.json")
	declared, _, _ := strings.Cut(cmp.Or(manifest.Get("packageManager").Str, manifest.Get("devEngines.packageManager.name").Str), "@")
	if isManager(declared) { // only npm still runs if another manager is declared
		return append(slices.DeleteFunc(managers, func(manager string) bool { return manager != "npm" }), declared)
	}
	for _, lock := range lockFiles {
		if f.Exists(lock[0]) {
			managers = append(managers, lock[1])
		}
	}
	return managers
}

// withWorkspace returns the folder, its enclosing projects, and the workspace above the root, if any.
func withWorkspace(f *source.Folder) []*source.Folder {
	for at := source.New(f.Ctx, f.Root, nil); !at.Exists(".git") && filepath.Dir(at.Root) != at.Root; {
		at = source.New(f.Ctx, filepath.Dir(at.Root), nil)
		if at.Exists("pnpm-workspace.yaml") || gjson.Get(at.Text("package.json"), "workspaces").Exists() {
			return append(f.SelfAndOuter(), at)
		}
	}
	return f.SelfAndOuter()
}

// isCoveredBy reports whether add gives an enclosing workspace a check that includes this package.
func (n nodePackage) isCoveredBy(add func(nodePackage, *project)) bool {
	for _, f := range n.Outer.SelfAndOuter() {
		if outer, err := readPackage(f); err == nil && outer.isWorkspace() {
			var p project
			add(outer, &p)
			if slices.ContainsFunc(slices.Concat(p.tests, p.lint), func(c command) bool { return outer.checkIncludes(c, n) }) {
				return true
			}
		}
	}
	return false
}

// checkIncludes reports whether a workspace's check includes a member. Commands such as `turbo run
// lint` skip members without that script.
func (n nodePackage) checkIncludes(check command, member nodePackage) bool {
	for name, script := range n.scripts {
		if check.run == n.scriptCommand(name, "") && runsMembers().MatchString(script) {
			return member.firstScript(strings.Fields(script)...) != ""
		}
	}
	return true
}

func (n nodePackage) isWorkspace() bool {
	return n.manifest.Get("workspaces").Exists() || n.Has("pnpm-workspace.yaml")
}

func (n nodePackage) dependencies() map[string]gjson.Result {
	all := n.manifest.Get("dependencies").Map()
	maps.Copy(all, n.manifest.Get("devDependencies").Map())
	return all
}

func (n nodePackage) dependsOn(names ...string) bool {
	all := n.dependencies()
	return slices.ContainsFunc(names, func(name string) bool { return all[name].Exists() })
}

func (n nodePackage) lacksDependencies() bool {
	return len(n.dependencies()) > 0 && !slices.ContainsFunc(withWorkspace(n.Folder), func(f *source.Folder) bool {
		return f.Exists("node_modules") || f.Exists(".pnp.cjs")
	})
}

// versionAtLeast compares a dependency's installed version, or else the declared one.
func (n nodePackage) versionAtLeast(name string, major, minor int) bool {
	var version string
	for _, f := range withWorkspace(n.Folder) {
		version = cmp.Or(version, gjson.Get(f.Text(path.Join("node_modules", name, "package.json")), "version").String())
	}
	m := versionNumber().FindStringSubmatch(cmp.Or(version, n.dependencies()[name].String()))
	if m == nil {
		return n.dependsOn(name) // a tag such as "latest"
	}
	hasMajor, _ := strconv.Atoi(m[1])
	hasMinor, _ := strconv.Atoi(m[2])
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

func (n nodePackage) scriptCommand(name, args string) string {
	run := n.manager + " run " + shell.Quote(name)
	if (name == "test" || name == "start") && n.manager != "bun" { // `bun test` is bun's own runner
		run = n.manager + " " + name
	}
	switch {
	case args == "":
		return run
	case n.manager == "npm":
		return run + " -- " + args
	default:
		return run + " " + args
	}
}

// toolCommand returns the command that runs an installed tool without ever downloading it.
func (n nodePackage) toolCommand(tool string) string {
	manager := n.manager
	if name, _, _ := strings.Cut(tool, " "); n.scripts[name] != "" { // `run` would pick the script of that name
		switch {
		case manager == "bun":
			return "bun x --no-install " + tool
		case manager == "yarn" && slices.ContainsFunc(withWorkspace(n.Folder), func(f *source.Folder) bool { return f.Exists(".yarnrc.yml") || f.Exists(".pnp.cjs") }):
			return "yarn exec " + tool
		case manager == "yarn":
			manager = "npm"
		}
	}
	return map[string]string{"npm": "npx --no-install ", "pnpm": "pnpm exec ", "yarn": "yarn run ", "bun": "bun run "}[manager] + tool
}

// scriptNames keeps the order of package.json.
func (n nodePackage) scriptNames() (names []string) {
	for _, name := range n.manifest.Get("scripts.@keys").Array() {
		names = append(names, name.Str)
	}
	return names
}

func (n nodePackage) firstScript(names ...string) string {
	for _, name := range names {
		if strings.TrimSpace(n.scripts[name]) != "" {
			return name
		}
	}
	return ""
}
