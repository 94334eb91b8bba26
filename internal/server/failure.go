package server

import (
	"fmt"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

var (
	portInUse = lazyre.New(`(?im)^.*(?:EADDRINUSE|address already in use|port (?:\d+ )?is already (?:in use|allocated)|port \d+ (?:was|is) (?:already )?in use|only one usage of each socket address).*$`)
	announced = lazyre.New(`(?i)(?:(?:https?|tcp)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|(?:listening|running|started|serving) (?:on|at) (?:port |\S*:))(\d{2,5})\b`)
)

// earlyExit is the result of a server that died before it was ready.
func (c *child) earlyExit() *checks.Result {
	output := c.output()
	if missing := proc.Missing(c.process.Exit(), output); missing != "" {
		return web.ErrorResult(missing)
	}
	if remedy := secondCopy(output); remedy != "" {
		return web.ErrorResult(remedy)
	}
	if line := portInUse().FindString(output); line != "" {
		return web.ErrorResult("the server's port is in use by another process; have it listen on $PORT: " + strings.TrimSpace(line))
	}
	return c.failure(c.ending() + " before it was ready")
}

// lateExit is the result of a server that died under its checks.
func (c *child) lateExit() checks.Result {
	const sigkill = 128 + 9 // as the shell reports it
	what := c.ending() + " during the run"
	if c.process.Exit().Code == sigkill && !c.supervised { // it had no last words, and an older error is not the cause
		return *web.BlockedResult(what, checks.Failure{Detail: web.LastLines(c.output())})
	}
	return *c.failure(what)
}

// neverListened looks out for a server that ignores $PORT, as Flask and Vite do.
func (c *child) neverListened(port string, timeout time.Duration) *checks.Result {
	result := c.failure(fmt.Sprintf("the server did not listen within %s", timeout))
	if m := announced().FindStringSubmatch(c.output()); m != nil && m[1] != port && result.Failures[0].Path == "" {
		result.Failures[0].Message = fmt.Sprintf("it announced port %s; pass it $PORT in run, or set url", m[1])
	}
	return result
}

// failure gives what happened, with the last cause in the log or else its last lines.
func (c *child) failure(what string) *checks.Result {
	output := c.output()
	if cause, ok := web.Cause(output, c.target); ok {
		return web.BlockedResult(what, cause)
	}
	return web.BlockedResult(what, checks.Failure{Detail: web.LastLines(output)})
}
