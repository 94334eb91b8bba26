package toolchain

import (
	"slices"
	"strings"
)

const (
	// stagedTools work on what is staged or changed.
	stagedTools = "lint-staged nano-staged pretty-quick pre-commit prek lefthook overcommit gitleaks commitlint diff-cover diff-quality"
	// changeOptions make a test runner or linter ask git what has changed.
	changeOptions = "--staged --cached --changed --changedSince --onlyChanged --only-changed --lastCommit --affected --since " +
		"--new-from-rev --new-from-merge-base --picked"
	// statelessCommands are git commands whose output depends on neither the index nor the branches.
	statelessCommands = "config version --version init clone check-ignore check-attr hash-object"
)

// addGitState records which parts of git's state a call reads.
func (a *analysis) addGitState(program string, args []string) {
	hasOption := func(list string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			option, _, _ := strings.Cut(arg, "=")
			return inList(list, option)
		})
	}
	if program != "git" {
		if inList(stagedTools, program) || hasOption(changeOptions) {
			a.addIndexAndBranches()
		}
		return
	}
	command := gitSubcommand(args)
	a.makesRepository = a.makesRepository || inList("init clone worktree", command)
	switch {
	case inList(statelessCommands, command), command == "rev-parse" && hasOption("--show-toplevel --git-dir --is-inside-work-tree"):
	case command == "ls-files" && !hasOption("-m --modified -s --stage --eol"), command == "grep" && !hasOption("--cached"):
		a.ReadsIndex = true
		a.addProbe(probe{kind: gitIndex, subject: indexedPaths}, false)
	case inList("rev-parse log describe rev-list merge-base branch tag symbolic-ref", command) && !hasOption("--dirty"):
		a.addProbe(probe{kind: gitIndex, subject: branches}, false)
	default:
		a.addIndexAndBranches()
	}
}

func gitSubcommand(args []string) string {
	for i, arg := range args {
		if (!strings.HasPrefix(arg, "-") || arg == "--version") && (i == 0 || !inList("-c -C", args[i-1])) {
			return arg
		}
	}
	return ""
}

// detectIndexUse searches a non-shell script for signs that it reads git's index.
func (a *analysis) detectIndexUse(text string) {
	if strings.Contains(text, "git") && (strings.Contains(text, "--cached") || strings.Contains(text, "--staged")) {
		a.addIndexAndBranches()
		a.makesRepository = a.makesRepository || strings.Contains(text, "git init") || strings.Contains(text, `"init"`) || strings.Contains(text, `'init'`)
	}
}

func (a *analysis) addIndexAndBranches() {
	a.ReadsIndex = true
	a.addProbe(probe{kind: gitIndex, subject: indexedContents}, false)
	a.addProbe(probe{kind: gitIndex, subject: branches}, false)
}
