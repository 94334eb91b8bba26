package toolchain

import (
	"slices"
	"strings"
)

const (
	// stagedTools work on what is staged or changed.
	stagedTools = "lint-staged nano-staged pretty-quick pre-commit prek lefthook overcommit gitleaks commitlint diff-cover diff-quality"
	// changeOptions have a test runner or linter ask git what has changed.
	changeOptions = "--staged --cached --changed --changedSince --onlyChanged --only-changed --lastCommit --affected --since " +
		"--new-from-rev --new-from-merge-base --picked"
	// settledCommands are those of git whose answer does not follow the index or the branches.
	settledCommands = "config version --version init clone check-ignore check-attr hash-object"
)

// noteGit notes what a call reads of git's state.
func (s *survey) noteGit(program string, args []string) {
	hasOption := func(list string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			option, _, _ := strings.Cut(arg, "=")
			return among(list, option)
		})
	}
	if program != "git" {
		if among(stagedTools, program) || hasOption(changeOptions) {
			s.readsGitState()
		}
		return
	}
	command := gitCommand(args)
	s.makesRepository = s.makesRepository || among("init clone worktree", command)
	switch {
	case among(settledCommands, command), command == "rev-parse" && hasOption("--show-toplevel --git-dir --is-inside-work-tree"):
	case command == "ls-files" && !hasOption("-m --modified -s --stage --eol"), command == "grep" && !hasOption("--cached"):
		s.ReadsIndex = true
		s.add(probe{kind: gitIndex, subject: indexedPaths}, false)
	case among("rev-parse log describe rev-list merge-base branch tag symbolic-ref", command) && !hasOption("--dirty"):
		s.add(probe{kind: gitIndex, subject: branches}, false)
	default:
		s.readsGitState()
	}
}

// gitCommand is the first argument after git's own options.
func gitCommand(args []string) string {
	for i, arg := range args {
		if (!strings.HasPrefix(arg, "-") || arg == "--version") && (i == 0 || !among("-c -C", args[i-1])) {
			return arg
		}
	}
	return ""
}

// noteStaged looks at a script in a language that is not read otherwise.
func (s *survey) noteStaged(text string) {
	if strings.Contains(text, "git") && (strings.Contains(text, "--cached") || strings.Contains(text, "--staged")) {
		s.readsGitState()
		s.makesRepository = s.makesRepository || strings.Contains(text, "git init") || strings.Contains(text, `"init"`) || strings.Contains(text, `'init'`)
	}
}

func (s *survey) readsGitState() {
	s.ReadsIndex = true
	s.add(probe{kind: gitIndex, subject: indexedContents}, false)
	s.add(probe{kind: gitIndex, subject: branches}, false)
}
