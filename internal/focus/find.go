package focus

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/textfile"
)

// place is the folder and the variables at one point of a command.
type place struct {
	dir string
	env map[string]string
	// manager is the package manager whose script this is, and depth counts the scripts that led here.
	manager string
	depth   int
}

func newPlace(root string, s command.Settings) place {
	return place{dir: workDir(root, s), env: s.Env}
}

func (p place) getenv(name string) string {
	if value, set := p.env[name]; set {
		return value
	}
	return os.Getenv(name)
}

func (p place) with(assignments []string) place {
	env := map[string]string{}
	maps.Copy(env, p.env)
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	p.env = env
	return p
}

func (p place) locate(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.dir, name)
}

// local returns a path in its shortest form, relative to the folder.
func (p place) local(name string) string {
	return relative(p.dir, p.locate(name))
}

func (p place) read(name string) string {
	return textfile.ReadRegular(p.locate(name))
}

func (p place) exists(name string) bool {
	_, err := os.Stat(p.locate(name))
	return err == nil
}

func (p place) isFolder(name string) bool {
	info, err := os.Stat(p.locate(name))
	return err == nil && info.IsDir()
}

// findUp returns the nearest folder, from start upwards, for which has is true, or "".
func findUp(start string, has func(at place) bool) string {
	for last, dir := "", start; dir != last; last, dir = dir, filepath.Dir(dir) {
		if has(place{dir: dir}) {
			return dir
		}
	}
	return ""
}

// after returns the place after a step. It returns false for a cd that cannot be followed.
func (p place) after(s step) (place, bool) {
	switch {
	case len(s.words) == 0:
		return p.with(texts(s.assignments)), true
	case !inList("cd pushd popd", s.words[0].text):
		return p, true
	case len(s.words) != 2 || s.words[1].expands || !p.isFolder(s.words[1].text):
		return p, false
	}
	p.dir = p.locate(s.words[1].text)
	return p, true
}

// findRunner returns the only call of a known runner in a script. It returns nil if the script does anything
// that a run of a few tests could neither repeat nor leave out.
func (p place) findRunner(script string) (found *call) {
	var before []step
	steps, skips := parseSteps(script), false
	for _, s := range steps {
		c := p.callIn(s)
		switch {
		case c != nil && found == nil:
			found = c
		case c == nil && p.isDispensable(s):
			skips = true
		case found != nil, mayRunTests().MatchString(s.text), strings.Contains(s.text, "<<"), strings.Contains(s.text, command.FilesPlaceholder):
			return nil
		default:
			next, known := p.after(s)
			standalone, usable := p.standalone(s)
			if !known || !usable {
				return nil
			}
			p, before = next, append(before, standalone)
		}
	}
	if found == nil {
		return nil
	}
	if found.appendable != "" && p.manager == "" {
		found.appendable = joinSteps(before) + found.appendable
	} else if skips {
		found.appendable = ""
	}
	found.before = append(before, found.before...)
	return found
}

// findPlaceholder returns the call that takes the placeholder of a `focus`. Its runner may be unknown.
func (p place) findPlaceholder(script string) *call {
	for _, s := range parseSteps(script) {
		if !slices.ContainsFunc(s.words, word.isPlaceholder) {
			p, _ = p.after(s)
		} else if c := p.callIn(s); c != nil {
			return c
		} else if named, ok := p.packageScript(s.words); ok && named.depth < maxDepth {
			return named.findPlaceholder(named.text())
		} else {
			break
		}
	}
	return &call{place: p}
}

// callIn returns the call of a known runner that a step makes, itself or through a package's script.
func (p place) callIn(s step) *call {
	if len(s.words) == 0 {
		return nil
	}
	launch, rest, measures := p.splitLaunchers(s.words)
	if len(rest) == 0 {
		return nil
	}
	p = p.with(texts(slices.Concat(s.assignments, filter(launch, func(w word) bool { return assignment().MatchString(w.text) }))))
	var c *call
	if named, ok := p.packageScript(rest); ok {
		c = named.findRunner(s.assignments, launch)
	} else if c = p.newCall(rest); c != nil {
		c.assignments, c.launch = s.assignments, p.withLauncher(slices.Concat(launch, c.launch))
		c.appendable = s.text
	}
	if c != nil && (measures || c.rewritten || s.piped || s.redirected) {
		c.appendable = ""
	}
	return c
}

