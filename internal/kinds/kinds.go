// Package kinds has a row for each kind of check: its settings, and how to run it.
package kinds

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/services"
)

// Kind describes one kind of check to the configuration and the scheduler.
type Kind struct {
	Name checks.Kind
	// NewSettings returns a pointer to the struct that takes the kind's own keys.
	NewSettings func() any
	// Command is set if a check runs a command. Otherwise it visits paths.
	Command bool
	// Warm, if set, starts something slow before the first check needs it.
	Warm func(*services.Pool)
	// Run runs one command, or visits one path.
	Run Runner
}

// Runner is the function that runs a kind.
type Runner func(context.Context, *services.Pool, Call) Output

// Call is one command to run, or one path to visit.
type Call struct {
	Kind     checks.Kind
	Name     string
	Settings any
	Path     string
	Target   checks.Target
	// IsNeeded is set if another check of the run needs this one, and IsLogin if it takes its session.
	IsNeeded, IsLogin bool
	Look              Look
	// Partial is set if the command runs only a part of its check, whose whole run keeps its own log.
	Partial bool
}

// Look says what to show of a path, besides its result.
type Look struct {
	Outline, Screenshot bool
	// Within, if set, selects the one element of a page to outline.
	Within string
}

// Output is a call's result, with the session and outline that it asked for.
type Output struct {
	Result     checks.Result
	Session    checks.Session
	Captures   map[string]string
	Outline    []string
	Screenshot []byte
}

// All is in the order of checks.Kinds.
var All = []Kind{
	{Name: checks.Routes, NewSettings: settings[route.Settings], Run: runRoute},
	{Name: checks.Tests, NewSettings: settings[command.Settings], Command: true, Run: runCommand},
	{Name: checks.Lint, NewSettings: settings[command.Settings], Command: true, Run: runCommand},
	// The browser starts while the server does.
	{Name: checks.DOM, NewSettings: settings[dom.Settings], Run: runPage, Warm: func(pool *services.Pool) { pool.Browser.Warm() }},
}

// Of returns the row of a kind.
func Of(name checks.Kind) Kind {
	return All[slices.IndexFunc(All, func(kind Kind) bool { return kind.Name == name })]
}

func settings[T any]() any { return new(T) }

func runRoute(ctx context.Context, pool *services.Pool, call Call) Output {
	reply := pool.Routes.Request(ctx, *call.Settings.(*route.Settings), call.Path, call.Target, route.Wants{Session: call.IsLogin, Outline: call.Look.Outline})
	if len(reply.Secrets) > 0 {
		pool.Secrets.Add(reply.Secrets)
	}
	return Output{Result: reply.Result, Session: reply.Session, Captures: reply.Captures, Outline: reply.Outline}
}

func runCommand(ctx context.Context, pool *services.Pool, call Call) Output {
	log, path := pool.OpenLog(string(call.Kind), call.Name, call.Partial)
	call.Target.Output, call.Target.IsFixture = log, pool.Secrets.Fixtures(call.Kind)
	result := command.Run(ctx, call.Kind, *call.Settings.(*command.Settings), call.Target)
	log.Close()
	if len(result.Failures)+len(result.Warnings) > 0 || call.IsNeeded {
		pool.Secrets.Refresh() // it may have written an .env file
	}
	if result.Status != checks.Pass {
		result.Log = path
		pool.RedactLog(call.Kind, path, call.Target.Secrets)
	}
	return Output{Result: result}
}

func runPage(ctx context.Context, pool *services.Pool, call Call) Output {
	page := pool.Browser.Visit(ctx, *call.Settings.(*dom.Settings), call.Path, call.Target, dom.Wants{Session: call.IsLogin, Outline: call.Look.Outline, Screenshot: call.Look.Screenshot, Within: call.Look.Within})
	if call.IsLogin {
		pool.Secrets.Add(page.Secrets)
	} else {
		pool.Secrets.AddIssued(page.Secrets)
	}
	return Output{Result: page.Result, Session: page.Session, Outline: page.Outline, Screenshot: page.Screenshot}
}
