package dom

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/source"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

const (
	// A summary has room for no more faults, and tracing one may take a request.
	maxTraced = 8
	maxDetail = 3
)

// tracer finds the cause and the source line of a page's faults.
type tracer struct {
	*pageEnv
	locator   source.Locator
	serverLog func() string // what the server has logged since the visit began
	traced    map[*events.Fault]checks.Failure
}

func newTracer(env *pageEnv) *tracer {
	locator := source.Locator{Project: source.Project{Root: env.target.Root, ServerDir: env.target.Dir}, Tab: env.tab, Journal: env.journal, Origins: env.target.Origins}
	return &tracer{pageEnv: env, locator: locator, serverLog: web.FollowLog(env.target), traced: map[*events.Fault]checks.Failure{}}
}

// traceFaults traces the new faults, while their scripts are still in the tab.
func (t *tracer) traceFaults(ctx context.Context) {
	for i, f := range events.BySeverity(t.journal.State().Faults) {
		if _, done := t.traced[f]; done || f.IsThirdParty || i >= maxTraced {
			continue
		}
		failure := t.failure(f)
		if r := f.Request; r != nil && (r.Status >= http.StatusInternalServerError || r.Failure == "ERR_EMPTY_RESPONSE") {
			cause := t.explain(ctx, *r)
			if cause.Message != http.StatusText(r.Status) && cause.Message != "" {
				failure.Message += ": " + cause.Message
			}
			failure.Path, failure.Line, failure.Detail = cause.Path, cause.Line, cause.Detail
		} else {
			failure = t.locator.Locate(ctx, f).Apply(failure)
		}
		t.traced[f] = failure
	}
}

func (t *tracer) failure(f *events.Fault) checks.Failure {
	if failure, ok := t.traced[f]; ok {
		return failure
	}
	return failureOf(f.Prefix + f.Message)
}

// failureOf makes a text's first line the message, and the next few the detail.
func failureOf(text string) checks.Failure {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	failure := checks.Failure{Message: strings.TrimSpace(first)}
	for line := range strings.Lines(rest) {
		if line = strings.TrimSpace(line); line != "" && len(failure.Detail) < maxDetail {
			failure.Detail = append(failure.Detail, line)
		}
	}
	return failure
}

// isLogged reports whether the server's log covers requests to an address.
func (t *tracer) isLogged(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	origin := web.OriginKey(parsed)
	return t.app.Serves(address) || slices.ContainsFunc(t.target.OtherServers, func(other checks.OtherServer) bool { return other.Origin == origin })
}

// explain finds why a request failed, in its body or in the server's log.
func (t *tracer) explain(ctx context.Context, r events.Request) checks.Failure {
	response, log := r.Response(ctx, t.tab), t.serverLog
	if !t.isLogged(r.URL) {
		log = nil
	}
	if r.Kind == proto.NetworkResourceTypeScript && len(response.Body) == 0 {
		// Chromium 156 drops the body of a failed script, where Vite puts the error.
		response.Body, _, _ = urls.Get(ctx, r.URL, t.target.Origins, tab.MaxBody)
	}
	// web.Explain may repeat the request to find its error in the log, which is safe only for a GET before any step.
	if r.Method == http.MethodGet && t.step == "" {
		return web.Explain(ctx, response, r.URL, log, t.target)
	}
	found := errorpage.Explain(response.Body, response.ContentType, t.target)
	if found.Message = cmp.Or(found.Message, http.StatusText(r.Status)); r.Status/100 == 4 {
		return found.Failure
	}
	return web.LogSearch{ReadLog: log}.Explain(ctx, found, t.target)
}