var (
	assignment = lazyre.New(`^\w+=`)
	// mayRunTests matches a step that may run a second suite.
	mayRunTests = lazyre.New(`(?:^|[\s/])(?:(?:npm|pnpm|yarn|bun|go|cargo|make|rake|deno)(?: run)? (?:test|spec|e2e)\b|` +
		`(?:ava|tape?|jest|vitest|mocha|jasmine|karma|uvu|pytest|unittest|rspec|cucumber|playwright test|cypress run)(?:\s|$))`)
	// reportsOnly matches commands that judge the sources or the coverage, and make nothing that a test needs.
	reportsOnly = lazyre.New(`^(?:(?:es|ox|style|markdown|ts|py|pub)lint|standard|xo|biome|prettier|jshint|tsd|attw|knip|svelte-check|` +
		`ruff|flake8|mypy|pyright|black|isort|rubocop|standardrb|golangci-lint|staticcheck|gofmt|go vet|go tool cover|cargo (?:clippy|fmt|check)|` +
		`(?:vue-)?tsc .*--noEmit|(?:nyc|c8|coverage) (?:report|check-coverage|xml|html|json|lcov|combine|erase)|codecov|coveralls)(?: |$)`)
)

// isDispensable reports whether a run of a few tests can leave the step out.
func (p place) isDispensable(s step) bool {
	if len(s.words) == 0 {
		return false
	}
	words := s.words[len(s.words)-len(shell.Call{Words: texts(s.words)}.Innermost().Words):]
	if named, ok := p.packageScript(words); ok {
		return named.depth < maxDepth && !slices.ContainsFunc(parseSteps(named.withHooks()), func(s step) bool { return !named.isDispensable(s) })
	}
	if isPython(words[0].text) && len(words) > 2 && words[1].text == "-m" {
		words = words[2:]
	}
	return words[0].text == "echo" && !s.piped && !s.redirected ||
		reportsOnly().MatchString(programs.Name(words[0].text)+" "+strings.Join(texts(words[1:]), " "))
}

var pythonName = lazyre.New(`^(?:python|pypy)[\d.]*$|^py$`)

func isPython(program string) bool {
	return pythonName().MatchString(programs.Name(program))
}

// splitLaunchers separates words such as `bundle exec` from the command that they run. It leaves out a
// coverage tool among them, which would overwrite the check's figures and fail for its limits.
func (p place) splitLaunchers(words []word) (launch, rest []word, measures bool) {
	for {
		if inner, launches := (shell.Call{Words: texts(words)}).Unwrap(); launches && !inList("xargs", words[0].text) {
			at := len(words) - len(inner.Words)
			launch, words = append(launch, words[:at]...), words[at:]
		} else if kept, inner, found := p.withoutCoverage(words); found && len(inner) > 0 {
			launch, words, measures = append(launch, kept...), inner, true
		} else {
			return launch, words, measures
		}
	}
}

var (
	nycFlags = flagTable{
		switches: "--all -a --check-coverage --100 --per-file --clean --cache --silent -s --skip-full --skip-empty --source-map --instrument --exclude-after-remap --experimental-monocart",
		valued:   "--reporter -r --include -n --exclude -x --extension -e --require -i --report-dir --reports-dir -o --temp-dir --temp-directory -t --src --config -c --nycrc-path --lines --branches --functions --statements",
	}
	coverageFlags = flagTable{switches: "--branch -a --append -p --parallel-mode -L --pylib --timid", valued: "--source --omit --include --rcfile --data-file --context --concurrency"}
)

// withoutCoverage returns the command that a coverage tool runs, and any words that must still launch it.
func (p place) withoutCoverage(words []word) (launch, inner []word, found bool) {
	switch name := programs.Name(words[0].text); {
	case name == "c8", name == "nyc":
		own := words[:1+nycFlags.countLeading(words[1:])]
		// nyc may load what the tests need, such as ts-node.
		settings := typed(own) + p.read(".nycrc") + p.read(".nycrc.json") + p.read(".nycrc.yml") + p.read("nyc.config.js") + p.manifest().Get("nyc").Raw
		if name == "nyc" && nycLoads().MatchString(settings) {
			kept := &call{args: nycFlags.parse(p, own[1:])}
			kept.drop("--check-coverage --temp-dir -t --silent -s")
			launch = slices.Concat(own[:1], kept.words(), parseSteps(": --silent --check-coverage=false --temp-dir=node_modules/.cache/verify-nyc")[0].words[1:])
		}
		return launch, words[len(own):], true
	case name == "coverage" && len(words) > 2 && words[1].text == "run":
		python := literal("python3")
		if dir := path.Dir(words[0].text); dir != "." {
			python = literal(dir + "/python")
		}
		return nil, append([]word{python}, words[2+coverageFlags.countLeading(words[2:]):]...), true
	case isPython(name) && len(words) > 4 && typed(words[1:4]) == "-m coverage run":
		return nil, slices.Concat(words[:1], words[4+coverageFlags.countLeading(words[4:]):]), true
	}
	return nil, nil, false
}

var nycLoads = lazyre.New(`--require\b| -i |\b(?:require|extends)["']?\s*:`)
