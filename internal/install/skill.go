package install

import (
	_ "embed"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/shell"
)

// An installed skill that differs from this text counts as the user's, so a release that
// changes it must still recognise the earlier one, as for a plugin.
//
//go:embed skill.md
var skillText string

// The invocation is given once, so that a long path does not multiply the skill's size.
const (
	beforeInvocation = "\nIn this project, replace `verify` in each command with:\n\n```sh\n"
	afterInvocation  = "\n```\n"
)

func skillFor(v invocation) string {
	if slices.Equal(v, invocation{programName}) {
		return skillText
	}
	return skillText + beforeInvocation + shell.QuoteForPowerShellToo(v...) + afterInvocation
}

// skillInvocation returns nil for a skill that the user wrote or edited.
func skillInvocation(text string) invocation {
	rest, ours := strings.CutPrefix(strings.ReplaceAll(text, "\r\n", "\n"), skillText)
	if ours && rest == "" {
		return invocation{programName}
	}
	rest, starts := strings.CutPrefix(rest, beforeInvocation)
	if rest, ends := strings.CutSuffix(rest, afterInvocation); ours && starts && ends {
		return parseInvocation(rest)
	}
	return nil
}

func skillName(agent agents.Agent) string {
	return path.Join(agent.SkillDir, programName, "SKILL.md")
}

func (in *installer) skillPath(agent agents.Agent) string {
	return filepath.Join(in.root, skillName(agent))
}

// installSkill only notes a failure, because the hooks work without the skill.
func (in *installer) installSkill(agent agents.Agent) {
	wanted, changed := in.invocation(false), false
	file, err := readUserFile(in.skillPath(agent))
	if file.text != "" && !wanted.canReplace(skillInvocation(file.text)) {
		in.reportKept(file, "the skill")
	} else if err == nil {
		changed, err = file.write(strings.ReplaceAll(skillFor(wanted), "\n", file.newline()))
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		in.say("note: the skill is missing: %s", cause)
	} else if changed {
		in.say("wrote the skill %s", in.displayPath(file.path))
	}
}

func (in *installer) uninstallSkill(agent agents.Agent) error {
	file, _ := readUserFile(in.skillPath(agent)) // what cannot be read is not install's
	if skillInvocation(file.text) == nil {
		if file.text != "" {
			in.say("note: kept %s, which you wrote or edited", in.displayPath(file.path))
		}
		return nil
	}
	for _, other := range agents.All() {
		// Projects often link one agent's skills to another's.
		if other.Name != agent.Name && sameFile(in.skillPath(other), file.path) && in.isInstalled(other) {
			in.say("kept the skill %s for %s", in.displayPath(file.path), other.Name)
			return nil
		}
	}
	if err := os.Remove(file.path); err != nil {
		return err
	}
	in.say("removed the skill %s", in.displayPath(file.path))
	removeEmptyParents(file.path, skillName(agent))
	return nil
}
