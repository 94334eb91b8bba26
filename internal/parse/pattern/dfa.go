package pattern

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// sieve runs a regular expression as a DFA, which package regexp lacks, and
// builds each state when a text first reaches it. It passes every text that
// matches, and a few more: it ignores \b, and takes all beyond ASCII for one character.
type dfa struct {
	program *syntax.Prog
	start   *dfaState

	mu     sync.Mutex
	states map[string]*dfaState
}

type dfaState struct {
	// steps are the instructions that wait for a character or for the end.
	pending []uint32
	// passes is the answer for a text that ends here, and decided is set if no more text can change it.
	accepts, decided bool
	next             [utf8.RuneSelf + 1]atomic.Pointer[dfaState]
}

// maxSieveStates bounds a sieve's memory. A text that needs more passes.
const maxStates = 500

func newDFA(program *syntax.Prog) *dfa {
	s := &dfa{program: program, states: map[string]*dfaState{}}
	s.start = s.closure([]uint32{uint32(program.Start)}, true)
	return s
}

// run reads about limit bytes of a text, or until it is decided.
func (s *dfa) run(state *dfaState, text string, limit int) (_ *dfaState, rest string) {
	for i, r := range text {
		if state.decided || i >= limit {
			return state, text[i:]
		}
		r = min(r, utf8.RuneSelf)
		next := state.next[r].Load()
		if next == nil {
			next = s.transition(state, r)
			state.next[r].Store(next)
		}
		state = next
	}
	return state, ""
}

func (s *dfa) transition(state *dfaState, r rune) *dfaState {
	s.mu.Lock()
	defer s.mu.Unlock()
	targets := []uint32{uint32(s.program.Start)} // a match may begin anywhere
	for _, at := range state.pending {
		if step := &s.program.Inst[at]; len(step.Rune) > 0 && (step.MatchRune(r) || r == utf8.RuneSelf && acceptsNonASCII(step)) {
			targets = append(targets, step.Out)
		}
	}
	return s.closure(targets, false)
}

// takesBeyondASCII holds for (?i)k too, which matches the Kelvin sign.
func acceptsNonASCII(step *syntax.Inst) bool {
	return slices.Max(step.Rune) >= utf8.RuneSelf || syntax.Flags(step.Arg)&syntax.FoldCase != 0
}

// stateAt follows from the places all instructions that take no character.
func (s *dfa) closure(targets []uint32, atStart bool) *dfaState {
	state, visited := &dfaState{}, make([]bool, len(s.program.Inst))
	for i := 0; i < len(targets); i++ {
		at := targets[i]
		if visited[at] {
			continue
		}
		visited[at] = true
		step := s.program.Inst[at]
		asserts := func(op syntax.EmptyOp) bool {
			return step.Op == syntax.InstEmptyWidth && syntax.EmptyOp(step.Arg)&op != 0
		}
		switch {
		case step.Op == syntax.InstFail, asserts(syntax.EmptyBeginText) && !atStart:
		case step.Op == syntax.InstAlt || step.Op == syntax.InstAltMatch:
			targets = append(targets, step.Out, step.Arg)
		case step.Op == syntax.InstMatch || asserts(syntax.EmptyEndText) || len(step.Rune) > 0:
			state.pending = append(state.pending, at)
			state.accepts = state.accepts || len(step.Rune) == 0
			state.decided = state.decided || step.Op == syntax.InstMatch
		default:
			targets = append(targets, step.Out)
		}
	}
	state.decided = state.decided || len(state.pending) == 0
	return s.intern(state)
}

var acceptAll = dfaState{accepts: true, decided: true}

func (s *dfa) intern(state *dfaState) *dfaState {
	slices.Sort(state.pending)
	key := fmt.Sprint(state.pending)
	if s.states[key] == nil {
		if len(s.states) == maxStates {
			return &acceptAll
		}
		s.states[key] = state
	}
	return s.states[key]
}
