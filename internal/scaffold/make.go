package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// inspectMake offers the Makefile's targets for the kinds that no stack has filled.
func inspectMake(f *folder, found []project) project {
	p := project{label: "Make"}
	n, _ := readPackage(f) // whose scripts a recipe may run
	m := f.makefile()
	offer := func(targets ...string) (commands []command) {
		for _, target := range targets {
			if m.rules[target] == nil {
				continue
			}
			run, err := n.checkOnly("make " + target)
			if run != "" {
				run, err = n.standalone(run)
			}
			if err == nil {
				return []command{{name: "make-" + target, run: cmp.Or(run, "make "+target)}}
			}
			p.note("`make %s` is in no check: %v", target, err)
		}
		return nil
	}
	if !slices.ContainsFunc(found, func(p project) bool { return len(p.tests) > 0 }) {
		p.tests = offer("test", "check")
	}
	if !slices.ContainsFunc(found, func(p project) bool { return len(p.lint) > 0 }) {
		p.lint = offer("lint")
	}
	return p
}

// makefile is as much of one as shows what a target runs.
type makefile struct {
	variables map[string]string
	rules     map[string]*rule
	// onlyMake is set when a recipe may not work outside make.
	onlyMake bool
}

type rule struct{ needs, recipe []string }

var (
	makeContinued  = lazyre.New(`[ \t]*\\\n\s*`)
	makeAssignment = lazyre.New(`^(?:export |override )?\s*([\w.-]+)\s*(:{0,2}|[?+])=\s*(.*)`)
	makeRule       = lazyre.New(`^([^:=#\s][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?$`)
	makeInclude    = lazyre.New(`(?m)^-?include +([\w./-]+)$`)
	makeSpecial    = lazyre.New(`(?m)^(?:export|-?include|if(?:n?eq|n?def)|define|SHELL|\.ONESHELL|\.EXPORT_ALL_VARIABLES)\b|^[^\t#=\n]+:[^=#;\n]+=`)
	makeVariable   = lazyre.New(`\$\$|\$[({]([\w.-]+)[)}]`)
	makeFunction   = lazyre.New(`(?:^|[^$])\$(?:\(|[@<^*?]|\{\w+[ :])`)
)

func (f *folder) makefile() makefile {
	text := cmp.Or(f.text("GNUmakefile"), f.text("makefile"), f.text("Makefile"))
	for _, included := range makeInclude().FindAllStringSubmatch(text, -1) {
		text += "\n" + f.text(included[1])
	}
	m := makefile{map[string]string{"MAKE": "make", "CURDIR": "$${PWD}"}, map[string]*rule{}, makeSpecial().MatchString(text)}
	var current []*rule
	conditions := 0
	for line := range strings.SplitSeq(makeContinued().ReplaceAllString(text, " "), "\n") {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		assigned, header := makeAssignment().FindStringSubmatch(line), makeRule().FindStringSubmatch(line)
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
		case assigned != nil && conditions == 0: // one under a condition is how a Makefile offers FIX=1
			value, _, _ := strings.Cut(assigned[3], "#")
			if assigned[2] == "+" {
				value = m.variables[assigned[1]] + " " + value
			}
			m.variables[assigned[1]] = strings.TrimSpace(value)
		case assigned == nil && header != nil:
			current = nil
			for target := range strings.FieldsSeq(header[1]) {
				r := cmp.Or(m.rules[target], new(rule))
				r.needs, r.recipe = append(r.needs, header[2]), append(r.recipe, header[3])
				m.rules[target], current = r, append(current, r)
			}
		}
	}
	return m
}

// expand puts in the variables' values. One that is not set comes from the environment, as in make.
func (m makefile) expand(text string) string {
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

// checkOnlyMake rewrites a call of make with these arguments.
func (n nodePackage) checkOnlyMake(c call, args []string) (string, error) {
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		inner, _ := readPackage(n.inner(args[i+1]))
		return "", c.unchanged(inner.checkOnlyMake(c, slices.Concat(args[:i], args[i+2:])))
	}
	if n.elsewhere || slices.Contains(args, "-f") {
		return "", nil
	}
	return n.once("make "+strings.Join(args, " "), "", func() (string, error) {
		m := n.makefile()
		for _, arg := range args {
			if name, value, assigns := strings.Cut(arg, "="); assigns {
				m.variables[name], m.onlyMake = value, true
			}
		}
		var commands []string
		for _, target := range args {
			if r := m.rules[target]; r != nil {
				n.reading, commands = target, append(commands, m.commands(r)...)
			}
		}
		m.onlyMake = m.onlyMake || slices.ContainsFunc(commands, makeFunction().MatchString)
		for i, command := range commands {
			commands[i] = strings.ReplaceAll(command, "$$", "$")
		}
		if m.onlyMake {
			return "", c.unchanged(n.inSequence(commands))
		}
		return n.inSequence(commands)
	})
}

// commands are a call of make for each of the rule's prerequisites, and then its recipe.
func (m makefile) commands(r *rule) (commands []string) {
	for need := range strings.FieldsSeq(m.expand(strings.Join(r.needs, " "))) {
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
