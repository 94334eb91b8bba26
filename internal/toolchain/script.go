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
	// halting holds the script's calls whose failure skips others. With halts, that of any call does.
	halting             map[*syntax.CallExpr]bool
	halts, exitsOnError bool
	depth               int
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

func (a *analysis) lookUpVariable(name string, sh *shellState) string {
	if value, set := sh.variables[name]; set {
		return value
	}
	if name == "PWD" {
		return sh.dir
	}
	return a.getenv(name)
}

// markVisited returns false if the key was already visited, or the limit is reached.
func (a *analysis) markVisited(parts ...string) bool {
	const maxVisited = 500
	key := strings.Join(parts, "\x00")
	first := !a.visited[key] && len(a.visited) < maxVisited
	if first {
		a.visited[key] = true
	}
	return first
}

// visitScript records a script's calls and variables, and updates the state as the script would.
func (a *analysis) visitScript(text string, sh *shellState) {
	if file, err := shell.Parse(text); err == nil {
		a.addVariables(shell.VariablesIn(file)...)
		outer := sh.halting
		sh.halting, sh.exitsOnError = shell.Halting(text, file, sh.exitsOnError), false
		a.visitStatements(file.Stmts, sh)
		sh.halting = outer
	}
}

func (a *analysis) visitStatements(list []*syntax.Stmt, sh *shellState) {
	for _, statement := range list {
		a.visitNode(statement, sh)
	}
}

func (a *analysis) visitNode(root syntax.Node, sh *shellState) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			a.visitStatements(node.Stmts, sh.clone())
		case *syntax.CmdSubst:
			a.visitStatements(node.Stmts, sh.clone())
		case *syntax.FuncDecl:
			if node.Name != nil {
				a.functions[node.Name.Value] = newFunction(node.Body)
			}
			a.visitNode(node.Body, sh.clone())
		case *syntax.ForClause:
			a.visitLoop(node, sh)
		case *syntax.DeclClause:
			a.visitAssignments(node.Args, sh)
		case *syntax.CallExpr:
			a.visitCallExpr(node, sh)
		default:
			return true
		}
		return false
	})
}

// visitLoop visits a loop's body once for each item, as in `for d in api web`.
func (a *analysis) visitLoop(node *syntax.ForClause, sh *shellState) {
	const maxIterations = 200
	var items []string
	over, isList := node.Loop.(*syntax.WordIter)
	if isList {
		for _, word := range over.Items {
			a.visitNode(word, sh)
		}
		for _, item := range a.expandWords(over.Items, sh) {
			if location, known := sh.locate(item); known && strings.Contains(item, "*") {
				items = append(items, slices.DeleteFunc(glob(location), func(match string) bool { return a.kind(match) != folder })...)
			} else {
				items = append(items, item)
			}
		}
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	for i, item := range items {
		if a.loopIterations++; i > 0 && a.loopIterations > maxIterations {
			return
		}
		iteration := sh.clone()
		if isList {
			iteration.variables[over.Name.Value] = item
		}
		a.visitStatements(node.Do, iteration)
	}
}

func (a *analysis) visitAssignments(assignments []*syntax.Assign, sh *shellState) {
	for _, assign := range assignments {
		if assign.Name != nil && assign.Value != nil {
			a.visitNode(assign.Value, sh)
			value, err := expand.Literal(a.expandConfig(sh), assign.Value)
			if err != nil || len(value) > maxScript {
				value = unknown
			}
			a.setVariable(assign.Name.Value, value, sh)
		}
	}
}

// setVariable also records the folders of a search path such as PYTHONPATH.
func (a *analysis) setVariable(name, value string, sh *shellState) {
	sh.variables[name] = value
	if !strings.HasSuffix(name, "PATH") {
		return
	}
	var folders []string
	for _, entry := range splitSearchPath(value) {
		if location, known := sh.locate(entry); known {
			folders = append(folders, location)
		}
	}
	if name == "PATH" {
		sh.variables[name] = strings.Join(folders, string(filepath.ListSeparator))
	} else if inList("PYTHONPATH NODE_PATH MYPYPATH CLASSPATH", name) {
		a.BuildFolders = append(a.BuildFolders, slices.DeleteFunc(folders, func(dir string) bool {
			return isWithin(dir, a.root) || a.kind(dir) != folder || isInNodeModules(dir+"/") || strings.Contains(dir, "-packages")
		})...)
	}
}

const maxCalls = 1000

// haltAll marks the calls in a range, each of which another script or recipe line waits for.
func (a *analysis) haltAll(from, to int) {
	for i := from; i < to; i++ {
		a.Calls[i].Halts = true
	}
}

func (a *analysis) visitCallExpr(node *syntax.CallExpr, sh *shellState) {
	for _, word := range node.Args {
		a.visitNode(word, sh)
	}
	call := shell.Call{Words: a.expandWords(node.Args, sh)}
	if len(node.Args) > 0 && len(node.Assigns) > 0 {
		sh = sh.clone() // in `A=b cmd`, A is set for cmd only
	}
	a.visitAssignments(node.Assigns, sh)
	halts := sh.halts
	sh.halts, sh.depth = halts || sh.halting[node], sh.depth+1
	if len(call.Words) > 0 && len(a.Calls) < maxCalls {
		path := a.lookUpVariable("PATH", sh)
		isNodePackage := path != a.getenv("PATH") && isInNodeModules(lookPath(call.Words[0], path))
		a.Calls = append(a.Calls, Call{call.Words, sh.dir, isNodePackage, a.functions[call.Words[0]].addsNothing(sh.halts), sh.halts, sh.depth - 1})
	}
	a.visitCall(call, sh)
	sh.halts, sh.depth = halts, sh.depth-1
}

// expandWords expands words as the shell would, except for wildcards.
func (a *analysis) expandWords(list []*syntax.Word, sh *shellState) []string {
	var all []string
	for _, word := range list {
		fields, err := expand.Fields(a.expandConfig(sh), word)
		if err != nil || len(fields) > maxBraceItems {
			fields = []string{unknown}
		}
		all = append(all, fields...)
	}
	return all
}

const maxBraceItems = 1000

func (a *analysis) expandConfig(sh *shellState) *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string { return a.lookUpVariable(name, sh) }),
		CmdSubst: func(to io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(to, a.predictOutput(node.Stmts, sh.clone()))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

// predictOutput evaluates the commands that scripts use to find folders, such as $(dirname "$0").
func (a *analysis) predictOutput(list []*syntax.Stmt, sh *shellState) string {
	printed := unknown
	for _, statement := range list {
		printed = unknown
		switch node := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.AndStmt {
				printed = a.predictOutput([]*syntax.Stmt{node.X, node.Y}, sh)
			}
		case *syntax.CallExpr:
			printed = a.predictCallOutput(slices.DeleteFunc(a.expandWords(node.Args, sh), func(word string) bool { return inList("-- -f -P", word) }), sh)
		}
	}
	return printed
}

func (a *analysis) predictCallOutput(words []string, sh *shellState) string {
	switch command := strings.Join(words, " "); {
	case command == "pwd":
		return sh.dir
	case command == "git rev-parse --show-toplevel":
		return a.top
	case command == "go env GOPATH":
		home, _ := os.UserHomeDir()
		return cmp.Or(a.lookUpVariable("GOPATH", sh), filepath.Join(home, "go"))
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

func (a *analysis) addVariables(names ...string) {
	for _, name := range names {
		if _, own := a.env[name]; !own && !isIncidental(name) {
			a.addProbe(probe{kind: variable, subject: name}, false)
		}
	}
}
