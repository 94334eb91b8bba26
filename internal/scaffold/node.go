package scaffold

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/phrase"
)

// nodePackage is a folder with a package.json.
type nodePackage struct {
	*folder
	manifest gjson.Result
	scripts  map[string]string
	// manager is npm, pnpm, yarn or bun.
	manager string
}

var (
	lockFiles = [][2]string{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"package-lock.json", "npm"},
	}
	runsMembers   = lazyre.New(`\b(?:turbo|lerna|nx|workspaces)\b|\bpnpm\b.*\s(?:-r|--recursive)\b|\bnpm\b.*\s-ws\b`)
	versionNumber = lazyre.New(`(\d+)(?:\.(\d+))?`)
)

func inspectNode(f *folder) project {
	n, err := readPackage(f)
	if err != nil {
		f.problems = append(f.problems, "package.json was left out: "+err.Error())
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

func packageManager(f *folder) string {
	for _, at := range f.lineage() {
		declared, _, _ := strings.Cut(gjson.Get(at.text("package.json"), "packageManager").String(), "@")
		for _, lock := range lockFiles {
			if lock[1] == declared || declared == "" && at.exists(lock[0]) {
				return lock[1]
			}
		}
	}
	return "npm"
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
	return len(n.dependencies()) > 0 && !slices.ContainsFunc(n.lineage(), func(f *folder) bool {
		return f.exists("node_modules") || f.exists(".pnp.cjs")
	})
}

// atLeast compares the installed version of a dependency, or else the declared one.
func (n nodePackage) atLeast(name string, major, minor int) bool {
	var version string
	for _, f := range n.lineage() {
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
	run := n.manager + " run " + phrase.Shell(name)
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
	return map[string]string{"npm": "npx --no-install ", "pnpm": "pnpm exec ", "yarn": "yarn run ", "bun": "bun run "}[n.manager] + tool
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
