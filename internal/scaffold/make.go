package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

// inspectMake uses the Makefile's test and lint targets when no language supplied a check of that kind.
func inspectMake(f *source.Folder, found []project) project {
	p := project{label: "Make"}
	n, _ := readPackage(f) // a recipe may run package.json scripts
	m := readMakefile(f)
	firstUsable := func(targets ...string) (commands []command) {
		for _, target := range targets {
			if m.rules[target] == nil {
				continue
			}
			run, err := n.rewriteScript("make " + target)
			if run != "" {
				run, err = n.makeStandalone(run)
			}
			if err == nil {
				return []command{{name: "make-" + target, run: cmp.Or(run, "make "+target)}}
			}
			p.addNote("`make %s` is in no check: %v", target, err)
		}
		return nil
	}
	if !slices.ContainsFunc(found, func(p project) bool { return len(p.tests) > 0 }) {
		p.tests = firstUsable("test", "check")
	}
	if !slices.ContainsFunc(found, func(p project) bool { return len(p.lint) > 0 }) {
		p.lint = firstUsable("lint")
	}
	return p
}

// makefile holds enough of a Makefile to tell what a target runs.
type makefile struct {
	variables map[string]string
	rules     map[string]*makeRule
	// needsMake is set when a recipe may not work outside make.
	needsMake bool
}

type makeRule struct{ prerequisites, recipe []string }

var (
	makeContinued  = lazyre.New(`[ \t]*\\\n\s*`)
	makeAssignment = lazyre.New(`^(?:export |override )?\s*([\w.-]+)\s*(:{0,2}|[?+])=\s*(.*)`)
	makeRuleHeader = lazyre.New(`^([^:=#\s][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?$`)
	makeInclude    = lazyre.New(`(?m)^-?include +([\w./-]+)$`)
	makeSpecial    = lazyre.New(`(?m)^(?:export|-?include|if(?:n?eq|n?def)|define|SHELL|\.ONESHELL|\.EXPORT_ALL_VARIABLES)\b|^[^\t#=\n]+:[^=#;\n]+=`) // features that only make itself can evaluate
	makeVariable   = lazyre.New(`\$\$|\$[({]([\w.-]+)[)}]`)
	makeFunction   = lazyre.New(`(?:^|[^$])\$(?:\(|[@<^*?]|\{\w+[ :])`) // $(shell ...), $@ or ${VAR:a=b}
)

func readMakefile(f *source.Folder) makefile {
	text := cmp.Or(f.Text("GNUmakefile"), f.Text("makefile"), f.Text("Makefile"))
	for _, included := range makeInclude().FindAllStringSubmatch(text, -1) {
		text += "\n" + f.Text(included[1])
	}
	m := makefile{map[string]string{"MAKE": "make", "CURDIR": "$${PWD}"}, map[string]*makeRule{}, makeSpecial().MatchString(text)}
	var current []*makeRule
	conditions := 0
	for line := range strings.SplitSeq(makeContinued().ReplaceAllString(text, " "), "\n") {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		assigned, header := makeAssignment().FindStringSubmatch(line), makeRuleHeader().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "\t"):
			for _, r := range current {
				r.recipe = append(r.recipe, line)
			}
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
			conditions++
		case word == "endif":
			conditions--
		case word == "define":
			current = nil
		case assigned != nil && conditions == 0: // conditional assignments are options, such as FIX=1
			value, _, _ := strings.Cut(assigned[3], "#")
			if assigned[2] == "+" {
				value = m.variables[assigned[1]] + " " + value
			}
			m.variables[assigned[1]] = strings.TrimSpace(value)
		case assigned == nil && header != nil:
			current = nil
			for target := range strings.FieldsSeq(header[1]) {
				r := cmp.Or(m.rules[target], new(makeRule))
				r.prerequisites, r.recipe = append(r.prerequisites, header[2]), append(r.recipe, header[3])
				m.rules[target], current = r, append(current, r)
			}
		}
	}
	return m
}

// expand substitutes variables. As in make, an unset one comes from the environment.
func (m makefile) expand(text string) string {
	const maxNesting = 6
	for range maxNesting {
		if len(text) > maxRewritten {
			break
		}
		text = makeVariable().ReplaceAllStringFunc(text, func(use string) string {
			if use == "$$" {
				return use
			}
			if value, set := m.variables[use[2:len(use)-1]]; set {
				return value
			}
			return "$${" + use[2:len(use)-1] + "}"
		})
	}
	return text
}

func (n nodePackage) rewriteMake(c call, args []string) (string, error) {
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		inner, _ := readPackage(n.Sub(args[i+1]))
		return "", c.forbidRewrite(inner.rewriteMake(c, slices.Concat(args[:i], args[i+2:])))
	}
	if n.changedDir || slices.Contains(args, "-f") {
		return "", nil
	}
	return n.Memoize("make "+strings.Join(args, " "), "", func() (string, error) {
		m := readMakefile(n.Folder)
		for _, arg := range args {
			if name, value, assigns := strings.Cut(arg, "="); assigns {
				m.variables[name], m.needsMake = value, true
			}
		}
		var commands []string
		for _, target := range args {
			if r := m.rules[target]; r != nil {
				n.currentScript, commands = target, append(commands, m.commands(r)...)
			}
		}
		m.needsMake = m.needsMake || slices.ContainsFunc(commands, makeFunction().MatchString)
		for i, command := range commands {
			commands[i] = strings.ReplaceAll(command, "$$", "$")
		}
		if m.needsMake {
			return "", c.forbidRewrite(n.rewriteSequence(commands))
		}
		return n.rewriteSequence(commands)
	})
}

// commands returns a make call for each prerequisite, followed by the recipe's lines.
func (m makefile) commands(r *makeRule) (commands []string) {
	for need := range strings.FieldsSeq(m.expand(strings.Join(r.prerequisites, " "))) {
		if m.rules[need] != nil {
			commands = append(commands, "make "+shell.Quote(need))
		}
	}
	for _, line := range r.recipe {
		if line = strings.TrimLeft(m.expand(line), "\t @+-"); line != "" {
			commands = append(commands, line)
		}
	}
	return commands
}
