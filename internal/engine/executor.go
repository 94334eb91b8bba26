package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/redact"
)

// executor hands checks to their kinds, and owns what the checks of a run share.
type executor struct {
	config  *config.Config
	secrets *runSecrets
	openLog func(kind, name string) io.WriteCloser
	// jobs has a slot for each command that may run at once.
	jobs     chan struct{}
	servers  servers
	routes   *route.Runner
	browser  *dom.Browser
	needed   map[*config.Check]bool
	activity tracker
}

func newExecutor(cfg *config.Config, openLog func(kind, name string) io.WriteCloser, progress Progress) *executor {
	secrets := newRunSecrets(cfg)
	return &executor{
		config: cfg, secrets: secrets, openLog: secrets.tracking(openLog),
		jobs:     make(chan struct{}, cfg.Jobs),
		routes:   route.NewRunner(),
		browser:  dom.NewBrowser(cfg.Browser),
		activity: tracker{progress: progress},
	}
}

// prepare starts the browser early, so that it comes up while the server does.
func (x *executor) prepare(ordered []*config.Check) {
	x.needed = neededBy(ordered)
	x.activity.total = len(ordered)
	if slices.ContainsFunc(ordered, func(check *config.Check) bool { return check.Kind == checks.DOM }) {
		x.browser.Warm()
	}
}

func (x *executor) close() {
	x.routes.Close()
	x.browser.Close()
	x.servers.stop()
	x.secrets.redactLogs()
}

// run runs one check, unless something stands in its way. files are its {files}.
func (x *executor) run(ctx context.Context, check *config.Check, needs groundwork, files []string) outcome {
	if check.Unable != nil {
		return x.skip(check, check.Unable.Error())
	}
	if needs.failed != nil {
		return x.skip(check, blockedBy(needs.failed))
	}
	target := x.target(needs)
	target.Files = files
	if check.Command() != nil {
		return x.runCommand(ctx, check, target)
	}
	defer x.activity.begin(string(check.Kind))()
	return x.visitAll(ctx, check, target, x.visitor(check))
}

func (x *executor) skip(check *config.Check, reason string) outcome {
	return outcome{results: []checks.Result{redact.Result(notRun(check, reason), x.secrets.known())}}
}

func (x *executor) target(needs groundwork) checks.Target {
	return checks.Target{Root: x.config.Root, Secrets: x.secrets.known(), Issued: x.secrets.addIssued, Session: needs.session}
}

func (x *executor) runCommand(ctx context.Context, check *config.Check, target checks.Target) outcome {
	select {
	case x.jobs <- struct{}{}:
		defer func() { <-x.jobs }()
	case <-ctx.Done():
		return outcome{}
	}
	defer x.activity.begin(check.Name)()
	log := x.openLog(string(check.Kind), check.Name)
	defer log.Close()
	target.Output, target.Secrets, target.IsFixture = log, x.secrets.known(), x.secrets.fixturesOf(check.Kind)
	started := time.Now()
	result := command.Run(ctx, check.Kind, *check.Command(), target)
	if len(result.Failures)+len(result.Warnings) > 0 || x.needed[check] {
		x.secrets.refresh() // it may have written an .env file
	}
	return outcome{results: []checks.Result{x.stamp(result, check, check.Name, started)}}
}

// visitor checks one path.
type visitor func(ctx context.Context, path string, target checks.Target) (checks.Result, checks.Session)

func (x *executor) visitor(check *config.Check) visitor {
	return func(ctx context.Context, path string, target checks.Target) (checks.Result, checks.Session) {
		switch settings := check.Settings.(type) {
		case *route.Settings:
			return x.routes.Run(ctx, *settings, path, target), checks.Session{}
		case *dom.Settings:
			page := x.browser.Visit(ctx, *settings, path, target, dom.Wants{Session: x.needed[check]})
			if x.needed[check] {
				x.secrets.add(page.Secrets)
			} else {
				x.secrets.addIssued(page.Secrets)
			}
			return page.Result, page.Session
		default:
			panic(fmt.Sprintf("no kind takes %T", settings))
		}
	}
}

// stamp adds to a kind's result what only the engine knows.
func (x *executor) stamp(result checks.Result, check *config.Check, name string, started time.Time) checks.Result {
	result.Name, result.Kind, result.Started = name, check.Kind, started
	if result.Duration == 0 {
		result.Duration = time.Since(started)
	}
	return x.secrets.redactor(check.Kind).Result(result)
}
