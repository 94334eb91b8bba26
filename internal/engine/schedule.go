package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/proc"
)

// outcome is what running one check came to.
type outcome struct {
	results []checks.Result
	// session is what a login left behind.
	session checks.Session
	outside bool
}

// groundwork is what a check's needs came to.
type groundwork struct {
	// failed is the first that did not pass.
	failed *config.Check
	// session is what its login left behind.
	session checks.Session
}

type step func(ctx context.Context, check *config.Check, needs groundwork) outcome

type task struct {
	outcome outcome
	done    chan struct{}
}

// schedule takes each check's step as soon as its turn has come, and then
// stops what the steps started. Each check must stand after its needs.
func (x *executor) schedule(ctx context.Context, ordered []*config.Check, take step) {
	defer proc.SpareDaemons()()
	defer x.close()
	x.prepare(ordered)
	tasks := make(map[*config.Check]*task, len(ordered))
	for _, check := range ordered {
		tasks[check] = &task{done: make(chan struct{})}
	}
	follows := routeOrder(ordered)
	run := func(check *config.Check) {
		defer close(tasks[check].done)
		for _, earlier := range follows[check] {
			<-tasks[earlier].done
		}
		needs := awaitNeeds(check, tasks)
		if ctx.Err() == nil {
			tasks[check].outcome = take(ctx, check, needs)
			x.activity.finish()
		}
	}
	var all sync.WaitGroup
	var routes []*config.Check
	for _, check := range ordered {
		if check.Kind == checks.Routes {
			routes = append(routes, check)
		} else {
			all.Go(func() { run(check) })
		}
	}
	inOrder(len(routes), maxVisits, func(i int) { run(routes[i]) })
	all.Wait()
}

func awaitNeeds(check *config.Check, tasks map[*config.Check]*task) (needs groundwork) {
	for _, need := range check.Needs {
		t := tasks[need]
		if <-t.done; needs.failed == nil && !checks.Passed(t.outcome.results) {
			needs.failed = need
		}
		if need == check.Login {
			needs.session = t.outcome.session
		}
	}
	return needs
}

// maxVisits is well above the requests that go out at once, since a failed one
// then waits for the server's log. It keeps 50,000 paths from costing as many stacks.
const maxVisits = 96

// inOrder calls do with each number below n, and starts the calls in order, up to limit at once.
func inOrder(n, limit int, do func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, limit) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				do(i - 1)
			}
		})
	}
	workers.Wait()
}

// routeOrder gives the routes that each must follow. One that may change
// something comes after all routes above it and before all below it.
func routeOrder(ordered []*config.Check) map[*config.Check][]*config.Check {
	follows := map[*config.Check][]*config.Check{}
	var lastAlone, since []*config.Check
	for _, check := range ordered {
		switch {
		case check.Kind != checks.Routes:
		case check.RunsAlone():
			follows[check] = slices.Concat(lastAlone, since)
			lastAlone, since = []*config.Check{check}, nil
		default:
			follows[check] = lastAlone
			since = append(since, check)
		}
	}
	return follows
}
