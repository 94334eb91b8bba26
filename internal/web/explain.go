package web

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web/errorpage"
)

// ErrorPage reports whether a response is an error page, whatever its status, and returns its cause. A
// streamed redirect does not count, because a browser follows it.
func ErrorPage(r Response, target checks.Target) (checks.Failure, bool) {
	found, is := errorpage.Detect(r.Body, r.ContentType, target)
	return found.Failure, is && found.Location == ""
}

// Explain returns why a GET of path failed, from the response or else from the server's log. readLog
// is the result of calling FollowLog before the request.
func Explain(ctx context.Context, r Response, path string, readLog func() string, target checks.Target) checks.Failure {
	if r.RetryAfter > 0 {
		return checks.Failure{Message: RateLimitMessage(r.RetryAfter)}
	}
	found := errorpage.Explain(r.Body, r.ContentType, target)
	found.Message = cmp.Or(found.Message, http.StatusText(r.Status))
	if r.Status/100 == 4 || found.Status != 0 {
		return found.Failure
	}
	return LogSearch{ReadLog: readLog, Retry: func(ctx context.Context) bool {
		address, err := Address(target.BaseURL, path)
		if err != nil {
			return false
		}
		client := NewClient()
		defer client.CloseIdleConnections()
		again, _ := get(ctx, client, address, new(target), MaxBody)
		return again.Status == r.Status || r.Status == 0 && again.Status >= http.StatusInternalServerError
	}}.Explain(ctx, found, target)
}

// FollowLog returns the result of Follow on the target's log, or nil if it has none.
func FollowLog(target checks.Target) func() string {
	if target.Log == nil {
		return nil
	}
	return target.Log.Follow()
}

// LogSearch finds the cause of a failed request in the server's log.
//
// Requests run concurrently, and few servers log which request an error belongs to. So when the log
// shows an error, the request is retried while no other is in flight.
type LogSearch struct {
	// ReadLog returns what the server has logged since the request began. It is nil if there is no log.
	ReadLog func() string
	// Retry sends the request again, and reports whether it failed the same way. If it is nil, the logged
	// error is accepted without a retry.
	Retry func(context.Context) bool
}

const (
	// A server may log after it has responded, and in several writes.
	logTimeout      = 400 * time.Millisecond
	logPollInterval = 10 * time.Millisecond
	maxRetries      = 3
)

// Explain completes a response's finding with the cause in the log, unless it already names a line in the project.
func (s LogSearch) Explain(ctx context.Context, found errorpage.Finding, target checks.Target) checks.Failure {
	if s.ReadLog == nil || found.Line > 0 && inProject(found.Path, target.Root) {
		return found.Failure
	}
	budget := budgetOf(target.Log)
	if s.Retry != nil && budget.isSpent() {
		return found.Failure
	}
	logged, ok := checks.Failure{}, false
	if s.Retry != nil { // any error justifies a retry, so do not wait for a busy log to go quiet
		logged, ok = Cause(s.ReadLog(), target)
	}
	if !ok {
		logged, ok = awaitCause(ctx, s.ReadLog, budget.timeout(), target)
	}
	switch {
	case !ok:
		budget.misses.Add(1)
		return found.Failure
	case s.Retry == nil:
		return merge(found, logged)
	}
	failure := found.Failure
	failure.Detail = append(slices.Clip(found.Detail), "logged meanwhile: "+strings.TrimPrefix(logged.Place()+": "+logged.Message, ": "))
	target.Log.RunExclusive(ctx, func(ctx context.Context) {
		if confirmed, ok := s.confirm(ctx, found, logged, target); ok {
			failure = confirmed
		}
		budget.recordRetry(failure)
	})
	return failure
}

// confirm retries the request until the log shows the same cause twice in a row, because a browser, a
// background job or a late write may also be logging.
func (s LogSearch) confirm(ctx context.Context, found errorpage.Finding, last checks.Failure, target checks.Target) (checks.Failure, bool) {
	for left := maxRetries - 1; left >= 0; left-- {
		readLog := target.Log.Follow()
		if !s.Retry(ctx) {
			break
		}
		logged, ok := awaitCause(ctx, readLog, logTimeout, target)
		switch {
		case !ok:
			return found.Failure, ctx.Err() == nil
		case logged.Place() != last.Place():
		case logged.Path != "", logged.Message == last.Message, left == 0: // a message may hold a time or an id
			return merge(found, logged), true
		}
		last = logged
	}
	return checks.Failure{}, false
}

// awaitCause polls the log, and parses it whenever it has stopped growing.
func awaitCause(ctx context.Context, readLog func() string, timeout time.Duration, target checks.Target) (cause checks.Failure, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for parsed, last := "", readLog(); ctx.Err() == nil && cause.Path == ""; {
		_ = Sleep(ctx, logPollInterval)
		text := readLog()
		if text != parsed && (text == last || ctx.Err() != nil) {
			parsed = text
			cause, ok = Cause(text, target)
		} else if ok && text == parsed {
			break
		}
		last = text
	}
	return cause, ok
}

func inProject(file, root string) bool {
	_, err := os.Stat(filepath.Join(root, file))
	return err == nil
}

// merge uses the logged cause if it is more specific, and keeps a different message from the body as detail.
func merge(found errorpage.Finding, logged checks.Failure) checks.Failure {
	_, message, hasName := strings.Cut(found.Message, ": ")
	agree := strings.Contains(logged.Message, found.Message) || hasName && strings.Contains(logged.Message, message)
	switch {
	case found.Generic, agree && logged.Path != "":
		return logged
	case logged.Path != "" && found.Path == "":
		logged.Detail = append([]string{"the response says: " + found.Message}, logged.Detail...)
		return logged
	default:
		return found.Failure
	}
}
