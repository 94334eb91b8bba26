package shell

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"
)

// statusUse says what happens to a statement's exit status.
type statusUse int

const (
	// statusReturned becomes the status of the enclosing statement.
	statusReturned statusUse = iota
	// statusHandled is checked by the script, which then continues.
	statusHandled
	// statusLost is overwritten by the next command's.
	statusLost
	// statusLostForOutput is lost too, but the statement runs for its output, which may be empty.
	statusLostForOutput
)

// Exit statuses that do not always mean failure.
const (
	noMatch      = 1
	xargsNoMatch = 123
)

// walker adds probes to the commands whose exit status is lost. It skips conditions and the left side
// of `|| true`, where failure is expected.
type walker struct {
	*Instrumented
	functions map[string]*syntax.Stmt
	variables map[string]*variableUse
	// unvisited counts, by program, the calls that the walk has not reached.
	unvisited map[string]int
	// starts overrides the parser's start offset for a statement after `time` or `!`.
	starts map[*syntax.Stmt]uint
	// jobs are the background statements that nothing has waited for.
	jobs []*syntax.Stmt
	// kills is set if the script kills processes. ignoresErrors is set after set +e.
	kills, ignoresErrors bool
	// inPipe is set inside a stage that writes to a pipe, and feedsWC if the pipeline ends in wc.
	inPipe, feedsWC bool
	// capturing is set within $(...).
	capturing bool
}

func newWalker(in *Instrumented, file *syntax.File) *walker {
	w := &walker{Instrumented: in, functions: map[string]*syntax.Stmt{}, variables: map[string]*variableUse{}, unvisited: map[string]int{}, starts: map[*syntax.Stmt]uint{}}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				w.functions[node.Name.Value] = node.Body
			}
		case *syntax.CallExpr:
			call := CallOf(w.source, node)
			w.unvisited[call.Program()]++
			w.kills = w.kills || call.Innermost().isKill()
		}
	}
	w.readVariables(file)
	return w
}

func (w *walker) walkList(stmts []*syntax.Stmt, last statusUse) {
	for i, s := range stmts {
		switch {
		case s.Background:
			w.jobs = append(w.jobs, s)
		case i == len(stmts)-1:
			w.walkStatement(s, last)
		case w.ignoresErrors || w.readsStatus(stmts[i+1]):
			w.walkStatement(s, statusHandled)
		default:
			w.walkStatement(s, statusLost)
		}
	}
}

func (w *walker) walkStatement(s *syntax.Stmt, status statusUse) {
	if _, isSubshell := s.Cmd.(*syntax.Subshell); isSubshell && status >= statusLost {
		w.walkSubshell(s, status)
		return
	}
	p, probed := w.probeFor(s, status)
	if probed {
		w.insert(w.startOf(s), " { ")
	}
	if w.walkChildren(s, status); probed {
		// Without "&& :", set -e would exit on a status that it otherwise ignores, as in `! a`.
		w.insert(endOf(s), "; verify_note %s %d && :; }", eventFailed, w.addProbe(p))
	}
}

// walkSubshell instruments a statement that runs in a subshell, which exit or set -e may end at any point.
func (w *walker) walkSubshell(s *syntax.Stmt, status statusUse) {
	p, probed := w.probeFor(s, status)
	if !probed && isSimple(s) {
		w.walkChildren(s, status)
		return
	}
	id := w.addProbe(p)
	w.insert(w.startOf(s), " ( trap 'verify_note %s %d' EXIT; ( ", eventFailed, id)
	w.walkChildren(s, status)
	last := s
	if group, ok := s.Cmd.(*syntax.Subshell); ok && len(group.Stmts) > 0 {
		last = group.Stmts[len(group.Stmts)-1]
	}
	if !probed && !last.Background {
		w.insert(endOf(last), "; verify_note %s %d", eventFinished, id)
	}
	w.insert(endOf(s), " ) )")
}

func (w *walker) walkChildren(s *syntax.Stmt, status statusUse) {
	if s.Negated {
		return
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.walkCall(cmd, status)
	case *syntax.DeclClause: // export and local hide the status of $(...)
		w.walkAssignments(cmd.Args, w.substitutionStatus())
	case *syntax.Block:
		w.walkList(cmd.Stmts, status)
	case *syntax.Subshell:
		w.walkList(cmd.Stmts, status)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.walkCondition(cmd)
			w.walkList(cmd.Then, status)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			w.walkList(item.Stmts, status)
		}
	case *syntax.ForClause:
		w.walkSubstitutions(cmd.Loop, "", w.substitutionStatus())
		w.walkList(cmd.Do, w.loopStatus(cmd.Do, status))
	case *syntax.WhileClause:
		if !cmd.Until { // an until loop retries, so failures in it are expected
			w.walkList(cmd.Do, w.loopStatus(slices.Concat(cmd.Cond, cmd.Do), status))
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil { // in dash 0.5, time is a program and covers only the first command
			w.starts[firstCommand(cmd.Stmt)] = w.startOf(s)
			w.walkStatement(cmd.Stmt, status)
		}
	case *syntax.BinaryCmd:
		switch cmd.Op {
		case syntax.AndStmt:
			w.walkAnd(operands(s, syntax.AndStmt), status)
		case syntax.OrStmt:
			w.walkOr(cmd, status)
		default:
			w.walkPipeline(operands(s, syntax.Pipe, syntax.PipeAll), status)
		}
	}
}

