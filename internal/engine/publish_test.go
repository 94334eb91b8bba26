//go:build unix

package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/state"
)

func (f fixture) load() (*Project, *state.State) {
	p := f.open("v1")
	s, err := p.State(f.t.Context())
	f.Must(err)
	return p, s
}

func TestPublishWritesTheStateAndRemovesAKindThatIsGone(t *testing.T) {
	f := newFixture(t, twoSuites+"\nlint = [{ run = 'true' }]", "")
	f.recordAll(checks.Pass)
	f.Write("app/checks.toml", twoSuites)
	_, s := f.load()
	f.Must(publish(s, checks.Tests, checks.Lint))
	if tests := f.Read("app/.test-summary"); !strings.Contains(tests, "STALE") || f.Read("app/.lint-summary") != "" {
		t.Errorf("the dotfiles say:\n%s%s", tests, f.Read("app/.lint-summary"))
	}
}

func TestSyncDotfilesLeavesAKindToTheRunThatHoldsItsLock(t *testing.T) {
	f := newFixture(t, twoSuites, "")
	f.recordAll(checks.Pass)
	WriteErrorDotfiles(f.Path("app"), []checks.Kind{checks.Tests}, errors.New("a typo"))
	p, s := f.load()
	other := p.store.Locks()
	other.Try(checks.Tests)
	if p.SyncDotfiles(s); !strings.Contains(f.Read("app/.test-summary"), "a typo") {
		t.Errorf("while locked, the dotfile became:\n%s", f.Read("app/.test-summary"))
	}
	other.Release()
	if p.SyncDotfiles(s); f.Read("app/.test-summary") != summary(s, checks.Tests) {
		t.Errorf("once free, the dotfile says:\n%s", f.Read("app/.test-summary"))
	}
}
