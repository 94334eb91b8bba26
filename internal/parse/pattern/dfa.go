package pattern

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// dfa runs a regular expression as a lazily built DFA, which package regexp lacks. It accepts every text
// that matches and a few that do not, because it ignores \b and treats all non-ASCII characters as one.
type dfa struct {
	program *syntax.Prog
	start   *dfaState

	mu     sync.Mutex
	states map[string]*dfaState
}

type dfaState struct {
	// pending are the instructions that wait for a character or for the end of the text.
	pending []uint32
	// accepts is the result if the text ends here. decided is set if more text cannot change it.
	accepts, decided bool
	next             [utf8.RuneSelf + 1]atomic.Pointer[dfaState]
}

// maxStates limits a DFA's memory. A text that needs more states is accepted.
const maxStates = 500

func newDFA(program *syntax.Prog) *dfa {
	d := &dfa{program: program, states: map[string]*dfaState{}}
	d.start = d.closure([]uint32{uint32(program.Start)}, true)
	return d
}

// run consumes about limit bytes of text, stopping early once the result is decided.
func (d *dfa) run(state *dfaState, text string, limit int) (_ *dfaState, rest string) {
	for i, r := range text {
		if state.decided || i >= limit {
			return state, text[i:]
		}
		r = min(r, utf8.RuneSelf)
		next := state.next[r].Load()
		if next == nil {
			next = d.transition(state, r)
			state.next[r].Store(next)
		}
		state = next
	}
	return state, ""
}

func (d *dfa) transition(state *dfaState, r rune) *dfaState {
	d.mu.Lock()
	defer d.mu.Unlock()
	targets := []uint32{uint32(d.program.Start)} // a match may begin anywhere
	for _, at := range state.pending {
		if inst := &d.program.Inst[at]; len(inst.Rune) > 0 && (inst.MatchRune(r) || r == utf8.RuneSelf && acceptsNonASCII(inst)) {
			targets = append(targets, inst.Out)
		}
	}
	return d.closure(targets, false)
}

// acceptsNonASCII is also true for case folding, because (?i)k matches the Kelvin sign.
func acceptsNonASCII(inst *syntax.Inst) bool {
	return slices.Max(inst.Rune) >= utf8.RuneSelf || syntax.Flags(inst.Arg)&syntax.FoldCase != 0
}

// closure returns the state reached from targets by following all instructions that consume no character.
func (d *dfa) closure(targets []uint32, atStart bool) *dfaState {
	state, visited := &dfaState{}, make([]bool, len(d.program.Inst))
	for i := 0; i < len(targets); i++ {
		at := targets[i]
		if visited[at] {
			continue
		}
		visited[at] = true
		inst := d.program.Inst[at]
		asserts := func(op syntax.EmptyOp) bool {
			return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&op != 0
		}
		switch {
		case inst.Op == syntax.InstFail, asserts(syntax.EmptyBeginText) && !atStart:
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			targets = append(targets, inst.Out, inst.Arg)
		case inst.Op == syntax.InstMatch || asserts(syntax.EmptyEndText) || len(inst.Rune) > 0:
			state.pending = append(state.pending, at)
			state.accepts = state.accepts || len(inst.Rune) == 0
			state.decided = state.decided || inst.Op == syntax.InstMatch
		default:
			targets = append(targets, inst.Out)
		}
	}
	state.decided = state.decided || len(state.pending) == 0
	return d.intern(state)
}

var acceptAll = dfaState{accepts: true, decided: true}

func (d *dfa) intern(state *dfaState) *dfaState {
	slices.Sort(state.pending)
	key := fmt.Sprint(state.pending)
	if d.states[key] == nil {
		if len(d.states) == maxStates {
			return &acceptAll
		}
		d.states[key] = state
	}
	return d.states[key]
}