// substitutionStatus is the statusUse of a $(...) whose status the script cannot read.
func (w *walker) substitutionStatus() statusUse {
	if w.ignoresErrors {
		return statusHandled
	}
	return statusLostForOutput
}

// loopStatus is the statusUse of a loop's last command, which the next iteration may read.
func (w *walker) loopStatus(body []*syntax.Stmt, status statusUse) statusUse {
	if w.ignoresErrors || len(body) > 0 && w.readsStatus(body[0]) {
		return statusHandled
	}
	return max(status, statusLost)
}

// walkAnd distinguishes steps, as in `build && test`, from a condition, as in `[ -f .env ] && . ./.env`.
func (w *walker) walkAnd(steps []*syntax.Stmt, status statusUse) {
	last := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		switch {
		case w.containsCall(last, Call.isJump) || w.callIn(last).is("false"):
		case w.isCondition(step) && !w.isCondition(last) || w.setsVariable(last):
			w.walkStatement(step, statusReturned)
		default:
			w.walkStatement(step, status)
		}
	}
	w.walkStatement(last, status)
}

func (w *walker) walkOr(cmd *syntax.BinaryCmd, status statusUse) {
	if w.propagatesFailure(cmd.Y) || isSimple(cmd.X) && w.mayBeCheck(cmd.X) {
		w.walkStatement(cmd.X, statusHandled)
	}
	w.walkStatement(cmd.Y, status)
}

// walkCondition instruments only conditions like `if ! tests | tee log; then exit 1; fi`, where the
// author means the status of tests, not of tee.
func (w *walker) walkCondition(clause *syntax.IfClause) {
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
	s.Negated = false
	stages := operands(&s, syntax.Pipe, syntax.PipeAll)
	if len(stages) > 1 && !w.isCondition(&s) && slices.ContainsFunc(onFailure, w.propagatesFailure) {
		if clause.Cond[0].Negated {
			w.starts[stages[0]] = s.Pos().Offset() + 1
		}
		w.walkPipeline(stages, statusReturned)
	}
}

func (w *walker) walkPipeline(stages []*syntax.Stmt, status statusUse) {
	if strings.Contains(w.source, "PIPESTATUS") {
		return
	}
	inPipe, feedsWC := w.inPipe, w.feedsWC
	firstWriter, endless := len(w.probes), false
	for i, stage := range stages {
		drain := -1
		if len(w.probes) > firstWriter && !endless {
			drain = w.addProbe(probe{firstWriter: firstWriter})
			w.insert(w.startOf(stage), " { ")
		}
		if i < len(stages)-1 {
			w.inPipe, w.feedsWC = true, w.callIn(stages[len(stages)-1]).is("wc")
			w.walkSubshell(stage, statusLostForOutput)
		} else if w.inPipe, w.feedsWC = inPipe, feedsWC; status >= statusLost {
			w.walkSubshell(stage, status)
		} else {
			w.walkStatement(stage, status)
		}
		if drain >= 0 {
			w.insert(endOf(stage), "; verify_drain %d && :; }", drain)
		}
		endless = endless || w.mayNeverEnd(stage)
	}
}

func (w *walker) walkCall(node *syntax.CallExpr, status statusUse) {
	call := CallOf(w.source, node)
	inner, name := call.Innermost(), call.Program()
	if len(node.Args) == 0 && status < statusLost {
		w.walkAssignments(node.Assigns, status)
	} else {
		w.walkAssignments(node.Assigns, w.substitutionStatus())
	}
	switch script := inner.InlineScriptIndex(); {
	case call.testsForEmpty():
		for _, word := range node.Args {
			w.walkSubstitutions(word, "", statusLostForOutput)
		}
	case w.functions[name] != nil:
		// Instrument a function at its last call. The walk skips conditions, so a function used as one is left alone.
		if w.unvisited[name]--; w.unvisited[name] == 0 {
			w.walkStatement(w.functions[name], statusReturned)
		}
	case call.is("set") && call.hasOption('+', 'e'):
		w.ignoresErrors = true
	case call.is("set") && call.hasOption('-', 'e'):
		w.ignoresErrors = false
	case call.is("wait") && (len(call.Words) == 1 || status != statusHandled && !w.kills):
		w.collectJobs()
	case call.is("wait"), inner.isKill():
		w.jobs = nil
	case script > 0 && len(w.wrapper) > 0 && Instrument(inner.Words[script], w.wrapper).CanHideFailure():
		for _, word := range w.wrapper {
			w.insert(node.Args[len(call.Words)-len(inner.Words)].Pos().Offset(), "%s ", Quote(word))
		}
	}
}

