package toolchain

import "mvdan.cc/sh/v3/syntax"

// function is a shell function. Its calls are listed once, where it is defined.
type function struct {
	// isTrivial is set if it runs only builtins, and runsArguments if it runs what it is given.
	isTrivial, runsArguments bool
	wasCalled                bool
}

func newFunction(body *syntax.Stmt) *function {
	f := &function{isTrivial: true}
	for node := range syntax.Preorder(body) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			program := call.Args[0].Lit()
			f.runsArguments = f.runsArguments || program == "" || inList("eval exec command", program)
			f.isTrivial = f.isTrivial && inList(builtins, program) && !f.runsArguments
		}
	}
	return f
}

// addsNothing notes a call, and reports whether the listed calls already say all that it does. f may be nil.
func (f *function) addsNothing(halts bool) bool {
	if f == nil {
		return false
	}
	isFirst := !f.wasCalled
	f.wasCalled = true
	return f.isTrivial || isFirst && !f.runsArguments && !halts
}
