package focus

import (
	"path"
	"slices"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
)

var pythonName = lazyre.New(`^(?:python|pypy)[\d.]*$|^py$`)

func isPython(program string) bool {
	return pythonName().MatchString(programs.Name(program))
}

// splitLaunchers separates words such as `bundle exec` from the command that they run. It leaves out a
// coverage tool among them, which would overwrite the check's figures and fail for its limits.
func (p place) splitLaunchers(words []word) (launch, rest []word, changed bool) {
	for {
		if inner, launches := (shell.Call{Words: texts(words)}).Unwrap(); launches && !inList("xargs", words[0].text) {
			at := len(words) - len(inner.Words)
			launcher := typed(words[:at])
			if launch, words = append(launch, words[:at]...), words[at:]; changesFolder().MatchString(launcher) {
				return nil, nil, false
			} else if takesAllFlags().MatchString(launcher) && !inList(launcher, "--") {
				launch, changed = append(launch, literal("--")), true
			}
		} else if kept, inner, found := p.withoutCoverage(words); found && len(inner) > 0 {
			launch, words, changed = append(launch, kept...), inner, true
		} else {
			return launch, words, changed
		}
	}
}

var (
	changesFolder = lazyre.New(` (?:-C|--chdir|--directory|--prefix|-w|--workspaces?)\b`)
	// takesAllFlags matches the launchers that keep the flags after their command, unless -- precedes it.
	takesAllFlags = lazyre.New(`^(?:npm exec|dotenv)\b`)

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

var nycLoads = lazyre.New(`--require\b| -i |--nycrc-path|\b(?:require|extends)["']?\s*:`)
