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
	defaultTimeout = 10 * time.Second
	// A buffer that has grown past this size is not reused.
	maxKeptBuffer = 1 << 20
	// maxSearched is how many bytes of a body are searched for credentials.
	maxSearched = 1 << 20
)

// Runner checks routes over one connection pool. It is safe for concurrent use.
type Runner struct {
	client *client
	// buffers holds the idle body buffers. Taking one limits the number of concurrent requests.
	buffers   chan *bytes.Buffer
	catchAlls catchAllDetector
}

// NewRunner returns a Runner, which should be closed.
func NewRunner() *Runner {
	r := &Runner{client: &client{Client: web.NewClient()}, buffers: make(chan *bytes.Buffer, web.MaxParallel)}
	for range web.MaxParallel {
		r.buffers <- new(bytes.Buffer)
	}
	return r
}

// Close drops the pool's connections.
func (r *Runner) Close() {
	r.client.CloseIdleConnections()
}

// Wants says what Request returns besides the result and the captures.
type Wants struct{ Session, Outline bool }

// Reply is what a request found.
type Reply struct {
	Result checks.Result
	// Session is the target's, with the cookies that the responses set. It and Captures are set only if the route passed.
	Session  checks.Session
	Captures map[string]string
	// Secrets are what later results and logs must mask of the captures and the session.
	Secrets []string
	// Outline describes the body: the shape and first values of JSON, or else the text.
	Outline []string
}

// Request checks one path or absolute URL. Time spent waiting for a free slot does not count towards its timeout.
func (r *Runner) Request(ctx context.Context, s Settings, path string, target checks.Target, wants Wants) Reply {
	address, err := web.Address(target.BaseURL, path)
	if err != nil {
		return Reply{Result: *web.ErrorResult(err.Error())}
	}
	target.Secrets = append(slices.Clip(target.Secrets), redact.SecretsInSession(target.Session)...)
	v := visit{Settings: s, wants: wants, client: r.client, address: address, target: target, timeout: web.Timeout(s.Timeout, defaultTimeout, target)}
	out, issued := r.attempt(ctx, v)
	if out.tooSlow && target.Compiles && s.isSafe() { // the first request included compilation
		out, issued = r.attempt(ctx, v)
	}
	found := Reply{Secrets: secretsInCaptures(out.captures), Outline: out.outline}
	if wants.Session {
		found.Secrets = append(found.Secrets, redact.SecretsInSession(out.session)...)
	}
	if found.Result = v.conclude(ctx, out, append(issued, found.Secrets...)); found.Result.Status == checks.Pass {
		if found.Captures = out.captures; wants.Session {
			found.Session = out.session
		}
	}
	return found
}

// conclude turns an outcome into a result, without the secrets that the response issued.
func (v visit) conclude(ctx context.Context, out outcome, issued []string) checks.Result {
	if out.blocked != nil {
		return *out.blocked
	}
	if out.serverError != nil {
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
	if result.Failures[0].Cause = v.cause(out); out.err == nil {
		result.Completion = checks.Complete
	}
	return redact.Result(redact.Result(result, issued), v.target.Secrets)
}

// collectCredentials finds credentials in a response that will be quoted or may be a login, and passes
// them to Target.AddSecrets.
func collectCredentials(v visit, out outcome) []string {
	issued := redact.SecretsInResponse(out.note)
	if out.failed() || !v.isSafe() {
		issued = slices.Concat(issued, redact.SecretsInResponse(string(out.Body[:min(len(out.Body), maxSearched)])), redact.SecretsInSession(out.session))
	}
	if len(issued) > 0 && v.target.AddSecrets != nil {
		v.target.AddSecrets(issued)
	}
	return issued
}

// attempt waits for a free slot and makes the visit.
func (r *Runner) attempt(ctx context.Context, v visit) (out outcome, issued []string) {
	if v.target.Log != nil {
		defer v.target.Log.BeginRequest()()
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
	timed, cancel := v.startTimeout(ctx)
	defer cancel()
	readLog := web.FollowLog(v.target)
	out = v.check(timed)
	if !out.skipLog {
		out.readLog = readLog
	}
	if !out.failed() && r.catchAlls.isCatchAll(timed, v, out.reply) {
		out.warnings = append(out.warnings, catchAllWarning)
	}
	issued = collectCredentials(v, out)
	if v.wants.Outline && out.err == nil && out.location == nil {
		out.outline = outline(out.Response, out.failed(), slices.Concat(v.target.Secrets, issued, secretsInCaptures(out.captures), redact.SecretsInSession(out.session)))
	}
	out.Body = nil // the next visit reuses the buffer
	return out, issued
}

// exitDelay allows for a crashed server's connections closing shortly before its exit is detected.
const exitDelay = time.Second

// explain completes the outcome's server error with the cause in the server's log.
func (v visit) explain(ctx context.Context, out outcome) checks.Failure {
	search := web.LogSearch{ReadLog: out.readLog}
	if v.isSafe() && !out.refused {
		search.Retry = func(ctx context.Context) bool {
			v.buffer = new(bytes.Buffer)
			again := v.check(ctx)
			return again.serverError != nil && again.Status == out.Status && !again.refused
		}
	}
	if out.refused {
		_ = web.Sleep(ctx, exitDelay) // the caller ends ctx when it learns of the crash
	}
	failure := search.Explain(ctx, *out.serverError, v.target)
	if gist := out.serverError.Gist; gist.Text != "" && out.Status/100 == 4 && failure.Message != out.serverError.Message {
		failure.Detail = append(failure.Detail, "the page says: "+gist.Text)
	}
	if out.wanted != "" {
		failure.Message = strings.TrimSuffix(out.wanted+"; "+failure.Message, "; ")
	}
	return failure
}
