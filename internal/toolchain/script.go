package toolchain

import (
	"cmp"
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

// unknown replaces the part of a word that is known only at run time.
const unknown = "\x01"

func isKnown(word string) bool {
	return !strings.Contains(word, unknown)
}

// shellState is the working directory and the variables at one point of a script.
type shellState struct {
	// dir and previousDir are unknown after a cd that cannot be followed.
	dir, previousDir string
	// variables holds those that the script has set, and "0" for its own path.
	variables map[string]string
}

func (sh shellState) clone() *shellState {
	sh.variables = maps.Clone(sh.variables)
	return &sh
}

// locate returns the absolute path that a word names.
func (sh shellState) locate(word string) (location string, known bool) {
	location = absPath(sh.dir, word)
	return location, word != "" && isKnown(word) && filepath.IsAbs(location)
}

func (s *analysis) lookUpVariable(name string, sh *shellState) string {
	if value, set := sh.variables[name]; set {
		return value
	}
	if name == "PWD" {
		return sh.dir
	}
	return s.getenv(name)
}

// markVisited returns false if the key was already visited, or the limit is reached.
func (s *analysis) markVisited(parts ...string) bool {
	const maxVisited = 500
	key := strings.Join(parts, "\x00")
	first := !s.visited[key] && len(s.visited) < maxVisited
	if first {
		s.visited[key] = true
	}
	return first
}

// visitScript records a script's calls and variables, and updates the state as the script would.
func (s *analysis) visitScript(text string, sh *shellState) {
	if file, err := shell.Parse(text); err == nil {
		s.addVariables(shell.VariablesIn(file)...)
		s.visitStatements(file.Stmts, sh)
	}
}

func (s *analysis) visitStatements(list []*syntax.Stmt, sh *shellState) {
	for _, statement := range list {
		s.visitNode(statement, sh)
	}
}

func (s *analysis) visitNode(root syntax.Node, sh *shellState) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			s.visitStatements(node.Stmts, sh.clone())
		case *syntax.CmdSubst:
			s.visitStatements(node.Stmts, sh.clone())
		case *syntax.FuncDecl:
			s.visitNode(node.Body, sh.clone())
		case *syntax.ForClause:
			s.visitLoop(node, sh)
		case *syntax.DeclClause:
			s.visitAssignments(node.Args, sh)
		case *syntax.CallExpr:
			s.visitCallExpr(node, sh)
		default:
			return true
		}
		return false
	})
}

