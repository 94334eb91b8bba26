package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fate is what becomes of a statement's exit status.
type fate int

const (
	// returned reaches whatever is around the statement.
	returned fate = iota
	// handled is looked at by the script, which then goes on.
	handled
	// lost is replaced by that of the next command.
	lost
	// lostOutput is lost too, but the statement runs for its output, of which there may be none.
	lostOutput
)

// Statuses that are no failure in some places.
const (
	noMatch      = 1
	xargsNoMatch = 123
	sigint       = 2
	sigkill      = 9
	sigpipe      = 13
	sigterm      = 15
)

// walker puts probes on the commands whose status is lost. It leaves out a
// condition and the left of `|| true`, since nothing in there is a failure.
type walker struct {
	*Watch
	functions map[string]*syntax.Stmt
	variables map[string]*variableUse
	// unseen counts, by name, the calls that the walk has not met.
	unseen map[string]int
	// starts holds the statements that do not begin where the parser says: at the word time, or after a "!".
	starts map[*syntax.Stmt]uint
	// jobs are the background statements that nothing has waited for.
	jobs []*syntax.Stmt
	// kills is set for a script that ends processes, and lenient after set +e.
	kills, lenient bool
	// writing is set within a stage that writes to a pipe, and counted when wc reads it.
	writing, counted bool
	// capturing is set within $(...).
	capturing bool
}

func newWalker(watch *Watch, file *syntax.File) *walker {
	w := &walker{Watch: watch, functions: map[string]*syntax.Stmt{}, variables: map[string]*variableUse{}, unseen: map[string]int{}, starts: map[*syntax.Stmt]uint{}}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				w.functions[node.Name.Value] = node.Body
			}
		case *syntax.CallExpr:
			call := CallOf(w.source, node)
			w.unseen[call.Program()]++
			w.kills = w.kills || call.Innermost().kills()
		}
	}
	w.readVariables(file)
	return w
}

func (w *walker) list(stmts []*syntax.Stmt, last fate) {
	for i, s := range stmts {
		switch {
		case s.Background:
			w.jobs = append(w.jobs, s)
		case i == len(stmts)-1:
			w.statement(s, last)
		case w.lenient || w.readsStatus(stmts[i+1]):
			w.statement(s, handled)
		default:
			w.statement(s, lost)
		}
	}
}

func (w *walker) statement(s *syntax.Stmt, f fate) {
	if _, isSubshell := s.Cmd.(*syntax.Subshell); isSubshell && f >= lost {
		w.subshell(s, f)
		return
	}
	p, probed := w.probeFor(s, f)
	if probed {
		w.insert(w.startOf(s), " { ")
	}
	if w.enter(s, f); probed {
		// Without "&& :", set -e would end the script at a status that it ignores, as that of `! a`.
		w.insert(endOf(s), "; verify_note %s %d && :; }", failed, w.add(p))
	}
}

// subshell watches a statement that runs in a shell of its own, which exit or set -e may end at any place.
func (w *walker) subshell(s *syntax.Stmt, f fate) {
	p, probed := w.probeFor(s, f)
	if !probed && isSimple(s) {
		w.enter(s, f)
		return
	}
	if !probed {
		p = w.newProbe(s)
	}
	id := w.add(p)
	w.insert(w.startOf(s), " ( trap 'verify_note %s %d' EXIT; ( ", failed, id)
	w.enter(s, f)
	last := s
	if group, ok := s.Cmd.(*syntax.Subshell); ok && len(group.Stmts) > 0 {
		last = group.Stmts[len(group.Stmts)-1]
	}
	if !probed && !last.Background {
		w.insert(endOf(last), "; verify_note %s %d", finished, id)
	}
	w.insert(endOf(s), " ) )")
}

// enter walks what is inside a statement.
func (w *walker) enter(s *syntax.Stmt, f fate) {
	if s.Negated {
		return
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.enterCall(cmd, f)
	case *syntax.DeclClause: // export and local have a status of their own
		w.assignments(cmd.Args, w.fateOfOutput())
	case *syntax.Block:
		w.list(cmd.Stmts, f)
	case *syntax.Subshell:
		w.list(cmd.Stmts, f)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.condition(cmd)
			w.list(cmd.Then, f)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			w.list(item.Stmts, f)
		}
	case *syntax.ForClause:
		w.substitutions(cmd.Loop, "", w.fateOfOutput())
		w.list(cmd.Do, w.fateInLoop(cmd.Do, f))
	case *syntax.WhileClause:
		if !cmd.Until { // that one tries again until its condition holds
			w.list(cmd.Do, w.fateInLoop(slices.Concat(cmd.Cond, cmd.Do), f))
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil { // in dash, time is a program that takes the first command only
			w.starts[firstCommand(cmd.Stmt)] = w.startOf(s)
			w.statement(cmd.Stmt, f)
		}
	case *syntax.BinaryCmd:
		switch cmd.Op {
		case syntax.AndStmt:
			w.and(operands(s, syntax.AndStmt), f)
		case syntax.OrStmt:
			w.or(cmd, f)
		default:
			w.pipeline(operands(s, syntax.Pipe, syntax.PipeAll), f)
		}
	}
}

