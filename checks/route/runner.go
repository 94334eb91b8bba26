package route

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

const (
	usualTimeout = 10 * time.Second
	// A buffer that one large body has grown is not kept for the next.
	maxKeptBuffer = 1 << 20
)

// Runner checks routes over one pool of connections, from any number of goroutines.
type Runner struct {
	client *client
	// buffers has one for each request that may be under way.
	buffers   chan *bytes.Buffer
	catchAlls catchAlls
}

// NewRunner returns a Runner, which should be closed.
func NewRunner() *Runner {
	r := &Runner{client: newClient(), buffers: make(chan *bytes.Buffer, web.Parallel)}
	for range web.Parallel {
		r.buffers <- new(bytes.Buffer)
	}
	return r
}

// Close drops the pool's connections.
func (r *Runner) Close() {
	r.client.CloseIdleConnections()
}

// Run checks one path, or a whole URL. Its time-out starts when its turn has come.
func (r *Runner) Run(ctx context.Context, s Settings, path string, target checks.Target) checks.Result {
	address, err := web.Address(target.BaseURL, path)
	if err != nil {
		return *web.ErrorResult(err.Error())
	}
	target.Secrets = append(slices.Clip(target.Secrets), redact.OfSession(target.Session)...)
	v := visit{Settings: s, client: r.client, address: address, target: target, timeout: web.Timeout(s.Timeout, usualTimeout, target)}
	out, issued := r.take(ctx, v)
	if out.tooSlow && target.Compiles && s.isSafe() { // the first hit paid for compiling
		out, issued = r.take(ctx, v)
	}
	if out.blocked != nil {
		return *out.blocked
	}
	if out.unexplained != nil {
		out.failures = slices.Insert(out.failures, 0, v.explain(ctx, out))
	}
	result := checks.Result{
		Status: checks.Verdict(checks.Evidence{Failures: len(out.failures)}),
		Note:   out.note, Failures: out.failures, Warnings: out.warnings, Duration: out.elapsed,
	}
	if len(result.Failures) == 0 {
		result.Note = redact.String(result.Note, issued)
		return result
	}
	result.Failures[0].Cause = v.cause(out)
	return redact.Result(redact.Result(result, issued), target.Secrets)
}

// issuedIn gives the credentials in an answer that is quoted, or that may sign a user in.
func issuedIn(v visit, out outcome) []string {
	issued := redact.Issued(out.note)
	if len(out.failures) > 0 || out.unexplained != nil || !v.isSafe() {
		issued = slices.Concat(issued, redact.Issued(string(out.Body[:min(len(out.Body), maxSearched)])), redact.OfSession(out.session))
	}
	if len(issued) > 0 && v.target.Issued != nil {
		v.target.Issued(issued)
	}
	return issued
}

// take makes the visit when its turn has come.
func (r *Runner) take(ctx context.Context, v visit) (out outcome, issued []string) {
	if v.target.Log != nil {
		defer v.target.Log.Visit()()
	}
	select {
	case v.buffer = <-r.buffers:
	case <-ctx.Done():
		return outcome{blocked: web.ErrorResult("the run was interrupted")}, nil
	}
	defer func() {
		if v.buffer.Cap() > maxKeptBuffer {
			v.buffer = new(bytes.Buffer)
		}
		r.buffers <- v.buffer
	}()
	timed, cancel := v.begin(ctx)
	defer cancel()
	var followed func() string
	if v.target.Log != nil {
		followed = v.target.Log.Follow()
	}
	out = v.check(timed)
	if !out.unlogged {
		out.followed = followed
	}
	if len(out.failures) == 0 && out.unexplained == nil && r.catchAlls.answered(timed, v, out.answer) {
		out.warnings = append(out.warnings, catchAllWarning)
	}
	issued = issuedIn(v, out)
	out.Body = nil // the buffer is the next visit's
	return out, issued
}

// A server's connections close a moment before its exit is known.
const exitNotice = time.Second

// explain looks in the server's log for what the answer did not say.
func (v visit) explain(ctx context.Context, out outcome) checks.Failure {
	trail := web.Trail{Followed: out.followed}
	if v.isSafe() && !out.refused {
		trail.Repeat = func(ctx context.Context) bool {
			v.buffer = new(bytes.Buffer)
			again := v.check(ctx)
			return again.unexplained != nil && again.Status == out.Status && !again.refused
		}
	}
	if out.refused {
		web.Pause(ctx, exitNotice) // the caller ends ctx when it learns of the crash
	}
	failure := trail.Improve(ctx, *out.unexplained, v.target)
	if out.wanted != "" {
		failure.Message = strings.TrimSuffix(out.wanted+"; "+failure.Message, "; ")
	}
	return failure
}
