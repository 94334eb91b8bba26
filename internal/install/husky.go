package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// huskyFile returns the script that husky runs before a commit. A new clone has it
// too, because husky 9.1.7 disables .git/hooks as soon as it is set up.
func (in *installer) huskyFile(hook userFile) (userFile, bool) {
	dir := filepath.Join(in.top, ".husky")
	if isHuskyHook(hook) {
		dir = filepath.Dir(filepath.Dir(hook.path))
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() || filepath.Base(filepath.Dir(hook.path)) != "hooks" {
		return userFile{}, false
	}
	file, err := readUserFile(filepath.Join(dir, "pre-commit"))
	return file, err == nil
}

// isHuskyHook reports whether core.hooksPath is husky's generated directory.
func isHuskyHook(hook userFile) bool {
	return filepath.Base(filepath.Dir(hook.path)) == "_"
}

func (in *installer) installHusky(file, hook userFile) error {
	text := file.text
	if !in.callsVerify(text) {
		text = withHuskyCall(file, in.preCommitCommand())
	}
	if err := in.save(file, text); err != nil {
		return err
	}
	if !isHuskyHook(hook) || !hook.exists {
		in.say("note: husky is not set up in this checkout, so no hook runs until you run `npx husky`")
	}
	return nil
}

// afterSuccess preserves the failure of a last command that sh -e ignores, such as
// `lint && test`. A plain call after it would replace its exit code.
const afterSuccess = "[ $? = 0 ] && "

var (
	commandLine      = lazyre.New(`(?m)^[ \t]*[^#\s].*`)
	exitsWithOwnCode = lazyre.New(`^(exit\s+[^$\s]|exit\s+\$[^?]|exec\s[^<>]*$)`)
	exitCommand      = lazyre.New(`^exit\b`)
	failsWithoutExit = lazyre.New(`(?m)&&|^\s*! |set \+e`)
)

// withHuskyCall appends the call to a husky script, which runs under sh -e. It goes before a final exit or exec.
func withHuskyCall(file userFile, call string) string {
	start, last := len(file.text), ""
	if matches := commandLine().FindAllStringIndex(file.text, -1); matches != nil {
		start = matches[len(matches)-1][0]
		last = strings.TrimSpace(file.text[start:matches[len(matches)-1][1]])
	}
	if failsWithoutExit().MatchString(file.text) && !exitsWithOwnCode().MatchString(last) {
		call = afterSuccess + call
	}
	if exitsWithOwnCode().MatchString(last) || exitCommand().MatchString(last) {
		return file.text[:start] + call + file.newline() + file.text[start:]
	}
	return file.withLines(call)
}

func (in *installer) uninstallHusky(file userFile) error {
	text := strings.Join(slices.DeleteFunc(strings.SplitAfter(file.text, "\n"), func(line string) bool {
		program, found := strings.CutSuffix(strings.TrimRight(line, space), preCommitSuffix)
		return found && in.isCall(line) && parseInvocation(strings.TrimPrefix(program, afterSuccess)) != nil
	}), "")
	if in.callsVerify(text) {
		in.say("note: kept a line of %s that does more than run verify", in.displayPath(file.path))
	}
	return in.saveRemoval(file, text, text == "")
}
