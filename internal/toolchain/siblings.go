package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
)

// member is a project of a workspace, with the name by which the others depend on it.
type member struct {
	name, dir string
}

var (
	// relativePath matches a path to another project in any manifest: "file:../x", => ./x, path = "../x".
	relativePath = lazyre.New(`(?:^|[^\w./\\-])((?:\.\.?[/\\]+)+[\w@.+/\\-]*)`)
	// plainPath matches a path without a leading dot, after a key such as path = or "file:.
	plainPath = lazyre.New(`(?:\bpath\s*(?:=>?|:)\s*["']|"(?:file|link|portal):)([^"'\n]+)`)
)

// references are the paths in a project's manifests.
type references struct {
	// always are dependencies. ifUsed are subfolders, which count only if the command uses this project itself.
	always, ifUsed []string
}

// addDependencies records the transitive dependencies of the project in dir. used is false if dir is
// only an ancestor of the command's folders.
func (a *analysis) addDependencies(e *ecosystem, dir string, used bool) {
	key := strings.Join([]string{e.programs, dir, strconv.FormatBool(used)}, "\x00")
	if a.resolved[key] {
		return
	}
	a.resolved[key] = true
	found := a.referencesOf(e, dir)
	if used {
		found.always = slices.Concat(found.always, found.ifUsed)
	}
	for _, location := range found.always {
		a.addSibling(e, dir, location)
	}
}

func (a *Analyzer) referencesOf(e *ecosystem, dir string) references {
	key := [2]string{e.programs, dir}
	found, known := a.references[key]
	if known {
		return found
	}
	manifests := a.manifests(e, dir)
	for _, manifest := range manifests {
		name := filepath.Base(manifest)
		for _, location := range a.pathsIn(manifest) {
			switch {
			case isWithin(location, dir) && inList("tsconfig.json jsconfig.json pom.xml setup.py manage.py", name):
				// In these files, a parent folder is a base path or inherited settings, not a dependency.
			case isWithin(dir, location) && name != "go.work":
				found.ifUsed = append(found.ifUsed, location)
			default:
				found.always = append(found.always, location)
			}
		}
	}
	if e.linked != nil {
		found.always = append(found.always, e.linked(a, dir)...)
	}
	if e.members != nil && len(manifests) > 0 && dir != a.top {
		found.always = append(found.always, a.workspaceDependencies(e, dir, manifests)...)
	}
	a.references[key] = found
	return found
}

// addSibling records a reference from the project in dir, if it is to another project or leads outside dir.
func (a *analysis) addSibling(e *ecosystem, dir, location string) {
	switch kind := a.kind(location); {
	case isInNodeModules(location+"/") || location == dir || location == a.folders[0]:
	case kind == regular && strings.HasSuffix(location, "proj"):
		a.addSibling(e, dir, filepath.Dir(location))
	case kind == folder && len(a.manifests(e, location)) > 0:
		if key := "sibling " + location; !a.resolved[key] {
			a.resolved[key] = true
			a.Siblings = append(a.Siblings, location)
			a.BuildFolders = append(a.BuildFolders, a.entryFolders(location)...)
		}
		a.addDependencies(e, location, true)
	case isWithin(dir, location) || isWithin(location, dir):
	case kind == regular:
		a.addProbe(probe{kind: namedFile, subject: location}, true)
	case kind == folder:
		a.BuildFolders = append(a.BuildFolders, location)
	}
}

func (a *Analyzer) pathsIn(manifest string) []string {
	text := a.readText(manifest)
	switch filepath.Base(manifest) {
	case "package.json": // skip its scripts and entry points
		text = gjson.Get(text, "[dependencies,devDependencies,optionalDependencies,overrides,resolutions,imports]").Raw
	case "tsconfig.json", "jsconfig.json":
		text = strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains(line, `"outDir"`) }), "\n")
	}
	var matches [][]string
	if strings.Contains(text, "./") || strings.Contains(text, `.\`) {
		matches = relativePath().FindAllStringSubmatch(text, -1)
	}
	if strings.Contains(text, "path") || strings.Contains(text, "file:") || strings.Contains(text, "link:") || strings.Contains(text, "portal:") {
		matches = append(matches, plainPath().FindAllStringSubmatch(text, -1)...)
	}
	var locations []string
	for _, match := range matches {
		locations = append(locations, absPath(filepath.Dir(manifest), strings.ReplaceAll(match[1], `\`, "/")))
	}
	if _, targets, found := strings.Cut(text, "=> /"); found { // go.mod's replace takes an absolute path too
		for target := range strings.SplitSeq(targets, "=> /") {
			location, _, _ := strings.Cut(target, "\n")
			locations = append(locations, filepath.Clean("/"+strings.TrimSpace(location)))
		}
	}
	return locations
}

// linkedPackages finds the dependencies that workspaces or `npm link` have symlinked into node_modules.
func linkedPackages(a *Analyzer, dir string) []string {
	folders := append(a.ancestors(dir), a.findAboveRepository(dir, "node_modules")...)
	var found []string
	for _, group := range gjson.Get(a.readText(filepath.Join(dir, "package.json")), "[dependencies,devDependencies,peerDependencies]").Array() {
		for name := range group.ForEach {
			for _, above := range folders {
				link := filepath.Join(above, "node_modules", name.Str)
				if target, err := os.Readlink(link); err == nil && !strings.Contains(target, ".pnpm") {
					target, _ = filepath.EvalSymlinks(link)
					found = append(found, target)
				}
			}
		}
	}
	return found
}

// editablePackages finds the folders that `pip install -e` has added to a virtual environment.
func editablePackages(_ *Analyzer, dir string) []string {
	var found []string
	library := "lib/python*"
	if runtime.GOOS == "windows" {
		library = "Lib"
	}
	for _, env := range []string{".venv", "venv"} {
		for _, file := range glob(filepath.Join(dir, env, library, "site-packages", "*.pth")) {
			text, _ := os.ReadFile(file)
			for line := range strings.Lines(string(text)) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) && !strings.Contains(line, "-packages") {
					found = append(found, filepath.Clean(line))
				}
			}
		}
	}
	return found
}

// entryFolders returns the build folders that hold a package's entry points.
func (a *Analyzer) entryFolders(dir string) []string {
	entries := gjson.Get(a.readText(filepath.Join(dir, "package.json")), "[main,module,types,exports]").Raw
	var folders []string
	for name := range strings.FieldsSeq(buildFolders + " lib es esm cjs") {
		if strings.Contains(entries, `"`+name+"/") || strings.Contains(entries, "./"+name+"/") {
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	return folders
}