// fateOfOutput is that of a $(...) whose status no script can read.
func (w *walker) fateOfOutput() fate {
	if w.lenient {
		return handled
	}
	return lostOutput
}

// fateInLoop is that of a loop's last command, which the first one follows.
func (w *walker) fateInLoop(round []*syntax.Stmt, f fate) fate {
	if w.lenient || len(round) > 0 && w.readsStatus(round[0]) {
		return handled
	}
	return max(f, lost)
}

// and tells steps, as in `build && test`, from a condition, as in `[ -f .env ] && . ./.env`.
func (w *walker) and(steps []*syntax.Stmt, f fate) {
	last := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		switch {
		case w.holds(last, Call.jumps) || w.callIn(last).is("false"):
		case w.isQuestion(step) && !w.isQuestion(last) || w.setsVariable(last):
			w.statement(step, returned)
		default:
			w.statement(step, f)
		}
	}
	w.statement(last, f)
}

func (w *walker) or(cmd *syntax.BinaryCmd, f fate) {
	if w.givesUp(cmd.Y) || isSimple(cmd.X) && w.isPlainProgram(cmd.X) {
		w.statement(cmd.X, handled)
	}
	w.statement(cmd.Y, f)
}

// condition enters one sort only: `if ! tests | tee log; then exit 1; fi` asks about the tests, not about tee.
func (w *walker) condition(clause *syntax.IfClause) {
	if len(clause.Cond) != 1 {
		return
	}
	s := *clause.Cond[0]
	onFailure := clause.Then
	if !s.Negated {
		if clause.Else == nil {
			return
		}
		onFailure = clause.Else.Then
	}
	negated := s.Negated
	s.Negated = false
	stages := operands(&s, syntax.Pipe, syntax.PipeAll)
	if len(stages) > 1 && !w.isQuestion(&s) && slices.ContainsFunc(onFailure, w.givesUp) {
		if negated {
			w.starts[stages[0]] = s.Pos().Offset() + 1
		}
		w.pipeline(stages, returned)
	}
}

func (w *walker) pipeline(stages []*syntax.Stmt, f fate) {
	if strings.Contains(w.source, "PIPESTATUS") {
		return
	}
	writing, counted := w.writing, w.counted
	feeders, endless := len(w.probes), false
	for i, stage := range stages {
		drain := -1
		if len(w.probes) > feeders && !endless {
			drain = w.add(probe{feeders: feeders})
			w.insert(w.startOf(stage), " { ")
		}
		if i < len(stages)-1 {
			w.writing, w.counted = true, w.callIn(stages[len(stages)-1]).is("wc")
			w.subshell(stage, lostOutput)
		} else if w.writing, w.counted = writing, counted; f >= lost {
			w.subshell(stage, f)
		} else {
			w.statement(stage, f)
		}
		if drain >= 0 {
			w.insert(endOf(stage), "; verify_drain %d && :; }", drain)
		}
		endless = endless || w.mayNeverEnd(stage)
	}
}

func (w *walker) enterCall(node *syntax.CallExpr, f fate) {
	call := CallOf(w.source, node)
	inner, name := call.Innermost(), call.Program()
	if len(node.Args) == 0 && f < lost {
		w.assignments(node.Assigns, f)
	} else {
		w.assignments(node.Assigns, w.fateOfOutput())
	}
	switch script := inner.InlineScript(); {
	case call.wantsNothing():
		for _, word := range node.Args {
			w.substitutions(word, "", lostOutput)
		}
	case w.functions[name] != nil:
		// A function that is also used as a condition is left alone.
		if w.unseen[name]--; w.unseen[name] == 0 {
			w.statement(w.functions[name], returned)
		}
	case call.is("set") && call.hasOption('+', 'e'):
		w.lenient = true
	case call.is("set") && call.hasOption('-', 'e'):
		w.lenient = false
	case inner.kills():
		w.jobs = nil
	case call.is("wait"):
		w.collectJobs(len(call.Words) == 1 || f != handled && !w.kills)
	case script > 0 && len(w.through) > 0 && NewWatch(inner.Words[script], w.through).Needed():
		for _, word := range w.through {
			w.insert(node.Args[len(call.Words)-len(inner.Words)].Pos().Offset(), "%s ", Quote(word))
		}
	}
}

