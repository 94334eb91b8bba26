package shell

import (
	"path"
	"slices"
	"strings"
)

// launcher is a command that only starts the one after it.
type launcher struct {
	words []string
	// valued are its options that take the next word.
	valued []string
	// operands is the number of words of its own after the options.
	operands int
}

var launchers = []launcher{
	{words: []string{"env"}, valued: []string{"-u", "-C"}},
	{words: []string{"exec"}},
	{words: []string{"time"}},
	{words: []string{"nohup"}},
	{words: []string{"nice"}, valued: []string{"-n"}},
	{words: []string{"timeout"}, valued: []string{"-s", "-k"}, operands: 1},
	{words: []string{"xargs"}, valued: []string{"-n", "-P", "-I", "-L", "-d"}},
	{words: []string{"xvfb-run"}, valued: []string{"-s", "-n"}},
	{words: []string{"cross-env"}},
	{words: []string{"dotenv"}, valued: []string{"-e", "-v", "-f"}},
	{words: []string{"npx"}, valued: []string{"-p", "--package"}},
	{words: []string{"bunx"}},
	{words: []string{"npm", "exec"}},
	{words: []string{"pnpm", "exec"}},
	{words: []string{"yarn", "exec"}},
	{words: []string{"bundle", "exec"}},
	{words: []string{"uv", "run"}, valued: []string{"--with", "--env-file", "--group", "--extra", "--python"}},
	{words: []string{"poetry", "run"}},
	{words: []string{"pipenv", "run"}},
	{words: []string{"pdm", "run"}},
}

// Launched is the command that a launcher such as `npx` or `bundle exec` starts.
// It is false for any other call.
func (c Call) Launched() (Call, bool) {
	for _, l := range launchers {
		if len(c.Words) <= len(l.words) || path.Base(c.Words[0]) != l.words[0] || !slices.Equal(c.Words[1:len(l.words)], l.words[1:]) {
			continue
		}
		inner, rest := Call{Env: slices.Clone(c.Env)}, c.Words[len(l.words):]
		for ; len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || strings.Contains(rest[0], "=")); rest = rest[1:] {
			if !strings.HasPrefix(rest[0], "-") {
				inner.Env = append(inner.Env, rest[0])
			} else if slices.Contains(l.valued, rest[0]) && len(rest) > 1 {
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

// Innermost is the call without its launchers.
func (c Call) Innermost() Call {
	for launched := true; launched; {
		c, launched = c.Launched()
	}
	return c
}

// Program is the first word without its folder, or empty for a bare assignment.
func (c Call) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}
