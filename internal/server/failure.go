package server

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

var (
	portInUse     = lazyre.New(`(?im)^.*(?:EADDRINUSE|address already in use|port (?:\d+ )?is already (?:in use|allocated)|port \d+ (?:was|is) (?:already )?in use|only one usage of each socket address).*$`)
	announcedPort = lazyre.New(`(?i)(?:(?:https?|tcp)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|(?:listening|running|started|serving) (?:on|at) (?:port |\S*:))(\d{2,5})\b`)
)

// startupExitResult is the result for a server that died before it was ready.
func (c *child) startupExitResult() *checks.Result {
	if c.process.Exit().Lost {
		return lostResult()
	}
	output := c.output()
	if missing := proc.MissingProgramMessage(c.process.Exit(), output); missing != "" {
		return web.ErrorResult(missing)
	}
	if remedy := secondInstanceHint(output); remedy != "" {
		return web.ErrorResult(remedy)
	}
	if line := portInUse().FindString(output); line != "" {
		return web.ErrorResult("the server's port is in use by another process; have it listen on $PORT: " + strings.TrimSpace(line))
	}
	return c.failure(c.describeExit() + " before it was ready")
}

// crashResult is the result for a server that died while checks were running.
func (c *child) crashResult() *checks.Result {
	if c.process.Exit().Lost {
		return lostResult()
	}
	const sigkill = 128 + 9 // as the shell reports it
	what := c.describeExit() + " during the run"
	if c.process.Exit().Code == sigkill && !c.supervised { // a killed server logs nothing, so any error in the log is unrelated
		return web.BlockedResult(what, checks.Failure{Detail: web.LastLines(c.output())})
	}
	return c.failure(what)
}

func lostResult() *checks.Result {
	return web.ErrorResult("the kept server was ended during the run, as by `verify down`; run again")
}

// notListeningResult adds a hint for a server that ignores $PORT, as Flask 2.2 and Vite 8.4 do.
func (c *child) notListeningResult(port string, timeout time.Duration) *checks.Result {
	result := c.failure(fmt.Sprintf("the server did not listen within %s", timeout))
	if m := announcedPort().FindStringSubmatch(c.output()); m != nil && m[1] != port && result.Failures[0].Path == "" {
		result.Failures[0].Message = fmt.Sprintf("it announced port %s; pass it $PORT in run, or set url", m[1])
	}
	return result
}

// failure adds the line before a FATAL one that has no place, because PostgreSQL logs the reason first.
func (c *child) failure(what string) *checks.Result {
	output := c.output()
	cause := web.CauseOrLastLines(output, c.target)
	if cause.Path == "" && len(cause.Detail) == 0 {
		lines := web.LastLines(output)
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "FATAL:") }); i > 0 {
			cause.Detail = []string{"after: " + explain.LogPrefix.Replace(lines[i-1], "")}
		}
	}
	return web.BlockedResult(what, cause)
}