// workspaceDependencies finds the members of an enclosing workspace that dir's manifests name.
func (a *Analyzer) workspaceDependencies(e *ecosystem, dir string, manifests []string) []string {
	if len(a.workspace(e, dir)) > 0 {
		return nil // a workspace's own manifest names all its members
	}
	var found []string
	for _, above := range a.ancestors(dir)[1:] {
		for _, m := range a.workspace(e, above) {
			if m.name != "" && slices.ContainsFunc(manifests, func(file string) bool { return containsWord(a.readText(file), m.name) }) {
				found = append(found, m.dir)
			}
		}
	}
	return found
}

func (a *Analyzer) workspace(e *ecosystem, dir string) []member {
	key := [2]string{e.programs, dir}
	if _, known := a.workspaces[key]; !known {
		a.workspaces[key] = e.members(a, dir)
	}
	return a.workspaces[key]
}

func containsWord(text, name string) bool {
	isNamePart := func(c byte) bool {
		return c == '-' || c == '_' || c == '/' || c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'z'
	}
	for before, after, found := strings.Cut(text, name); found; before, after, found = strings.Cut(after, name) {
		if (before == "" || !isNamePart(before[len(before)-1])) && (after == "" || !isNamePart(after[0])) {
			return true
		}
	}
	return false
}

// readMembers reads the name in the manifest of each folder that matches the patterns.
func readMembers(dir string, patterns []string, manifest string, nameIn func(file string) string) []member {
	var members []member
	for _, pattern := range patterns {
		for _, form := range slices.Compact([]string{strings.ReplaceAll(pattern, "**", "*"), strings.ReplaceAll(pattern, "**", "*/*")}) {
			for _, file := range glob(filepath.Join(dir, form, manifest)) {
				members = append(members, member{nameIn(file), filepath.Dir(file)})
			}
		}
	}
	return members
}

var yamlListItem = lazyre.New(`(?m)^\s*-\s*["']?([\w@.*/-]+)`)

func nodeMembers(a *Analyzer, dir string) []member {
	var patterns []string
	for _, pattern := range gjson.Get(a.readText(filepath.Join(dir, "package.json")), "[workspaces,workspaces.packages]|@flatten").Array() {
		if pattern.Str != "" {
			patterns = append(patterns, pattern.Str)
		}
	}
	if text := a.readText(filepath.Join(dir, "pnpm-workspace.yaml")); text != "" {
		for _, match := range yamlListItem().FindAllStringSubmatch(text, -1) {
			patterns = append(patterns, match[1])
		}
	}
	return readMembers(dir, patterns, "package.json", func(file string) string {
		return gjson.Get(a.readText(file), "name").Raw // quoted, to match a key in "dependencies"
	})
}

// tomlMembers reads a workspace of Cargo or uv, given the keys of its members and of a member's name.
func tomlMembers(manifest, membersKey, nameKey string) func(*Analyzer, string) []member {
	return func(a *Analyzer, dir string) []member {
		value := func(file, key string) (found any) {
			_, _ = toml.Decode(a.readText(file), &found) // cargo or uv reports a broken manifest
			for part := range strings.SplitSeq(key, ".") {
				table, _ := found.(map[string]any)
				found = table[part]
			}
			return found
		}
		var patterns []string
		items, _ := value(filepath.Join(dir, manifest), membersKey).([]any)
		for _, item := range items {
			if pattern, ok := item.(string); ok {
				patterns = append(patterns, pattern)
			}
		}
		return readMembers(dir, patterns, manifest, func(file string) string {
			name, _ := value(file, nameKey).(string)
			return name
		})
	}
}

var (
	mavenModule   = lazyre.New(`<module>\s*([^<\s]+)`)
	mavenArtifact = lazyre.New(`(?s)(?:<parent>.*?</parent>.*?)?<artifactId>\s*([^<\s]+)`)
	gradleProject = lazyre.New(`["']:?([\w:-]+)["']`)
)

func jvmMembers(a *Analyzer, dir string) []member {
	var members []member
	for _, module := range mavenModule().FindAllStringSubmatch(a.readText(filepath.Join(dir, "pom.xml")), -1) {
		if artifact := mavenArtifact().FindStringSubmatch(a.readText(filepath.Join(dir, module[1], "pom.xml"))); artifact != nil {
			members = append(members, member{artifact[1], filepath.Join(dir, module[1])})
		}
	}
	settings := a.readText(filepath.Join(dir, "settings.gradle")) + a.readText(filepath.Join(dir, "settings.gradle.kts"))
	for _, project := range gradleProject().FindAllStringSubmatch(settings, -1) {
		if location := filepath.Join(dir, strings.ReplaceAll(project[1], ":", "/")); a.kind(location) == folder {
			members = append(members, member{filepath.Base(location), location})
		}
	}
	return members
}