// collectJobs instruments the background jobs before a wait, which returns at most one job's status.
func (w *walker) collectJobs() {
	jobs := w.jobs
	w.jobs = nil
	for _, job := range jobs {
		w.walkSubshell(job, statusLost)
	}
}

// collectRemainingJobs appends code that checks the background jobs that the script never waits for.
// It waits for known checkers. Any other job may be a server, so it counts only if it has exited.
func (w *walker) collectRemainingJobs() {
	if w.kills || w.ignoresErrors || w.unvisited["wait"] > 0 {
		return
	}
	var collect strings.Builder
	for _, job := range w.jobs {
		p, probed := w.probeFor(job, statusLost)
		if isSimple(job) && !probed || w.containsCall(job, Call.looksLikeServer) {
			continue
		}
		p.allowed = append(p.allowed, 128+int(syscall.SIGINT), 128+int(syscall.SIGKILL), 128+int(syscall.SIGTERM))
		id, unlessRunning := w.addProbe(p), "kill -0 $verify_job 2>/dev/null || "
		if w.callIn(job).isChecker() {
			unlessRunning = ""
		}
		w.insert(job.Semicolon.Offset()+1, ` verify_jobs%d="${verify_jobs%[1]d-} $!"; `, id)
		fmt.Fprintf(&collect, "for verify_job in ${verify_jobs%d-}; do %swait $verify_job || verify_note %s %[1]d || :; done; ", id, unlessRunning, eventFailed)
	}
	if collect.Len() > 0 {
		w.insert(uint(len(w.source)), "\n\nverify_status=$?; %sexit $verify_status", collect.String())
	}
}

// probeFor returns a probe for a statement, and whether that is a single command whose failure would be hidden.
func (w *walker) probeFor(s *syntax.Stmt, status statusUse) (probe, bool) {
	p := probe{command: strings.TrimSpace(w.source[w.startOf(s):endOf(s)])}
	if w.inPipe {
		p.allowed = []int{128 + int(syscall.SIGPIPE), 256 + int(syscall.SIGPIPE), 384 + int(syscall.SIGPIPE)} // as reported by most shells, ksh and yash
	}
	if status == statusReturned || !isSimple(s) {
		return p, false
	}
	call := w.callIn(s)
	_, isTest := s.Cmd.(*syntax.TestClause)
	switch {
	case status == statusHandled:
		p.handled = true
		return p, w.mayBeCheck(s)
	case s.Negated || isTest:
	case len(call.Words) == 0 || call.isTrivial() || call.isHousekeeping() || call.readsFiles() && discardsStderr(s):
		return p, false
	case call.is("ls") && w.capturing: // its pattern may match nothing
		return p, false
	case call.is("wait") && (len(call.Words) == 1 || w.kills):
		return p, false
	case w.mayFindNothing(s, status):
		p.allowed = append(p.allowed, noMatch, xargsNoMatch)
	}
	return p, true
}

// mayFindNothing reports whether exit status 1 means "no match" rather than a failed check.
func (w *walker) mayFindNothing(s *syntax.Stmt, status statusUse) bool {
	call := w.callIn(s)
	if body := w.functions[call.Program()]; body != nil {
		last := lastCommand(body)
		cmd, chained := last.Cmd.(*syntax.BinaryCmd)
		return chained && cmd.Op == syntax.AndStmt && w.isCondition(cmd.X) || w.callIn(last).isHousekeeping() || status == statusLostForOutput && w.isCondition(last)
	}
	if exec := slices.Index(call.Words, "-exec"); exec > 0 && call.is("find") {
		call.Words = call.Words[exec+1:]
	}
	filters := !call.hasOption('-', 'q') && (call.hasOption('-', 'v') || call.hasOption('-', 'c'))
	return call.isSearch() && (status == statusLostForOutput || filters) || w.feedsWC && call.is("diff", "cmp")
}

func (w *walker) startOf(s *syntax.Stmt) uint {
	if start, moved := w.starts[s]; moved {
		return start
	}
	return s.Pos().Offset()
}
