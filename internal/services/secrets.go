package services

import (
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
)

// Secrets are the values to mask during one run. The list grows as the run goes
// on, with a login's cookies, the tokens in responses, and the values of an .env
// file that a command writes.
type Secrets struct {
	// project is read on first use, because a run may reuse every result.
	project      func() *redact.Project
	initialCount int
	isFixture    func(value string) bool

	mu     sync.Mutex
	latest []string
}

func newSecrets(root string, read func() *redact.Project) *Secrets {
	s := &Secrets{isFixture: redact.FixtureMatcher(root)}
	s.project = sync.OnceValue(func() *redact.Project {
		project := read()
		s.initialCount = len(project.Secrets())
		return project
	})
	return s
}

// Known returns the secrets found so far.
func (s *Secrets) Known() []string { return s.project().Secrets() }

// Add adds secrets without the limit of AddIssued.
func (s *Secrets) Add(secrets []string) {
	const maxLatest = 64
	s.project().Add(secrets...)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		if !slices.Contains(s.latest, secret) {
			s.latest = append(s.latest[max(0, len(s.latest)+1-maxLatest):], secret)
		}
	}
}

// latestAdded returns the last few that Add was given.
func (s *Secrets) latestAdded() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.latest)
}

// Refresh reads the .env files that have changed.
func (s *Secrets) Refresh() { s.project().Refresh() }

// maxIssued limits the cost of an app that hands out a new token with each of
// thousands of responses. Each result still masks those of its own response.
const maxIssued = 256

// AddIssued adds credentials that the app handed out, up to a limit.
func (s *Secrets) AddIssued(secrets []string) {
	if s.added() < maxIssued {
		s.Add(secrets)
	}
}

func (s *Secrets) added() int {
	known := s.Known() // sets initialCount on first use
	return len(known) - s.initialCount
}

// Fixtures returns a test for the made-up credentials of the project's tests,
// which stay readable in their failures. For other kinds it returns nil.
func (s *Secrets) Fixtures(kind checks.Kind) func(value string) bool {
	if kind == checks.Tests {
		return s.isFixture
	}
	return nil
}

// Redactor masks the known secrets in a kind's results and logs.
func (s *Secrets) Redactor(kind checks.Kind) redact.Redactor {
	return redact.New(s.Known(), s.Fixtures(kind))
}
