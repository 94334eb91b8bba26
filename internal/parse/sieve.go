package parse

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
type sieve struct {
	program *syntax.Prog
	start   *sieveState

	building sync.Mutex
	states   map[string]*sieveState
}

type sieveState struct {
	// steps are the instructions that wait for a character or for the end.
	steps []uint32
	// passes is the answer for a text that ends here, and decided is set if no more text can change it.
	passes, decided bool
	next            [utf8.RuneSelf + 1]atomic.Pointer[sieveState]
}

// maxSieveStates bounds a sieve's memory. A text that needs more passes.
const maxSieveStates = 500

func newSieve(program *syntax.Prog) *sieve {
	s := &sieve{program: program, states: map[string]*sieveState{}}
	s.start = s.stateAt([]uint32{uint32(program.Start)}, true)
	return s
}

// run reads about limit bytes of a text, or until it is decided.
func (s *sieve) run(state *sieveState, text string, limit int) (_ *sieveState, rest string) {
	for i, r := range text {
		if state.decided || i >= limit {
			return state, text[i:]
		}
		r = min(r, utf8.RuneSelf)
		next := state.next[r].Load()
		if next == nil {
			next = s.after(state, r)
			state.next[r].Store(next)
		}
		state = next
	}
	return state, ""
}

func (s *sieve) after(state *sieveState, r rune) *sieveState {
	s.building.Lock()
	defer s.building.Unlock()
	places := []uint32{uint32(s.program.Start)} // a match may begin anywhere
	for _, at := range state.steps {
		if step := &s.program.Inst[at]; len(step.Rune) > 0 && (step.MatchRune(r) || r == utf8.RuneSelf && takesBeyondASCII(step)) {
			places = append(places, step.Out)
		}
	}
	return s.stateAt(places, false)
}

// takesBeyondASCII holds for (?i)k too, which matches the Kelvin sign.
func takesBeyondASCII(step *syntax.Inst) bool {
	return slices.Max(step.Rune) >= utf8.RuneSelf || syntax.Flags(step.Arg)&syntax.FoldCase != 0
}

// stateAt follows from the places all instructions that take no character.
func (s *sieve) stateAt(places []uint32, atStart bool) *sieveState {
	state, visited := &sieveState{}, make([]bool, len(s.program.Inst))
	for i := 0; i < len(places); i++ {
		at := places[i]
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
			places = append(places, step.Out, step.Arg)
		case step.Op == syntax.InstMatch || asserts(syntax.EmptyEndText) || len(step.Rune) > 0:
			state.steps = append(state.steps, at)
			state.passes = state.passes || len(step.Rune) == 0
			state.decided = state.decided || step.Op == syntax.InstMatch
		default:
			places = append(places, step.Out)
		}
	}
	state.decided = state.decided || len(state.steps) == 0
	return s.interned(state)
}

var passedState = sieveState{passes: true, decided: true}

func (s *sieve) interned(state *sieveState) *sieveState {
	slices.Sort(state.steps)
	key := fmt.Sprint(state.steps)
	if s.states[key] == nil {
		if len(s.states) == maxSieveStates {
			return &passedState
		}
		s.states[key] = state
	}
	return s.states[key]
}
