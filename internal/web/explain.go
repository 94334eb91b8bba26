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

// ErrorPage reports whether a response is an error page whatever its status
// says, and gives the cause with the project's place. A streamed redirect is
// none, since a browser follows it.
func ErrorPage(r Response, target checks.Target) (checks.Failure, bool) {
	found, is := errorpage.Detect(r.Body, r.ContentType, target)
	return found.Failure, is && found.Location == ""
}

// Explain says why a GET of the path failed, from the response or else from the
// server's log. followed is the result of Log.Follow from before the request, or nil.
func Explain(ctx context.Context, r Response, path string, followed func() string, target checks.Target) checks.Failure {
	if r.RetryAfter > 0 {
		return checks.Failure{Message: RateLimited(r.RetryAfter)}
	}
	found := errorpage.Explain(r.Body, r.ContentType, target)
	found.Message = cmp.Or(found.Message, http.StatusText(r.Status))
	if r.Status/100 == 4 || found.Status != 0 {
		return found.Failure
	}
	return Trail{Followed: followed, Repeat: func(ctx context.Context) bool {
		address, err := Address(target.BaseURL, path)
		if err != nil {
			return false
		}
		client := NewClient()
		defer client.CloseIdleConnections()
		again, _ := get(ctx, client, address, new(target.Session), MaxBody)
		return again.Status == r.Status || r.Status == 0 && again.Status >= http.StatusInternalServerError
	}}.Improve(ctx, found, target)
}

// Trail leads from a failed request to its cause in the server's log.
//
// Few servers say which request an error belongs to, and many run at once. So
// when the log shows an error, the request is sent again, alone.
type Trail struct {
	// Followed gives what the server has logged since before the request. It is nil without a log.
	Followed func() string
	// Repeat sends the request again, and reports whether it failed as before.
	// It is nil for a request that ran alone.
	Repeat func(context.Context) bool
}

const (
	// A server may log after it has answered, and in several writes.
	logPatience = 400 * time.Millisecond
	logPause    = 10 * time.Millisecond
	maxRepeats  = 3
)

// Improve adds to what a body said, unless that already names a line of the project's.
func (t Trail) Improve(ctx context.Context, found errorpage.Finding, target checks.Target) checks.Failure {
	if t.Followed == nil || found.Line > 0 && inProject(found.Path, target.Root) {
		return found.Failure
	}
	effort := effortOn(target.Log)
	if t.Repeat != nil && effort.isSpent() {
		return found.Failure
	}
	logged, ok := checks.Failure{}, false
	if t.Repeat != nil { // any error will do, and a busy log is slow to fall still
		logged, ok = Cause(t.Followed(), target)
	}
	if !ok {
		logged, ok = awaitCause(ctx, t.Followed, effort.patience(), target)
	}
	switch {
	case !ok:
		effort.silences.Add(1)
		return found.Failure
	case t.Repeat == nil:
		return merge(found, logged)
	}
	failure := found.Failure
	failure.Detail = append(slices.Clip(found.Detail), "logged meanwhile: "+strings.TrimPrefix(logged.Place()+": "+logged.Message, ": "))
	target.Log.Alone(ctx, func(ctx context.Context) {
		if own, ok := t.confirm(ctx, found, logged, target); ok {
			failure = own
		}
		effort.repeated(failure)
	})
	return failure
}

// confirm repeats the request until the log names one cause twice in a row,
// since a browser, a background job or a late write may still add to it.
func (t Trail) confirm(ctx context.Context, found errorpage.Finding, last checks.Failure, target checks.Target) (checks.Failure, bool) {
	for left := maxRepeats - 1; left >= 0; left-- {
		followed := target.Log.Follow()
		if !t.Repeat(ctx) {
			break
		}
		logged, ok := awaitCause(ctx, followed, logPatience, target)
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

// awaitCause reads the log whenever it has stopped growing.
func awaitCause(ctx context.Context, followed func() string, patience time.Duration, target checks.Target) (cause checks.Failure, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for read, last := "", followed(); ctx.Err() == nil && cause.Path == ""; {
		Pause(ctx, logPause)
		text := followed()
		if text != read && (text == last || ctx.Err() != nil) {
			read = text
			cause, ok = Cause(text, target)
		} else if ok && text == read {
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

// merge prefers the log where it knows more, and keeps what else the body said.
func merge(found errorpage.Finding, logged checks.Failure) checks.Failure {
	_, said, named := strings.Cut(found.Message, ": ")
	agree := strings.Contains(logged.Message, found.Message) || named && strings.Contains(logged.Message, said)
	switch {
	case found.Stock, agree && logged.Path != "":
		return logged
	case logged.Path != "" && found.Path == "":
		logged.Detail = append([]string{"the response says: " + found.Message}, logged.Detail...)
		return logged
	default:
		return found.Failure
	}
}
