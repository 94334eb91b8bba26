package toolchain

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/shell"
)

// unknown stands in a word for what only a run could tell.
const unknown = "\x01"

func isKnown(word string) bool {
	return !strings.Contains(word, unknown)
}

// place is what a shell has at one point of a script.
type place struct {
	// dir and the one before it are unknown after a cd that cannot be followed.
	dir, previousDir string
	// variables holds those that the script has set, with "0" for its own name.
	variables map[string]string
}

func (p place) copy() *place {
	p.variables = maps.Clone(p.variables)
	return &p
}

// locate gives the absolute path that a word stands for.
func (p place) locate(word string) (location string, known bool) {
	location = absolute(p.dir, word)
	return location, word != "" && isKnown(word) && filepath.IsAbs(location)
}

func (s *survey) value(name string, at *place) string {
	if value, set := at.variables[name]; set {
		return value
	}
	if name == "PWD" {
		return at.dir
	}
	return s.variable(name)
}

// once reports whether this is the first time that something is followed.
func (s *survey) once(parts ...string) bool {
	const mostFollowed = 500
	key := strings.Join(parts, "\x00")
	first := !s.followed[key] && len(s.followed) < mostFollowed
	if first {
		s.followed[key] = true
	}
	return first
}

// script notes the calls and variables of a script, and leaves at as the script would.
func (s *survey) script(text string, at *place) {
	if file, err := shell.Parse(text); err == nil {
		s.addVariables(shell.VariablesIn(file)...)
		s.statements(file.Stmts, at)
	}
}

func (s *survey) statements(list []*syntax.Stmt, at *place) {
	for _, statement := range list {
		s.node(statement, at)
	}
}

func (s *survey) node(root syntax.Node, at *place) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			s.statements(node.Stmts, at.copy())
		case *syntax.CmdSubst:
			s.statements(node.Stmts, at.copy())
		case *syntax.FuncDecl:
			s.node(node.Body, at.copy())
		case *syntax.ForClause:
			s.loop(node, at)
		case *syntax.DeclClause:
			s.assign(node.Args, at)
		case *syntax.CallExpr:
			s.callExpr(node, at)
		default:
			return true
		}
		return false
	})
}

// loop reads a loop's body once for each item, as in `for d in api web`.
func (s *survey) loop(node *syntax.ForClause, at *place) {
	const mostRounds = 200
	items := []string{unknown}
	over, isList := node.Loop.(*syntax.WordIter)
	if isList {
		for _, word := range over.Items {
			s.node(word, at)
		}
		for _, item := range s.fields(over.Items, at) {
			if location, known := at.locate(item); known && strings.Contains(item, "*") {
				items = append(items, slices.DeleteFunc(matching(location), func(match string) bool { return s.kind(match) != folder })...)
			} else {
				items = append(items, item)
			}
		}
	}
	if len(items) > 1 {
		items = items[1:]
	}
	for i, item := range items {
		if s.rounds++; i > 0 && s.rounds > mostRounds {
			return
		}
		round := at.copy()
		if isList {
			round.variables[over.Name.Value] = item
		}
		s.statements(node.Do, round)
	}
}

func (s *survey) assign(assignments []*syntax.Assign, at *place) {
	for _, a := range assignments {
		if a.Name != nil && a.Value != nil {
			s.node(a.Value, at)
			value, err := expand.Literal(s.expansion(at), a.Value)
			if err != nil || len(value) > maxScript {
				value = unknown
			}
			s.set(a.Name.Value, value, at)
		}
	}
}

// set gives a variable its value, and notes the folders of a search path such as PYTHONPATH.
func (s *survey) set(name, value string, at *place) {
	at.variables[name] = value
	if !strings.HasSuffix(name, "PATH") {
		return
	}
	var folders []string
	for _, entry := range filepath.SplitList(value) {
		if location, known := at.locate(entry); known {
			folders = append(folders, location)
		}
	}
	if name == "PATH" {
		at.variables[name] = strings.Join(folders, string(filepath.ListSeparator))
	} else if among("PYTHONPATH NODE_PATH MYPYPATH CLASSPATH", name) {
		s.Built = append(s.Built, slices.DeleteFunc(folders, func(dir string) bool {
			return within(dir, s.root) || s.kind(dir) != folder || isInstalled(dir+"/") || strings.Contains(dir, "-packages")
		})...)
	}
}

func (s *survey) callExpr(node *syntax.CallExpr, at *place) {
	for _, word := range node.Args {
		s.node(word, at)
	}
	call := shell.Call{Words: s.fields(node.Args, at)}
	if len(node.Args) > 0 && len(node.Assigns) > 0 {
		at = at.copy() // an assignment before a program holds for that call alone
	}
	s.assign(node.Assigns, at)
	s.call(call, at)
}

// fields expands words as the shell would, but leaves wildcards as they are.
func (s *survey) fields(list []*syntax.Word, at *place) []string {
	var all []string
	for _, word := range list {
		fields, err := expand.Fields(s.expansion(at), word)
		if err != nil || len(fields) > maxBraceItems {
			fields = []string{unknown}
		}
		all = append(all, fields...)
	}
	return all
}

const maxBraceItems = 1000

func (s *survey) expansion(at *place) *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string { return s.value(name, at) }),
		CmdSubst: func(to io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(to, s.output(node.Stmts, at.copy()))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

// output knows what the commands print by which scripts find their folders.
func (s *survey) output(list []*syntax.Stmt, at *place) string {
	printed := unknown
	for _, statement := range list {
		switch node := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if printed = unknown; node.Op == syntax.AndStmt {
				printed = s.output([]*syntax.Stmt{node.X, node.Y}, at)
			}
		case *syntax.CallExpr:
			printed = s.outputOf(slices.DeleteFunc(s.fields(node.Args, at), func(word string) bool { return among("-- -f -P", word) }), at)
		default:
			printed = unknown
		}
	}
	return printed
}

func (s *survey) outputOf(words []string, at *place) string {
	switch command := strings.Join(words, " "); {
	case command == "pwd":
		return at.dir
	case command == "git rev-parse --show-toplevel":
		return s.top
	case command == "go env GOPATH":
		home, _ := os.UserHomeDir()
		if gopath := s.value("GOPATH", at); gopath != "" {
			return gopath
		}
		return filepath.Join(home, "go")
	case len(words) != 2 || !isKnown(command):
	case words[0] == "dirname":
		return filepath.Dir(words[1])
	case words[0] == "realpath" || words[0] == "readlink":
		return absolute(at.dir, words[1])
	case words[0] == "cd":
		at.dir = absolute(at.dir, words[1])
	}
	return unknown
}

// incidentalVariables differ between a hook and a shell, or are set for each run, and decide nothing.
const incidentalVariables = "_ CI NO_COLOR FORCE_COLOR CLICOLOR COLORTERM TERM TERM_PROGRAM COLUMNS LINES PAGER EDITOR " +
	"PATH PWD OLDPWD SHLVL SHELL TMPDIR PS1"

func (s *survey) addVariables(names ...string) {
	for _, name := range names {
		if _, own := s.env[name]; !own && !among(incidentalVariables, name) && !strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "VERIFY_") {
			s.add(probe{kind: variable, subject: name}, false)
		}
	}
}
