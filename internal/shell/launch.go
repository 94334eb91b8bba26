package shell

import (
	"path"
	"slices"
	"strings"
)

// launcher is a command that only runs the command after it.
type launcher struct {
	words []string
	// valueOptions take the next word as their value.
	valueOptions []string
	// operands counts its own arguments after the options, such as timeout's duration.
	operands int
}

var launchers = []launcher{
	{words: []string{"env"}, valueOptions: []string{"-u", "-C"}},
	{words: []string{"exec"}},
	{words: []string{"time"}},
	{words: []string{"nohup"}},
	{words: []string{"nice"}, valueOptions: []string{"-n"}},
	{words: []string{"timeout"}, valueOptions: []string{"-s", "-k"}, operands: 1},
	{words: []string{"xargs"}, valueOptions: []string{"-n", "-P", "-I", "-L", "-d"}},
	{words: []string{"xvfb-run"}, valueOptions: []string{"-s", "-n"}},
	{words: []string{"cross-env"}},
	{words: []string{"dotenv"}, valueOptions: []string{"-e", "-v", "-f"}},
	{words: []string{"npx"}, valueOptions: []string{"-p", "--package"}},
	{words: []string{"bunx"}},
	{words: []string{"npm", "exec"}},
	{words: []string{"pnpm", "exec"}},
	{words: []string{"yarn", "exec"}},
	{words: []string{"bundle", "exec"}},
	{words: []string{"uv", "run"}, valueOptions: []string{"--with", "--env-file", "--group", "--extra", "--python"}},
	{words: []string{"poetry", "run"}},
	{words: []string{"pipenv", "run"}},
	{words: []string{"pdm", "run"}},
}

// Unwrap returns the command that a launcher such as `npx` or `bundle exec` runs, or false for other calls.
func (c Call) Unwrap() (Call, bool) {
	for _, l := range launchers {
		if len(c.Words) <= len(l.words) || path.Base(c.Words[0]) != l.words[0] || !slices.Equal(c.Words[1:len(l.words)], l.words[1:]) {
			continue
		}
		inner, rest := Call{Env: slices.Clone(c.Env)}, c.Words[len(l.words):]
		for ; len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || strings.Contains(rest[0], "=")); rest = rest[1:] {
			if !strings.HasPrefix(rest[0], "-") {
				inner.Env = append(inner.Env, rest[0])
			} else if slices.Contains(l.valueOptions, rest[0]) && len(rest) > 1 {
				rest = rest[1:]
			}
		}
		if len(rest) > l.operands {
			inner.Words = rest[l.operands:]
			return inner, true
		}
	}
	return c, false
}

// Innermost returns the call without any of its launchers.
func (c Call) Innermost() Call {
	for launched := true; launched; {
		c, launched = c.Unwrap()
	}
	return c
}

// Program returns the base name of the first word, or "" for a bare assignment.
func (c Call) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}
