package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
)

// variableUse is what a script does with one variable.
type variableUse struct {
	// reads counts the occurrences of its name, other than to set or print it.
	reads, assignments int
	// defaulted is set for ${NAME:-value}. optional is set if the script tests it and continues either way.
	defaulted, optional bool
}

var identifier = lazyre.New(`[A-Za-z_]\w*`)

func (w *walker) usageOf(name string) *variableUse {
	if w.variables[name] == nil {
		w.variables[name] = &variableUse{}
	}
	return w.variables[name]
}

func (w *walker) readVariables(file *syntax.File) {
	// Count names in the raw text, because arithmetic and trap strings read variables too.
	count := func(text string, by int) {
		for _, name := range identifier().FindAllString(text, -1) {
			w.usageOf(name).reads += by
		}
	}
	count(w.source, 1)
	var usedUntil uint // until this offset, printed text feeds a substitution or a pipe
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			usedUntil = max(usedUntil, node.End().Offset())
		case *syntax.Stmt:
			if node.Pos().Offset() >= usedUntil && w.onlyPrints(node) {
				count(w.text(node.Cmd), -1)
			}
		case *syntax.Assign:
			if node.Name != nil && !node.Naked {
				count(node.Name.Value, -1)
				w.usageOf(node.Name.Value).assignments++
			}
		case *syntax.ParamExp:
			if e := node.Exp; e != nil && e.Word != nil && node.Param != nil && slices.Contains(defaultOperators, e.Op) {
				w.usageOf(node.Param.Value).defaulted = true
			}
		case *syntax.IfClause:
			if len(node.Cond) > 0 {
				w.markTestedVariables(node.Cond[0], &syntax.Stmt{Cmd: node})
			}
		case *syntax.BinaryCmd:
			if node.Op == syntax.AndStmt || node.Op == syntax.OrStmt {
				w.markTestedVariables(firstCommand(node.X), node.Y)
			} else {
				usedUntil = max(usedUntil, node.X.End().Offset())
			}
		}
	}
}

var defaultOperators = []syntax.ParExpOperator{syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull, syntax.AlternateUnsetOrNull}

func (w *walker) markTestedVariables(test, consequence *syntax.Stmt) {
	if w.isCondition(test) && !w.containsCall(consequence, Call.isFailingExit) {
		for _, name := range Variables(w.text(test)) {
			w.usageOf(name).optional = true
		}
	}
}

// isOptional reports whether the script tolerates a failure of name=$(...). It needs two pieces of
// evidence, because scripts also discard a linter's stderr, or give its empty output a default.
func (w *walker) isOptional(name string, subst *syntax.CmdSubst) bool {
	if len(subst.Stmts) == 0 {
		return false
	}
	s, use := firstCommand(subst.Stmts[len(subst.Stmts)-1]), w.usageOf(name)
	reads := w.callIn(s).is("git") || w.callIn(s).readsFiles()
	silenced := slices.ContainsFunc(operands(subst.Stmts[len(subst.Stmts)-1], syntax.AndStmt, syntax.Pipe), discardsStderr)
	replaced := use.defaulted || use.optional && use.assignments > 1
	return silenced && (reads || replaced || use.optional) || reads && replaced
}

func (w *walker) walkAssignments(assigns []*syntax.Assign, status statusUse) {
	for _, assign := range assigns {
		if assign.Name != nil {
			w.walkSubstitutions(assign, assign.Name.Value, status)
		}
	}
}

// walkSubstitutions instruments each $(...) in a node. variable names the one assigned to, if any.
func (w *walker) walkSubstitutions(outer syntax.Node, variable string, status statusUse) {
	defer func(before bool) { w.capturing = before }(w.capturing)
	w.capturing = true
	syntax.Walk(outer, func(node syntax.Node) bool {
		inner, found := node.(*syntax.CmdSubst)
		switch {
		case !found, variable != "" && w.isOptional(variable, inner):
		case inner.Backquotes && strings.Contains(w.text(inner), `\`): // mvdan.cc/sh 3.15 gives offsets here that omit the escapes
		case len(inner.Stmts) == 1 && status >= statusLost:
			w.walkSubshell(inner.Stmts[0], status)
		default:
			w.walkList(inner.Stmts, status)
		}
		return !found
	})
}
