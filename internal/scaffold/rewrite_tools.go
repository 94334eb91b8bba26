package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/scaffold/source"
)

var errIndirect = errors.New("runs something that fixes or watches")

var (
	// fixOrWaitFlag matches the flags that mean fixing or waiting in every program.
	fixOrWaitFlag = lazyre.New(`(?i)^--(?:fix(?:-(?:dry-run|unsafe|unsafely|only|layout|suggestions|dangerously))?|(?:safe-)?auto-?(?:correct|fix)(?:-all)?|` +
		`watch(?:-?all|-preserve-output)?|(?:test-)?update-?snapshots?|snapshot-update|inspect-(?:brk|wait)|pdb|exit-zero)$`)
	fixOrWaitFlagWithValue = lazyre.New(`^--(?:fix-type|watch-(?:path|files|ignore|extensions))$`)
	// flagModes are the optional values of such flags.
	flagModes = []string{"true", "lax", "strict", "all", "changed", "missing", "new"}
	flagGroup = lazyre.New(`^-[a-zA-Z]{2,3}$`)
)

// rewriteTool rewrites a call of the tool. nameEnd is the index of the first word after its name.
func (c call) rewriteTool(t programs.Tool, nameEnd int, overrides []string) (string, error) {
	if t.Unusable != nil {
		return "", c.reject(t.Unusable)
	}
	kept, at, dropped := c.removeFlags(t.DropFlags(), nameEnd)
	if writes, _, _ := c.removeFlags(t.DropFlags()+" "+t.WriteFlags, nameEnd); !slices.Equal(writes, kept) {
		return "", c.reject(programs.ErrRewrites)
	}
	if t.StrictFlag != "" && dropped {
		overrides = append(overrides, t.StrictFlag)
	}
	if t.Subcommand != "" {
		kept[nameEnd-1] = t.Subcommand
	}
	checks := strings.Fields(t.CheckFlags)
	// The script may itself compare what a tool prints.
	needsCheck := len(checks) > 0 && (dropped || !t.PrintsCode || !c.outputUsed)
	if needsCheck && !slices.ContainsFunc(kept[nameEnd:], func(word string) bool { return hasFlag(word, checks) }) {
		kept = slices.Insert(kept, at, checks[0])
	}
	for _, flag := range overrides {
		if !slices.Contains(kept, flag) {
			kept = append(kept, flag)
		}
	}
	if t.AlwaysSucceeds && dropped {
		kept = append(kept, "| { ! grep .; }")
	}
	if slices.Equal(kept, c.raw) {
		return "", nil
	}
	return c.assignments + strings.Join(slices.DeleteFunc(kept, func(word string) bool { return word == "" }), " "), nil
}

func hasFlag(word string, flags []string) bool {
	name, _, _ := strings.Cut(word, "=")
	return slices.Contains(flags, name) || slices.Contains(flags, word)
}

// removeFlags drops the flags that fix or wait. at is the index at which to add a flag.
func (c call) removeFlags(dropFlags string, nameEnd int) (kept []string, at int, dropped bool) {
	for i := 0; i < len(c.words); i++ {
		own := strings.Fields(dropFlags)
		if i < nameEnd { // a launcher's flags, as in node --watch tool.js
			own = nil
		}
		name, value, joined := strings.Cut(c.words[i], "=")
		if !joined && i+1 < len(c.words) {
			value = c.words[i+1]
		}
		takesValue := slices.Contains(own, name+"=") || fixOrWaitFlagWithValue().MatchString(name)
		named := takesValue || slices.Contains(own, name) || fixOrWaitFlag().MatchString(name)
		if (!named || value == "false" || value == "none") && (!joined || !slices.Contains(own, c.words[i])) {
			kept = append(kept, removeShortFlags(c.raw[i], own))
			dropped = dropped || kept[len(kept)-1] != c.raw[i]
			continue
		}
		if i < nameEnd { // keep a placeholder, so that nameEnd stays valid
			kept = append(kept, "")
		} else if !joined && (takesValue || slices.Contains(flagModes, value)) {
			i++
		}
		if dropped = true; i >= nameEnd {
			at = cmp.Or(at, len(kept))
		}
	}
	return kept, cmp.Or(at, nameEnd), dropped
}

// removeShortFlags removes one-letter flags from a group such as -lw.
func removeShortFlags(word string, flags []string) string {
	if !flagGroup().MatchString(word) {
		return word
	}
	for _, flag := range flags {
		if len(flag) == 2 {
			word = strings.Replace(word, flag[1:], "", 1)
		}
	}
	return strings.TrimSuffix(word, "-")
}

// configOverride is a configuration line that makes a tool fix or wait, and the flag that overrides it.
type configOverride struct {
	program, files string
	line           func() *regexp.Regexp
	override       string
}

const ruffFiles = "{pyproject,ruff,.ruff}.toml"

var configOverrides = []configOverride{
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix\s*=\s*true`), "--no-fix"},
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix-only\s*=\s*true`), "--no-fix-only"},
	{"standardrb", ".standard.yml", lazyre.New(`(?m)^fix:\s*true`), "--no-fix"},
	{"golangci-lint", ".golangci.*", lazyre.New(`(?m)^\s*"?fix"?\s*[:=]\s*true`), "--fix=false"},
	{"mocha", ".mocharc*", lazyre.New(`\bwatch["']?:\s*true`), "--no-watch"},
	{"vitest", "{vite,vitest}.config.*", lazyre.New(`\bwatch:\s*true`), "--watch=false"},
}

// overrideFlags returns the flags that stop a program from fixing or waiting where its configuration says to.
func overrideFlags(f *source.Folder, program string) (flags []string) {
	for _, s := range configOverrides {
		if s.program == program && slices.ContainsFunc(f.SelfAndOuter(), func(at *source.Folder) bool {
			return s.line().MatchString(source.StripComments(at.Texts(s.files), "//", "#"))
		}) {
			flags = append(flags, s.override)
		}
	}
	return flags
}

func withOverrides(f *source.Folder, program, run string) string {
	return strings.Join(append([]string{run}, overrideFlags(f, program)...), " ")
}

func (c call) reject(reason error) error {
	return fmt.Errorf("`%.80s` %w", strings.Join(c.raw, " "), reason)
}
