package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// manager is a program that generates the pre-commit hook, and would overwrite
// verify's block. verify prints the entry for its configuration and does not edit it.
type manager struct {
	// activate is the command that applies a changed configuration.
	name, activate string
	// entries maps a file extension to the entry to add. COMMAND stands for verify's.
	entries map[string]string
	files   []string
}

const lefthookYAML = `pre-commit:
  jobs:
    - name: verify
      run: COMMAND`

func managers() []manager {
	var lefthookFiles []string
	for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		lefthookFiles = append(lefthookFiles, name+".yml", name+".yaml", name+".toml", name+".json")
	}
	return []manager{{
		name: "lefthook", activate: "lefthook install", files: lefthookFiles,
		entries: map[string]string{
			".yml": lefthookYAML, ".yaml": lefthookYAML,
			".toml": "[[pre-commit.jobs]]\nname = \"verify\"\nrun = COMMAND",
			".json": `"pre-commit": { "jobs": [{ "name": "verify", "run": COMMAND }] }`,
		},
	}, {
		name: "pre-commit", activate: "pre-commit install", files: []string{".pre-commit-config.yaml"},
		entries: map[string]string{".yaml": `repos:
  - repo: local
    hooks:
      - id: verify
        name: verify
        entry: COMMAND
        language: system
        pass_filenames: false
        always_run: true
        verbose: true`},
	}, {
		name: "hk", activate: "hk install", files: []string{"hk.pkl"},
		entries: map[string]string{".pkl": `hooks {
  ["pre-commit"] {
    steps {
      ["verify"] { check = COMMAND }
    }
  }
}`},
	}, {
		name: "overcommit", activate: "overcommit --sign && overcommit --sign pre-commit", files: []string{".overcommit.yml"},
		entries: map[string]string{".yml": `PreCommit:
  Verify:
    enabled: true
    command: [sh, -c, COMMAND]`},
	}}
}

// findManager returns the manager that has a configuration in the repository.
// Of several, it prefers the one that wrote the hook.
func (in *installer) findManager(hook userFile) (found manager, config userFile, ok bool) {
	for _, m := range slices.Backward(managers()) {
		for _, name := range m.files {
			file, err := readUserFile(filepath.Join(in.top, name))
			if err == nil && file.exists && (!ok || strings.Contains(hook.text, m.name)) {
				found, config, ok = m, file, true
				break
			}
		}
	}
	return found, config, ok
}

// publishedHook matches a use of the entry in verify's own .pre-commit-hooks.yaml.
var publishedHook = lazyre.New(`repo: \S*/verify\b`)

func (in *installer) printEntry(m manager, config userFile) {
	if in.callsVerify(config.text) || in.prefix == "" && publishedHook().MatchString(config.text) {
		in.say("already installed in %s", in.displayPath(config.path))
		return
	}
	command := jsonString(in.preCommitCommand()) // a JSON string is also valid YAML, TOML and Pkl
	in.say("not installed yet: %s manages this repository's hooks, so add this to %s and run `%s`\n\n%s\n",
		m.name, in.displayPath(config.path), m.activate, strings.Replace(m.entries[filepath.Ext(config.path)], "COMMAND", command, 1))
}
