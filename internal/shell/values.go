package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
)

// variableUse is what a script does with one variable.
type variableUse struct {
	// reads counts the places that name it, other than to set it or to print it.
	reads, assignments int
	// defaulted is set for ${NAME:-value}, and optional for a test of it after which the script goes on.
	defaulted, optional bool
}

var identifier = lazyre.New(`[A-Za-z_]\w*`)

func (w *walker) use(name string) *variableUse {
	if w.variables[name] == nil {
		w.variables[name] = &variableUse{}
	}
	return w.variables[name]
}

func (w *walker) readVariables(file *syntax.File) {
	// Names are counted in the text, since arithmetic and a trap's string read them too.
	count := func(text string, by int) {
		for _, name := range identifier().FindAllString(text, -1) {
			w.use(name).reads += by
		}
	}
	count(w.source, 1)
	var usedUntil uint // the end of a substitution or a pipe, where printing passes a value on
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
				w.use(node.Name.Value).assignments++
			}
		case *syntax.ParamExp:
			if e := node.Exp; e != nil && e.Word != nil && node.Param != nil && slices.Contains(defaults, e.Op) {
				w.use(node.Param.Value).defaulted = true
			}
		case *syntax.IfClause:
			if len(node.Cond) > 0 {
				w.readTest(node.Cond[0], &syntax.Stmt{Cmd: node})
			}
		case *syntax.BinaryCmd:
			if node.Op == syntax.AndStmt || node.Op == syntax.OrStmt {
				w.readTest(firstCommand(node.X), node.Y)
			} else {
				usedUntil = max(usedUntil, node.X.End().Offset())
			}
		}
	}
}

var defaults = []syntax.ParExpOperator{syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull, syntax.AlternateUnsetOrNull}

func (w *walker) readTest(test, consequence *syntax.Stmt) {
	if w.isQuestion(test) && !w.holds(consequence, Call.fails) {
		for _, name := range Variables(w.text(test)) {
			w.use(name).optional = true
		}
	}
}

// isOptional holds for the look-up of a value that the script can do without. One sign
// is too little: a linter's errors may be silenced, and its empty output may have a default.
func (w *walker) isOptional(name string, lookUp *syntax.CmdSubst) bool {
	if len(lookUp.Stmts) == 0 {
		return false
	}
	s, use := firstCommand(lookUp.Stmts[len(lookUp.Stmts)-1]), w.use(name)
	reads := w.callIn(s).is("git") || w.callIn(s).readsFiles()
	silenced := slices.ContainsFunc(operands(lookUp.Stmts[len(lookUp.Stmts)-1], syntax.AndStmt, syntax.Pipe), silencesErrors)
	replaced := use.defaulted || use.optional && use.assignments > 1
	return silenced && (reads || replaced || use.optional) || reads && replaced
}

// assignments watches the commands whose output is assigned.
func (w *walker) assignments(assigns []*syntax.Assign, f fate) {
	for _, assign := range assigns {
		if assign.Name != nil {
			w.substitutions(assign, assign.Name.Value, f)
		}
	}
}

// substitutions watches each $(...) in a node. Its output goes to the variable, if one is named.
func (w *walker) substitutions(outer syntax.Node, variable string, f fate) {
	defer func(before bool) { w.capturing = before }(w.capturing)
	w.capturing = true
	syntax.Walk(outer, func(node syntax.Node) bool {
		inner, found := node.(*syntax.CmdSubst)
		switch {
		case !found, variable != "" && w.isOptional(variable, inner):
		case inner.Backquotes && strings.Contains(w.text(inner), `\`): // its offsets leave the escapes out
		case len(inner.Stmts) == 1 && f >= lost:
			w.subshell(inner.Stmts[0], f)
		default:
			w.list(inner.Stmts, f)
		}
		return !found
	})
}
