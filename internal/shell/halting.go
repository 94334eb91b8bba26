package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Halting finds the calls whose failure keeps a later command of the script from running: those
// before && or `|| exit`, and those under set -e, which exitsOnError says is on from the start.
func Halting(script string, file *syntax.File, exitsOnError bool) map[*syntax.CallExpr]bool {
	h := halting{source: script, found: map[*syntax.CallExpr]bool{}, exitsOnError: exitsOnError}
	h.walkList(file.Stmts, false, false)
	return h.found
}

type halting struct {
	source       string
	found        map[*syntax.CallExpr]bool
	exitsOnError bool
}

// walkList takes whether the list's own failure halts anything, and whether more follows the list.
func (h *halting) walkList(stmts []*syntax.Stmt, halts, hasMore bool) {
	for i, s := range stmts {
		h.walk(s, halts, hasMore || slices.ContainsFunc(stmts[i+1:], h.doesWork))
	}
}

func (h *halting) walk(s *syntax.Stmt, halts, hasMore bool) {
	if s.Background {
		return
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		call := CallOf(h.source, cmd)
		h.exitsOnError = call.is("set") && (call.hasOption('-', 'e') || slices.Contains(call.Words, "errexit")) || h.exitsOnError && (!call.is("set") || !call.hasOption('+', 'e'))
		h.found[cmd] = halts || h.exitsOnError && hasMore && !call.isJump()
	case *syntax.BinaryCmd:
		h.walkChain(cmd, halts, hasMore)
	case *syntax.Block:
		h.walkList(cmd.Stmts, halts, hasMore)
	case *syntax.Subshell:
		h.walkList(cmd.Stmts, halts || h.exitsOnError && hasMore, false)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			h.walkList(cmd.Cond, hasMore && slices.ContainsFunc(cmd.Then, h.jumps), false)
			h.walkList(cmd.Then, halts, hasMore)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			h.walkList(item.Stmts, halts, hasMore)
		}
	case *syntax.ForClause:
		h.walkList(cmd.Do, halts, true)
	case *syntax.WhileClause:
		h.walkList(cmd.Do, halts, true)
	case *syntax.FuncDecl:
		h.walk(cmd.Body, false, false)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			h.walk(cmd.Stmt, halts, hasMore)
		}
	}
}

func (h *halting) walkChain(cmd *syntax.BinaryCmd, halts, hasMore bool) {
	switch cmd.Op {
	case syntax.AndStmt:
		h.walk(cmd.X, halts || h.doesWork(cmd.Y), false)
	case syntax.OrStmt:
		h.walk(cmd.X, hasMore && h.jumps(cmd.Y), false)
	default:
		h.walk(cmd.X, halts, hasMore)
	}
	h.walk(cmd.Y, halts, hasMore)
}

// doesWork is false for a statement that only ends the script, or sets its status.
func (h *halting) doesWork(s *syntax.Stmt) bool {
	node, isCall := s.Cmd.(*syntax.CallExpr)
	return !isCall || len(node.Args) > 0 && !CallOf(h.source, node).is("exit", "return", "true", "false", ":")
}

func (h *halting) jumps(s *syntax.Stmt) bool {
	node, isCall := lastCommand(s).Cmd.(*syntax.CallExpr)
	return isCall && CallOf(h.source, node).is("exit", "return", "break")
}

// ExitsOnError reports whether a call of a shell has the option -e.
func (c Call) ExitsOnError() bool {
	end := slices.IndexFunc(c.Words[min(1, len(c.Words)):], func(word string) bool { return word == "" || word[0] != '-' })
	return end < 0 && c.hasOption('-', 'e') || Call{Words: c.Words[:end+1]}.hasOption('-', 'e')
}
