package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ecosystem is a language with its tools. The string fields are space-separated lists.
type ecosystem struct {
	programs string
	// runtime is the interpreter or compiler that its tools start.
	runtime string
	// manifests mark a project's folder, and may refer to other projects.
	manifests string
	variables string
	// markers are files that change when packages or tools are installed. Relative ones are searched from
	// the command's folder upward. Others start at /, ~, a $VARIABLE, or ^ for a program's install prefix.
	// A trailing slash means a folder's listing.
	markers string
	// settings are configuration files. They are markers only for a command with Sources, whose inputs may omit them.
	settings string
	// aboveRepository is a file or folder that is also searched for above the repository.
	aboveRepository string
	// members lists the projects of a workspace that starts in dir.
	members func(a *Analyzer, dir string) []member
	// linked finds the dependencies that are installed as links to source folders.
	linked func(a *Analyzer, dir string) []string
}

var commonVariables = []string{"TZ", "DATABASE_URL", "APP_ENV", "LD_LIBRARY_PATH", "LD_PRELOAD"}

// versionMarkers tell asdf, mise and similar tools which runtime a shim starts.
const versionMarkers = ".tool-versions mise.toml .mise.toml mise.local.toml ~/.tool-versions ~/.config/mise/config.toml ^/version"

var ecosystems = sync.OnceValue(func() []*ecosystem {
	return []*ecosystem{{
		programs:  "node npm npx pnpm yarn bun bunx deno tsx ts-node",
		runtime:   "node",
		manifests: "package.json tsconfig.json jsconfig.json deno.json",
		variables: "NODE_ENV NODE_OPTIONS NODE_PATH BABEL_ENV MOCHA_OPTIONS TS_NODE_PROJECT ESLINT_USE_FLAT_CONFIG NODENV_VERSION",
		markers: "node_modules/ node_modules/.package-lock.json node_modules/.pnpm/lock.yaml node_modules/.modules.yaml " +
			"node_modules/.yarn-integrity node_modules/.yarn-state.yml .pnp.cjs .node-version .nvmrc",
		members:         nodeMembers,
		aboveRepository: "node_modules",
		settings:        "package.json tsconfig*.json *.config.* .*rc .*rc.* biome.json",
		linked:          linkedPackages,
	}, {
		programs:        "go gofmt gotestsum golangci-lint staticcheck ginkgo",
		runtime:         "go",
		manifests:       "go.mod go.work",
		variables:       "GOFLAGS GOOS GOARCH GOEXPERIMENT GODEBUG GOTOOLCHAIN GOWORK GORACE GOFIPS140 GO111MODULE CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS",
		markers:         "go.mod go.sum go.work vendor/modules.txt ~/.config/go/env ~/Library/Application*Support/go/env $APPDATA/go/env $GOENV",
		aboveRepository: "go.work",
		settings:        ".golangci.*",
	}, {
		programs:  "python pytest py.test pip uv poetry pipenv pdm hatch tox nox mypy ruff black pylint flake8 coverage django-admin",
		runtime:   "python3",
		manifests: "pyproject.toml setup.py setup.cfg requirements.txt requirements-dev.txt Pipfile manage.py",
		variables: "PYTHONPATH PYTHONHOME PYTHONWARNINGS PYTHONOPTIMIZE PYTHONHASHSEED PYTEST_ADDOPTS PYTEST_PLUGINS " +
			"PYTEST_DISABLE_PLUGIN_AUTOLOAD DJANGO_SETTINGS_MODULE FLASK_APP TOXENV MYPYPATH PYENV_VERSION UV_PYTHON",
		markers: ".python-version .venv/pyvenv.cfg " + sitePackages(".venv venv $UV_PROJECT_ENVIRONMENT ^ ^/local ~/.local ^/versions/* ^/installs/python/*") +
			" ~/Library/Python/*/lib/python/site-packages/ $APPDATA/Python/*/site-packages/",
		members:  tomlMembers("pyproject.toml", "tool.uv.workspace.members", "project.name"),
		linked:   editablePackages,
		settings: "pyproject.toml pytest.ini setup.cfg tox.ini mypy.ini conftest.py .flake8 .pylintrc",
	}, {
		programs:  "poetry pipenv pdm hatch",
		variables: "VIRTUAL_ENV",
		markers: sitePackages("$VIRTUAL_ENV ~/.cache/pypoetry/virtualenvs/* ~/Library/Caches/pypoetry/virtualenvs/* " +
			"~/.local/share/virtualenvs/* ~/.local/share/hatch/env/virtual/*/*/* $LOCALAPPDATA/pypoetry/Cache/virtualenvs/* $USERPROFILE/.virtualenvs/*"),
	}, {
		programs:  "ruby bundle rake rails rspec rubocop",
		runtime:   "ruby",
		manifests: "Gemfile",
		variables: "RAILS_ENV RACK_ENV RUBYOPT RUBYLIB SPEC_OPTS SPEC TEST TESTOPTS RUBOCOP_OPTS BUNDLE_GEMFILE BUNDLE_WITHOUT RBENV_VERSION",
		markers: "Gemfile.lock .bundle/config .ruby-version vendor/bundle/ruby/*/specifications/ $GEM_HOME/specifications/ " +
			"^/lib/ruby/gems/*/specifications/ ^/versions/*/lib/ruby/gems/*/specifications/ ^/share/rubygems-integration/*/specifications/ " +
			"/var/lib/gems/*/specifications/ ~/.gem/ruby/*/specifications/ ~/.local/share/gem/ruby/*/specifications/",
		settings: "Gemfile .rspec .rubocop*.yml",
	}, {
		programs:  "cargo rustc rustfmt",
		runtime:   "rustc",
		manifests: "Cargo.toml",
		variables: "RUSTFLAGS RUSTDOCFLAGS RUSTUP_TOOLCHAIN CARGO_BUILD_TARGET CARGO_ENCODED_RUSTFLAGS RUST_TEST_THREADS NEXTEST_PROFILE",
		markers:   "Cargo.lock rust-toolchain rust-toolchain.toml .cargo/config.toml ~/.cargo/config.toml ~/.rustup/settings.toml ~/.rustup/update-hashes/*",
		members:   tomlMembers("Cargo.toml", "workspace.members", "package.name"),
		settings:  "Cargo.toml clippy.toml rustfmt.toml",
	}, {
		programs:  "php composer phpunit pest phpstan",
		runtime:   "php",
		manifests: "composer.json",
		variables: "PHP_INI_SCAN_DIR PHPRC",
		markers:   "vendor/composer/installed.json",
		settings:  "composer.json phpunit.xml* phpstan.neon*",
	}, {
		programs:  "java mvn mvnw gradle gradlew",
		runtime:   "java",
		manifests: "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
		variables: "JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS CLASSPATH SPRING_PROFILES_ACTIVE",
		markers:   "$JAVA_HOME/release ~/.m2/settings.xml ~/.gradle/gradle.properties",
		members:   jvmMembers,
	}, {
		programs:  "dotnet",
		runtime:   "dotnet",
		manifests: "*.csproj *.fsproj",
		variables: "DOTNET_ENVIRONMENT ASPNETCORE_ENVIRONMENT",
		markers:   "obj/project.assets.json global.json",
	}, {
		programs:  "mix elixir",
		runtime:   "elixir",
		manifests: "mix.exs",
		variables: "MIX_ENV",
		markers:   "mix.lock deps/",
	}, {
		programs:  "make gmake cmake ctest cc gcc g++ clang",
		variables: "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS GTEST_FILTER",
	}}
})