// visitLoop visits a loop's body once for each item, as in `for d in api web`.
func (s *analysis) visitLoop(node *syntax.ForClause, sh *shellState) {
	const maxIterations = 200
	var items []string
	over, isList := node.Loop.(*syntax.WordIter)
	if isList {
		for _, word := range over.Items {
			s.visitNode(word, sh)
		}
		for _, item := range s.expandWords(over.Items, sh) {
			if location, known := sh.locate(item); known && strings.Contains(item, "*") {
				items = append(items, slices.DeleteFunc(glob(location), func(match string) bool { return s.kind(match) != folder })...)
			} else {
				items = append(items, item)
			}
		}
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	for i, item := range items {
		if s.iterations++; i > 0 && s.iterations > maxIterations {
			return
		}
		iteration := sh.clone()
		if isList {
			iteration.variables[over.Name.Value] = item
		}
		s.visitStatements(node.Do, iteration)
	}
}

func (s *analysis) visitAssignments(assignments []*syntax.Assign, sh *shellState) {
	for _, a := range assignments {
		if a.Name != nil && a.Value != nil {
			s.visitNode(a.Value, sh)
			value, err := expand.Literal(s.expandConfig(sh), a.Value)
			if err != nil || len(value) > maxScript {
				value = unknown
			}
			s.setVariable(a.Name.Value, value, sh)
		}
	}
}

// setVariable also records the folders of a search path such as PYTHONPATH.
func (s *analysis) setVariable(name, value string, sh *shellState) {
	sh.variables[name] = value
	if !strings.HasSuffix(name, "PATH") {
		return
	}
	var folders []string
	for _, entry := range filepath.SplitList(value) {
		if location, known := sh.locate(entry); known {
			folders = append(folders, location)
		}
	}
	if name == "PATH" {
		sh.variables[name] = strings.Join(folders, string(filepath.ListSeparator))
	} else if inList("PYTHONPATH NODE_PATH MYPYPATH CLASSPATH", name) {
		s.BuildFolders = append(s.BuildFolders, slices.DeleteFunc(folders, func(dir string) bool {
			return isWithin(dir, s.root) || s.kind(dir) != folder || isInNodeModules(dir+"/") || strings.Contains(dir, "-packages")
		})...)
	}
}

func (s *analysis) visitCallExpr(node *syntax.CallExpr, sh *shellState) {
	for _, word := range node.Args {
		s.visitNode(word, sh)
	}
	call := shell.Call{Words: s.expandWords(node.Args, sh)}
	if len(node.Args) > 0 && len(node.Assigns) > 0 {
		sh = sh.clone() // in `A=b cmd`, A is set for cmd only
	}
	s.visitAssignments(node.Assigns, sh)
	s.visitCall(call, sh)
}

// expandWords expands words as the shell would, except for wildcards.
func (s *analysis) expandWords(list []*syntax.Word, sh *shellState) []string {
	var all []string
	for _, word := range list {
		fields, err := expand.Fields(s.expandConfig(sh), word)
		if err != nil || len(fields) > maxBraceItems {
			fields = []string{unknown}
		}
		all = append(all, fields...)
	}
	return all
}

const maxBraceItems = 1000

func (s *analysis) expandConfig(sh *shellState) *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string { return s.lookUpVariable(name, sh) }),
		CmdSubst: func(to io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(to, s.predictOutput(node.Stmts, sh.clone()))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

// predictOutput evaluates the commands that scripts use to find folders, such as $(dirname "$0").
func (s *analysis) predictOutput(list []*syntax.Stmt, sh *shellState) string {
	printed := unknown
	for _, statement := range list {
		printed = unknown
		switch node := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.AndStmt {
				printed = s.predictOutput([]*syntax.Stmt{node.X, node.Y}, sh)
			}
		case *syntax.CallExpr:
			printed = s.predictCallOutput(slices.DeleteFunc(s.expandWords(node.Args, sh), func(word string) bool { return inList("-- -f -P", word) }), sh)
		}
	}
	return printed
}

func (s *analysis) predictCallOutput(words []string, sh *shellState) string {
	switch command := strings.Join(words, " "); {
	case command == "pwd":
		return sh.dir
	case command == "git rev-parse --show-toplevel":
		return s.top
	case command == "go env GOPATH":
		home, _ := os.UserHomeDir()
		return cmp.Or(s.lookUpVariable("GOPATH", sh), filepath.Join(home, "go"))
	case len(words) != 2 || !isKnown(command):
	case words[0] == "dirname":
		return filepath.Dir(words[1])
	case words[0] == "realpath" || words[0] == "readlink":
		return absPath(sh.dir, words[1])
	case words[0] == "cd":
		sh.dir = absPath(sh.dir, words[1])
	}
	return unknown
}

// incidentalVariables differ between a hook and a shell, or from run to run, without affecting results.
const incidentalVariables = "_ CI NO_COLOR FORCE_COLOR CLICOLOR COLORTERM TERM TERM_PROGRAM COLUMNS LINES PAGER EDITOR " +
	"PATH PWD OLDPWD SHLVL SHELL TMPDIR PS1"

func (s *analysis) addVariables(names ...string) {
	for _, name := range names {
		if _, own := s.env[name]; !own && !inList(incidentalVariables, name) && !strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "VERIFY_") {
			s.addProbe(probe{kind: variable, subject: name}, false)
		}
	}
}
