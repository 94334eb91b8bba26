package focus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/verify/verify/internal/lazyre"
)

// crate is a Cargo.toml.
type crate struct {
	// dir is relative to the call's folder.
	dir     string
	Package struct {
		Name      string
		Autotests *bool
	}
	Workspace *struct {
		Members, Exclude []string
		DefaultMembers   []string `toml:"default-members"`
	}
	Lib       *cargoTarget
	Bin, Test []cargoTarget
}

type cargoTarget struct {
	Name, Path             string
	Test, Doctest, Harness *bool
	RequiredFeatures       []string `toml:"required-features"`
}

func isOff(setting *bool) bool {
	return setting != nil && !*setting
}

// crates returns a function that finds the package of a folder, or nil.
func (c *call) crates() func(folder string) *crate {
	var find func(string) *crate
	find = memoize(func(folder string) *crate {
		found := &crate{dir: folder}
		if text := c.read(folder + "/Cargo.toml"); text != "" {
			_, _ = toml.Decode(text, found) // Cargo reports a broken file
			return found
		} else if folder == "." || folder == "/" {
			return nil
		}
		return find(path.Dir(folder))
	})
	return find
}

// selects reports whether the call tests a package. top is the manifest that Cargo starts from.
func (c *call) selects(top, k *crate) bool {
	isIn := func(folders []string) bool {
		return globs(mapped(folders, func(f string) string { return path.Join(top.dir, f) })).match(k.dir)
	}
	switch workspace := top.Workspace; {
	case c.has("-p --package") && !c.has("--workspace --all"):
		return matchesName(c.values("-p --package"), k.Package.Name)
	case workspace == nil:
		return k == top
	case c.has("--workspace --all"):
		return (k == top || isIn(workspace.Members)) && !isIn(workspace.Exclude) && !matchesName(c.values("--exclude"), k.Package.Name)
	case workspace.DefaultMembers != nil:
		return isIn(workspace.DefaultMembers)
	case top.Package.Name != "":
		return k == top
	default:
		return isIn(workspace.Members) && !isIn(workspace.Exclude)
	}
}

// rustFile says how to run the tests of one file.
type rustFile struct {
	// targets holds flags such as --lib or --test=api, with spaces between them.
	targets string
	// module starts the name of each of its tests. It is "" at the root of a target.
	module string
	// doc is the name by which its examples are listed, if it has any.
	doc string
}

var (
	rustTest = lazyre.New(`#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b|#\[cfg\(test\)\]\s*(?:pub )?mod \w+ *\{`)
	// rustExample matches the start of a block that rustdoc runs, or the end of any block.
	rustExample = lazyre.New("(?m)^\\s*//[/!] *```(.*)$")
)

// describe returns the zero value for a file that is in no target that `cargo test` runs.
func (c *call) describe(k *crate, file string) rustFile {
	if k == nil || k.Package.Name == "" {
		return rustFile{}
	}
	name, _ := below(k.dir, file)
	for _, kind := range []struct {
		flag, folder string
		declared     []cargoTarget
	}{{"--test", "tests", k.Test}, {"--bin", "src/bin", k.Bin}} {
		if t, module, found := c.findTarget(k, kind.declared, kind.folder, name); found {
			// Cargo leaves out a target that lacks its features, but fails when it is named.
			lacksFeatures := !c.has("--all-features") && slices.ContainsFunc(t.RequiredFeatures, func(feature string) bool {
				return !inList(strings.ReplaceAll(strings.Join(c.values("-F --features"), " "), ",", " "), feature)
			})
			if isOff(t.Test) || lacksFeatures {
				return rustFile{}
			}
			return rustFile{targets: kind.flag + "=" + t.Name, module: module}
		}
	}
	return c.describeSource(k, name)
}

// findTarget returns the test or the binary whose root or module a file of the package is.
func (c *call) findTarget(k *crate, declared []cargoTarget, folder, name string) (t cargoTarget, module string, found bool) {
	var roots []cargoTarget
	if rest, ok := below(folder, name); ok && (folder != "tests" || !isOff(k.Package.Autotests)) {
		first, _, nested := strings.Cut(rest, "/")
		roots = []cargoTarget{{Name: strings.TrimSuffix(first, ".rs"), Path: name}}
		if nested {
			roots[0].Path = path.Join(folder, first, "main.rs")
		}
	}
	for _, t := range append(slices.Clip(declared), roots...) {
		candidates := []string{path.Clean(t.Path)}
		if t.Path == "" {
			candidates = []string{path.Join(folder, t.Name+".rs"), path.Join(folder, t.Name, "main.rs")}
		}
		for _, root := range candidates {
			rest, isBeside := below(path.Dir(root), name)
			hasOwnFolder := path.Dir(root) != "src" && (path.Dir(root) != folder || isOff(k.Package.Autotests) && len(declared) == 1)
			if root == name {
				return t, "", true
			} else if isBeside && hasOwnFolder && c.exists(path.Join(k.dir, root)) {
				return t, moduleOf(rest), true
			}
		}
	}
	return t, "", false
}

func moduleOf(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"), "/", "::") + "::"
}

func (c *call) describeSource(k *crate, name string) rustFile {
	lib := *cmp.Or(k.Lib, &cargoTarget{})
	libRoot := path.Clean(cmp.Or(lib.Path, "src/lib.rs"))
	rest, isSource := below(path.Dir(libRoot), name)
	if !isSource || strings.HasPrefix(name, "src/bin/") || inFolder(name, "target") {
		return rustFile{}
	}
	var f rustFile
	hasLib := c.exists(path.Join(k.dir, libRoot))
	if hasLib && name != "src/main.rs" {
		if !isOff(lib.Test) {
			f.targets = "--lib"
		}
		if !isOff(lib.Doctest) {
			f.doc = name
		}
	}
	if name != libRoot && (!hasLib || c.exists(path.Join(k.dir, "src/main.rs"))) {
		f.targets = strings.TrimSpace(f.targets + " --bins")
	}
	if name != libRoot && name != "src/main.rs" {
		f.module = moduleOf(rest)
	}
	return f
}

// rustFiles returns a function that says which of a file's tests the check runs, and how.
func (c *call) rustFiles() func(file string) rustFile {
	crateOf, whole := c.crates(), cmp.Or(c.whole, c)
	top := crateOf(c.local(path.Dir(c.value("--manifest-path"))))
	return func(file string) rustFile {
		k := crateOf(path.Dir(file))
		if k == nil || top == nil || !c.selects(top, k) {
			return rustFile{}
		}
		f, text := c.describe(k, file), c.read(file)
		if f.targets = strings.Join(filter(strings.Fields(f.targets), whole.runsTarget), " "); !rustTest().MatchString(text) {
			f.targets = ""
		}
		if !hasExample(text) || whole.has(cargoTargetFlags) && !whole.has("--doc") {
			f.doc = ""
		}
		return f
	}
}

func (c *call) runsTarget(target string) bool {
	flag, name, _ := strings.Cut(target, "=")
	return !c.has(cargoTargetFlags) || c.has("--all-targets --tests") || c.has(flag) && (name == "" || matchesName(c.values(flag), name)) || flag == "--bin" && c.has("--bins")
}

func hasExample(text string) bool {
	for i, m := range rustExample().FindAllStringSubmatch(text, -1) {
		if info := strings.TrimSpace(m[1]); i%2 == 0 && (info == "" || inList("rust no_run should_panic compile_fail", info)) {
			return true
		}
	}
	return false
}