// sitePackages returns markers for Python's package folders under each prefix. Their listings include versions.
func sitePackages(prefixes string) string {
	var markers []string
	for prefix := range strings.FieldsSeq(prefixes) {
		markers = append(markers, prefix+"/lib/python*/*-packages/", prefix+"/Lib/site-packages/")
	}
	return strings.Join(markers, " ")
}

func (e *ecosystem) hasProgram(program string) bool {
	if extension := filepath.Ext(program); inList(".exe .cmd .bat", extension) {
		program = strings.TrimSuffix(program, extension)
	}
	return inList(e.programs, strings.TrimRight(program, "0123456789."))
}

func ecosystemOf(program string) *ecosystem {
	if i := slices.IndexFunc(ecosystems(), func(e *ecosystem) bool { return e.hasProgram(program) }); i >= 0 {
		return ecosystems()[i]
	}
	return nil
}

// mayInstall reports whether a call may install packages or write a lock file.
func mayInstall(program string, args []string) bool {
	return inList("cargo uv dotnet tox nox hatch", program) || program == "yarn" && len(args) == 0 ||
		ecosystemOf(program) != nil && slices.ContainsFunc(args, func(arg string) bool { return inList("install ci i venv sync add update tidy deps.get", arg) })
}

func (a *analysis) calls(e *ecosystem) bool {
	for program := range a.programs {
		if e.hasProgram(program) {
			return true
		}
	}
	return false
}