// collectJobs watches the jobs of a wait, which gives the status of one at most.
func (w *walker) collectJobs(watched bool) {
	jobs := w.jobs
	if w.jobs = nil; watched {
		for _, job := range jobs {
			w.subshell(job, lost)
		}
	}
}

// collectLeftJobs looks, at the script's end, at the jobs that nothing waits for. It waits for a
// known checker. Any other job may be a server, and counts only if it has already ended.
func (w *walker) collectLeftJobs() {
	if w.kills || w.lenient || w.unseen["wait"] > 0 {
		return
	}
	var collect strings.Builder
	for _, job := range w.jobs {
		p, probed := w.probeFor(job, lost)
		if isSimple(job) && !probed || w.holds(job, Call.serves) {
			continue
		}
		if !probed {
			p = w.newProbe(job)
		}
		p.allowed = append(p.allowed, 128+sigint, 128+sigkill, 128+sigterm)
		id, unlessRunning := w.add(p), "kill -0 $verify_job 2>/dev/null || "
		if w.callIn(job).isChecker() {
			unlessRunning = ""
		}
		w.insert(job.Semicolon.Offset()+1, ` verify_jobs%d="${verify_jobs%[1]d-} $!"; `, id)
		fmt.Fprintf(&collect, "for verify_job in ${verify_jobs%d-}; do %swait $verify_job || verify_note %s %[1]d || :; done; ", id, unlessRunning, failed)
	}
	if collect.Len() > 0 {
		w.insert(uint(len(w.source)), "\n\nverify_status=$?; %sexit $verify_status", collect.String())
	}
}

// probeFor gives the probe of a single command, if its status tells of a failure that would go unseen.
func (w *walker) probeFor(s *syntax.Stmt, f fate) (probe, bool) {
	if f == returned || !isSimple(s) {
		return probe{}, false
	}
	p, call := w.newProbe(s), w.callIn(s)
	_, isTest := s.Cmd.(*syntax.TestClause)
	switch {
	case f == handled:
		p.handled = true
		return p, w.isPlainProgram(s)
	case s.Negated || isTest:
	case len(call.Words) == 0 || call.isPlumbing() || call.isChore() || call.readsFiles() && silencesErrors(s):
		return p, false
	case call.is("ls") && w.capturing: // its pattern may match nothing
		return p, false
	case call.is("wait") && (len(call.Words) == 1 || w.kills):
		return p, false
	case w.mayFindNothing(s, f):
		p.allowed = append(p.allowed, noMatch, xargsNoMatch)
	}
	return p, true
}

func (w *walker) newProbe(s *syntax.Stmt) probe {
	p := probe{command: strings.TrimSpace(w.source[w.startOf(s):endOf(s)])}
	if w.writing {
		p.allowed = []int{128 + sigpipe, 256 + sigpipe, 384 + sigpipe} // as most shells, ksh and yash write it
	}
	return p
}

// mayFindNothing holds where a command's "no" is an answer rather than a failed check.
func (w *walker) mayFindNothing(s *syntax.Stmt, f fate) bool {
	call := w.callIn(s)
	if body := w.functions[call.Program()]; body != nil {
		last := lastCommand(body)
		cmd, chained := last.Cmd.(*syntax.BinaryCmd)
		return chained && cmd.Op == syntax.AndStmt && w.isQuestion(cmd.X) || w.callIn(last).isChore() || f == lostOutput && w.isQuestion(last)
	}
	if exec := slices.Index(call.Words, "-exec"); exec > 0 && call.is("find") {
		call.Words = call.Words[exec+1:]
	}
	filters := !call.hasOption('-', 'q') && (call.hasOption('-', 'v') || call.hasOption('-', 'c'))
	return call.searches() && (f == lostOutput || filters) || w.counted && call.is("diff", "cmp")
}

func (w *walker) startOf(s *syntax.Stmt) uint {
	if start, moved := w.starts[s]; moved {
		return start
	}
	return s.Pos().Offset()
}
