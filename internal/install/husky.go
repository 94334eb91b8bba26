package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// huskyFile returns the script that husky runs before a commit. In a new clone
// husky is not set up yet, but will silence any other hook once it is.
func (in *installer) huskyFile(hook userFile) (userFile, bool) {
	dir := filepath.Join(in.top, ".husky")
	if huskyRuns(hook) {
		dir = filepath.Dir(filepath.Dir(hook.path))
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() || filepath.Base(filepath.Dir(hook.path)) != "hooks" {
		return userFile{}, false
	}
	file, err := readUserFile(filepath.Join(dir, "pre-commit"))
	return file, err == nil
}

// huskyRuns reports whether core.hooksPath names the folder that husky generates.
func huskyRuns(hook userFile) bool {
	return filepath.Base(filepath.Dir(hook.path)) == "_"
}

func (in *installer) installHusky(file, hook userFile) error {
	text := file.text
	if !in.callsUs(text) {
		text = withHuskyCall(file, in.preCommitCommand())
	}
	if err := in.save(file, text); err != nil {
		return err
	}
	if !huskyRuns(hook) || !hook.exists {
		in.say("note: husky is not set up in this checkout, so no hook runs until you run `npx husky`")
	}
	return nil
}

// afterSuccess keeps the verdict of a last command that sh -e does not stop at,
// such as `lint && test`. The status of a plain call after it would replace that.
const afterSuccess = "[ $? = 0 ] && "

var (
	commandLine   = lazyre.New(`(?m)^[ \t]*[^#\s].*`)
	endsAnyhow    = lazyre.New(`^(exit\s+[^$\s]|exit\s+\$[^?]|exec\s[^<>]*$)`)
	endsWithLast  = lazyre.New(`^exit\b`)
	mayFailGently = lazyre.New(`(?m)&&|^\s*! |set \+e`)
)

// withHuskyCall puts the call last in a script that husky runs with sh -e, but
// before a closing exit or exec.
func withHuskyCall(file userFile, call string) string {
	start, last := len(file.text), ""
	if places := commandLine().FindAllStringIndex(file.text, -1); places != nil {
		start = places[len(places)-1][0]
		last = strings.TrimSpace(file.text[start:places[len(places)-1][1]])
	}
	if mayFailGently().MatchString(file.text) && !endsAnyhow().MatchString(last) {
		call = afterSuccess + call
	}
	if endsAnyhow().MatchString(last) || endsWithLast().MatchString(last) {
		return file.text[:start] + call + file.newline() + file.text[start:]
	}
	return file.withLines(call)
}

func (in *installer) uninstallHusky(file userFile) error {
	text := strings.Join(slices.DeleteFunc(strings.SplitAfter(file.text, "\n"), func(line string) bool {
		program, alone := strings.CutSuffix(strings.TrimRight(line, space), preCommitWords)
		return alone && in.isCall(line) && parseInvocation(strings.TrimPrefix(program, afterSuccess)) != nil
	}), "")
	if in.callsUs(text) {
		in.say("note: kept a line of %s that does more than run verify", in.shown(file.path))
	}
	return in.saveRemoval(file, text, text == "")
}