// uses reports whether the command calls one of the ecosystem's programs, or may do so indirectly.
func (a *analysis) uses(e *ecosystem) bool {
	return a.calls(e) || (a.callsUnknown || a.programs["make"]) && slices.ContainsFunc(a.withAncestors(a.folders), func(dir string) bool { return len(a.manifests(e, dir)) > 0 })
}

func (a *Analyzer) withAncestors(folders []string) []string {
	var all []string
	for _, dir := range folders {
		all = append(all, a.ancestors(dir)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (a *Analyzer) manifests(e *ecosystem, dir string) []string {
	key := [2]string{e.programs, dir}
	found, known := a.manifestCache[key]
	if known {
		return found
	}
	for name := range strings.FieldsSeq(e.manifests) {
		if location := filepath.Join(dir, name); strings.Contains(name, "*") {
			found = append(found, glob(location)...)
		} else if a.kind(location) == regular {
			found = append(found, location)
		}
	}
	a.manifestCache[key] = found
	return found
}

func (a *Analyzer) isProject(dir string) bool {
	return a.kind(filepath.Join(dir, ".git")) != absent || slices.ContainsFunc(ecosystems(), func(e *ecosystem) bool { return len(a.manifests(e, dir)) > 0 })
}

func (a *analysis) addEcosystem(e *ecosystem, sh *shellState, sources []string) {
	a.addVariables(strings.Fields(e.variables)...)
	// Python's tools have their own interpreter, and the python3 on PATH changes whenever a virtualenv is
	// activated. So python3 counts only if the command calls no language's tool directly.
	if e.runtime != "" && (e.runtime != "python3" || !slices.ContainsFunc(ecosystems(), func(e *ecosystem) bool { return e.runtime != "" && a.calls(e) })) {
		a.addProgram(e.runtime, sh)
	}
	folders := a.withAncestors(slices.Concat(a.folders, sources))
	if e.aboveRepository != "" {
		folders = append(folders, a.findAboveRepository(a.folders[0], e.aboveRepository)...)
	}
	markers := e.markers + " " + versionMarkers
	if len(sources) > 0 {
		markers += " " + e.settings
	}
	for name := range strings.FieldsSeq(markers) {
		kind := marker
		if strings.HasSuffix(name, "/") {
			kind = listing
		}
		for _, pattern := range a.expandMarker(name, folders) {
			a.addProbe(probe{kind: kind, subject: pattern}, strings.HasSuffix(pattern, ".lock")) // tools write a missing lock file
		}
	}
	for _, dir := range folders {
		if !isWithin(a.root, dir) && isWithin(a.top, dir) && len(a.manifests(e, dir)) > 0 {
			a.addSharedSettings(dir)
		}
	}
	for _, dir := range folders {
		a.addDependencies(e, dir, slices.Contains(a.folders, dir) || slices.Contains(sources, dir))
	}
}

func (a *analysis) expandMarker(marker string, folders []string) []string {
	first, rest, _ := strings.Cut(marker, "/")
	switch {
	case first == "":
		return []string{filepath.Clean(marker)}
	case first == "~":
		home, _ := os.UserHomeDir()
		folders = []string{home}
	case first == "^":
		folders = a.installPrefixes()
	case first[0] == '$':
		folders = []string{a.getenv(first[1:])}
	default:
		rest = marker
	}
	var patterns []string
	for _, dir := range folders {
		if filepath.IsAbs(dir) {
			patterns = append(patterns, filepath.Join(dir, rest))
		}
	}
	return patterns
}

// installPrefixes returns the folder above each language tool's bin folder, such as a virtualenv.
func (a *analysis) installPrefixes() []string {
	var prefixes []string
	for _, location := range a.programPaths {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(location)); err == nil && ecosystemOf(filepath.Base(location)) != nil {
			if prefixes = append(prefixes, filepath.Dir(dir)); filepath.Base(location) == "python.exe" {
				prefixes = append(prefixes, dir) // on Windows it is in no bin folder
			}
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}

// addSharedSettings records the configuration files of a workspace above the root, which members inherit.
func (a *analysis) addSharedSettings(dir string) {
	const extensions = ".json .jsonc .toml .yaml .yml .ini .cfg .js .cjs .mjs .ts .mts .py .xml .gradle .kts .properties .props"
	for _, name := range listDir(dir) {
		if inList(extensions, filepath.Ext(name)) || strings.HasPrefix(name, ".env") || name[0] == '.' && strings.HasSuffix(name, "rc") {
			a.addProbe(probe{kind: namedFile, subject: filepath.Join(dir, name)}, false)
		}
	}
}
