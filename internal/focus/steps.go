package focus

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/shell"
)

// word is one word of a command.
type word struct {
	// text is without quotes, and typed is as in the script.
	text, typed string
	// expands is set if it holds a variable or a substitution, whose value is known only at run time.
	expands bool
}

func literal(text string) word {
	return word{text: text, typed: shell.Quote(text)}
}

func literals(texts []string) (words []word) {
	for _, text := range texts {
		words = append(words, literal(text))
	}
	return words
}

func (w word) isPlaceholder() bool {
	return w.text == command.TestsPlaceholder || w.text == command.PackagesPlaceholder || w.text == command.FilesPlaceholder
}

func texts(words []word) []string {
	return mapped(words, func(w word) string { return w.text })
}

func typed(words []word) string {
	return strings.Join(mapped(words, func(w word) string { return w.typed }), " ")
}

// step is one of the commands that a script runs in sequence.
type step struct {
	// text is the step as typed, and next is what joins it to the following one.
	text, next string
	// assignments and words are those of a simple command, or of the first one in a pipeline.
	assignments, words []word
	// end is the offset in the script of the end of the last word.
	end int
	// piped and redirected say where its output goes.
	piped, redirected bool
}

const andThen = " && "

// parseSteps returns nil after a syntax error.
func parseSteps(script string) (steps []step) {
	file, err := shell.Parse(script)
	if err != nil {
		return nil
	}
	var add func(s *syntax.Stmt, next string)
	add = func(s *syntax.Stmt, next string) {
		if list, ok := s.Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt && isPlain(s) {
			add(list.X, andThen)
			add(list.Y, next)
		} else {
			steps = append(steps, newStep(script, s, next))
		}
	}
	list := file.Stmts
	if len(list) == 1 && isPlain(list[0]) && len(list[0].Redirs) == 0 {
		if group, ok := list[0].Cmd.(*syntax.Subshell); ok {
			list = group.Stmts
		}
	}
	for _, s := range list {
		add(s, "; ")
	}
	return steps
}

func isPlain(s *syntax.Stmt) bool {
	return !s.Background && !s.Negated && !slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool {
		return r.Op == syntax.RdrIn || r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc
	})
}

func newStep(script string, s *syntax.Stmt, next string) step {
	result := step{text: source(script, s), next: next}
	switch {
	case s.Background:
		result.next = " "
	case s.Semicolon.IsValid():
		result.text = strings.TrimSpace(script[s.Pos().Offset():s.Semicolon.Offset()])
	}
	for isPlain(s) {
		result.redirected = result.redirected || len(s.Redirs) > 0
		switch cmd := s.Cmd.(type) {
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
				s, result.piped = cmd.X, true
				continue
			}
		case *syntax.CallExpr:
			result.assignments, result.words, result.end = assignmentsOf(script, cmd.Assigns), wordsOf(script, cmd), int(cmd.End().Offset())
		case *syntax.DeclClause:
			result.assignments = assignmentsOf(script, cmd.Args)
		}
		break
	}
	return result
}

func source(script string, node syntax.Node) string {
	return script[node.Pos().Offset():node.End().Offset()]
}

func assignmentsOf(script string, assigns []*syntax.Assign) (words []word) {
	for _, assign := range assigns {
		text := strings.Join(shell.CallOf(script, &syntax.CallExpr{Assigns: []*syntax.Assign{assign}}).Env, "")
		words = append(words, word{text: text, typed: source(script, assign)})
	}
	return words
}

func wordsOf(script string, node *syntax.CallExpr) (words []word) {
	for i, text := range shell.CallOf(script, node).Words {
		w := word{text: text, typed: source(script, node.Args[i])}
		for part := range syntax.Preorder(node.Args[i]) {
			switch part.(type) {
			case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
				w.expands = true
			}
		}
		words = append(words, w)
	}
	return words
}

// simpleStep returns the step for a command that is put together here.
func simpleStep(text string) step {
	return parseSteps(text + andThen + ":")[0]
}

// joinSteps returns the start of a script, to which another command can be added.
func joinSteps(steps []step) string {
	return strings.Join(mapped(steps, func(s step) string { return s.text + s.next }), "")
}

// innermost returns the step's words after its launchers.
func (s step) innermost() []word {
	return s.words[len(s.words)-len(shell.Call{Words: texts(s.words)}.Innermost().Words):]
}

// isSetup reports whether the step only changes the shell's folder, variables or options.
func (s step) isSetup() bool {
	if len(s.words) == 0 {
		return len(s.assignments) > 0
	}
	return inList("cd . source set unset ulimit", s.words[0].text)
}

// inList reports whether a space-separated list contains the word.
func inList(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
