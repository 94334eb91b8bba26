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
	"github.com/verify/verify/internal/shell"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	*folder
	manifest gjson.Result
	scripts  map[string]string
	// manager is npm, pnpm, yarn or bun.
	manager string
	// reading names the script or target that is being rewritten. elsewhere is set once that has left the folder.
	reading   string
	elsewhere bool
}

var (
	// installMarks are the files that each manager leaves when it installs, and lockFiles those that it commits.
	installMarks = [][2]string{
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

func inspectNode(f *folder) project {
	n, err := readPackage(f)
	if err != nil {
		f.problems = append(f.problems, "package.json was left out: "+err.Error()+"; correct it, and see `verify init --print`")
		return project{}
	}
	p := project{label: "Node", generated: []string{"node_modules/"}}
	if !n.coveredBy((nodePackage).addTests) {
		n.addTests(&p)
	}
	if !n.coveredBy((nodePackage).addLinters) {
		n.addLinters(&p)
	}
	if !n.coveredBy((nodePackage).addTypeCheck) {
		n.addTypeCheck(&p)
	}
	n.addSite(&p)
	if !p.empty() && n.lacksDependencies() {
		p.note("its dependencies are not installed; run `%s install`", n.manager)
	}
	return p
}

func readPackage(f *folder) (nodePackage, error) {
	manifest, err := f.json("package.json")
	n := nodePackage{folder: f, manifest: manifest, scripts: map[string]string{}, manager: packageManager(f)}
	for name, script := range manifest.Get("scripts").Map() {
		n.scripts[name] = script.String()
	}
	return n, err
}

// json reads a manifest. It allows comments, as tsconfig.json does.
func (f *folder) json(name string) (gjson.Result, error) {
	data, err := hujson.Standardize([]byte(f.text(name)))
	if err != nil {
		return gjson.Result{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return gjson.ParseBytes(data), nil
}

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program)
}

// packageManager is the first of the project's that is on PATH. Failing that npm
// will do, which runs scripts from a node_modules whoever filled it.
func packageManager(f *folder) string {
	for _, at := range f.withWorkspace() {
		managers := at.managers()
		if i := slices.IndexFunc(managers, installed); i >= 0 {
			return managers[i]
		}
		if len(managers) > 0 && at.exists("node_modules") && !at.exists(".pnp.cjs") && installed("npm") {
			return "npm"
		}
		if len(managers) > 0 {
			return managers[0]
		}
	}
	return "npm"
}

// managers lists the one that installed last, the declared one, and those with a lock file.
func (f *folder) managers() (managers []string) {
	var last time.Time
	for _, mark := range installMarks {
		if info, err := os.Stat(f.abs(mark[0])); err == nil && (managers == nil || info.ModTime().After(last)) {
			managers, last = []string{mark[1]}, info.ModTime()
		}
	}
	manifest, _ := f.json("package.json")
	declared, _, _ := strings.Cut(cmp.Or(manifest.Get("packageManager").Str, manifest.Get("devEngines.packageManager.name").Str), "@")
	if isManager(declared) { // then any other but npm refuses to run
		return append(slices.DeleteFunc(managers, func(manager string) bool { return manager != "npm" }), declared)
	}
	for _, lock := range lockFiles {
		if f.exists(lock[0]) {
			managers = append(managers, lock[1])
		}
	}
	return managers
}

// withWorkspace is the lineage, and then the workspace that the root is a member of, if any.
func (f *folder) withWorkspace() []*folder {
	for at := (&folder{ctx: f.ctx, root: f.root}); !at.exists(".git") && filepath.Dir(at.root) != at.root; {
		at = &folder{ctx: f.ctx, root: filepath.Dir(at.root)}
		if at.exists("pnpm-workspace.yaml") || gjson.Get(at.text("package.json"), "workspaces").Exists() {
			return append(f.lineage(), at)
		}
	}
	return f.lineage()
}

// coveredBy reports whether a workspace around the package gets checks from add,
// which then stand for its members'.
func (n nodePackage) coveredBy(add func(nodePackage, *project)) bool {
	for _, f := range n.outer.lineage() {
		if outer, err := readPackage(f); err == nil && outer.isWorkspace() {
			var p project
			add(outer, &p)
			if slices.ContainsFunc(slices.Concat(p.tests, p.lint), func(c command) bool { return outer.reaches(c, n) }) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a workspace's check takes in a member. A script that runs
// the members' own passes over one that lacks a script of that name.
func (n nodePackage) reaches(check command, member nodePackage) bool {
	for name, script := range n.scripts {
		if check.run == n.script(name, "") && runsMembers().MatchString(script) {
			return member.firstScript(strings.Fields(script)...) != ""
		}
	}
	return true
}

func (n nodePackage) isWorkspace() bool {
	return n.manifest.Get("workspaces").Exists() || n.has("pnpm-workspace.yaml")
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
	return len(n.dependencies()) > 0 && !slices.ContainsFunc(n.withWorkspace(), func(f *folder) bool {
		return f.exists("node_modules") || f.exists(".pnp.cjs")
	})
}

// atLeast compares the installed version of a dependency, or else the declared one.
func (n nodePackage) atLeast(name string, major, minor int) bool {
	var version string
	for _, f := range n.withWorkspace() {
		version = cmp.Or(version, gjson.Get(f.text(path.Join("node_modules", name, "package.json")), "version").String())
	}
	m := versionNumber().FindStringSubmatch(cmp.Or(version, n.dependencies()[name].String()))
	if m == nil {
		return n.dependsOn(name) // "latest", or the like
	}
	hasMajor, _ := strconv.Atoi(m[1])
	hasMinor, _ := strconv.Atoi(m[2])
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

// script is the command that runs a script, with further arguments for it.
func (n nodePackage) script(name, args string) string {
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

// exec is the command that runs an installed tool, and never downloads one.
func (n nodePackage) exec(tool string) string {
	manager := n.manager
	if name, _, _ := strings.Cut(tool, " "); n.scripts[name] != "" { // which `run` would choose over the tool
		switch {
		case manager == "bun":
			return "bun x --no-install " + tool
		case manager == "yarn" && slices.ContainsFunc(n.withWorkspace(), func(f *folder) bool { return f.exists(".yarnrc.yml") || f.exists(".pnp.cjs") }):
			return "yarn exec " + tool
		case manager == "yarn":
			manager = "npm"
		}
	}
	return map[string]string{"npm": "npx --no-install ", "pnpm": "pnpm exec ", "yarn": "yarn run ", "bun": "bun run "}[manager] + tool
}

// scriptNames are in the order of package.json.
func (n nodePackage) scriptNames() (names []string) {
	for _, name := range n.manifest.Get("scripts.@keys").Array() {
		names = append(names, name.Str)
	}
	return names
}

// firstScript returns the first of the names that is a script.
func (n nodePackage) firstScript(names ...string) string {
	for _, name := range names {
		if strings.TrimSpace(n.scripts[name]) != "" {
			return name
		}
	}
	return ""
}
