package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// isSimple reports whether a statement has no inner statements to instrument.
func isSimple(s *syntax.Stmt) bool {
	switch s.Cmd.(type) {
	case *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause, *syntax.BinaryCmd, *syntax.TimeClause:
		return s.Negated
	default:
		return true
	}
}

// operands flattens a chain of the given operators.
func operands(s *syntax.Stmt, operators ...syntax.BinCmdOperator) []*syntax.Stmt {
	cmd, chained := s.Cmd.(*syntax.BinaryCmd)
	if !chained || s.Negated || !slices.Contains(operators, cmd.Op) {
		return []*syntax.Stmt{s}
	}
	return append(operands(cmd.X, operators...), operands(cmd.Y, operators...)...)
}

func firstCommand(s *syntax.Stmt) *syntax.Stmt {
	if cmd, chained := s.Cmd.(*syntax.BinaryCmd); chained && !s.Negated {
		return firstCommand(cmd.X)
	}
	return s
}

// lastCommand returns the statement that determines the exit status of a group or pipeline.
func lastCommand(s *syntax.Stmt) *syntax.Stmt {
	inner := operands(s, syntax.Pipe, syntax.PipeAll)[1:]
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		inner = cmd.Stmts
	case *syntax.Subshell:
		inner = cmd.Stmts
	}
	if len(inner) == 0 {
		return s
	}
	return lastCommand(inner[len(inner)-1])
}

func (w *walker) text(node syntax.Node) string {
	return w.source[node.Pos().Offset():node.End().Offset()]
}

// callIn returns a statement's command without launchers, or the zero Call for a compound statement.
func (w *walker) callIn(s *syntax.Stmt) Call {
	if node, ok := s.Cmd.(*syntax.CallExpr); ok {
		return CallOf(w.source, node).Innermost()
	}
	return Call{}
}

func (w *walker) containsCall(s *syntax.Stmt, wanted func(Call) bool) bool {
	for node := range syntax.Preorder(s) {
		if call, ok := node.(*syntax.CallExpr); ok && wanted(CallOf(w.source, call).Innermost()) {
			return true
		}
	}
	return false
}

// mayBeCheck reports whether a statement is a single command that could be a test runner.
func (w *walker) mayBeCheck(s *syntax.Stmt) bool {
	call := w.callIn(s)
	return len(call.Words) > 0 && w.functions[call.Program()] == nil && call.InlineScriptIndex() == 0 &&
		!call.isPredicate() && !call.isTrivial() && !call.isHousekeeping() && !call.is("wait")
}

func (w *walker) setsVariable(s *syntax.Stmt) bool {
	call, ok := lastCommand(s).Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0 && !w.containsCall(lastCommand(s), func(c Call) bool { return len(c.Words) > 0 })
}

// propagatesFailure matches a statement such as `exit 1` or `failed=1`, or a function that exits so.
func (w *walker) propagatesFailure(s *syntax.Stmt) bool {
	body := w.functions[w.callIn(s).Program()]
	return w.containsCall(s, Call.isFailingExit) || w.setsVariable(s) || body != nil && w.containsCall(body, Call.isFailingExit)
}

// isCondition matches a statement that usually serves as a condition before &&.
func (w *walker) isCondition(s *syntax.Stmt) bool {
	last := lastCommand(s)
	switch cmd := last.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return w.isCondition(cmd.Y)
	}
	call := w.callIn(last)
	if body := w.functions[call.Program()]; body != nil {
		return w.callIn(lastCommand(body)).isPredicate()
	}
	checksAvailability := discardsStderr(last) && (call.readsFiles() || slices.ContainsFunc(call.Words, func(word string) bool {
		return word == "--version" || word == "version" || word == "info" || word == "-c"
	}))
	return call.isPredicate() || checksAvailability
}

func (w *walker) mayNeverEnd(s *syntax.Stmt) bool {
	for node := range syntax.Preorder(s) {
		if loop, ok := node.(*syntax.WhileClause); ok && !slices.ContainsFunc(loop.Cond, func(s *syntax.Stmt) bool { return w.callIn(s).is("read") }) {
			return true
		}
	}
	return w.containsCall(s, Call.streamsForever)
}

// onlyPrints matches an echo or printf that does not write to a file.
func (w *walker) onlyPrints(s *syntax.Stmt) bool {
	return w.callIn(s).is("echo", "printf") && !slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool { return r.Word.Lit() != "2" })
}

// readsStatus reports whether a statement uses the previous one's $?, other than by printing it.
func (w *walker) readsStatus(s *syntax.Stmt) bool {
	s = firstCommand(s)
	var first syntax.Node = s
	switch cmd := s.Cmd.(type) {
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && w.readsStatus(cmd.Cond[0])
	case *syntax.Block:
		return len(cmd.Stmts) > 0 && w.readsStatus(cmd.Stmts[0])
	case *syntax.Subshell:
		return len(cmd.Stmts) > 0 && w.readsStatus(cmd.Stmts[0])
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 && !slices.ContainsFunc(cmd.Assigns, func(a *syntax.Assign) bool { return w.usageOf(a.Name.Value).reads > 0 }) {
			return false
		}
	case *syntax.CaseClause:
		first = cmd.Word
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return false
	}
	if w.onlyPrints(s) && !w.capturing {
		return false
	}
	for node := range syntax.Preorder(first) {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil && (expansion.Param.Value == "?" || expansion.Param.Value == "PIPESTATUS") {
			return true
		}
	}
	return false
}
