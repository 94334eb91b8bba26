package services

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/web"
)

// Running is the servers of one check, which are all ready. Each comes after those that it needs.
type Running struct {
	owner   *Servers
	servers []*shared
}

// point completes a check's target. own may be nil.
func (r Running) point(target *checks.Target, own *shared) {
	for _, one := range r.servers {
		if origin := one.app.Origin; origin.Insecure || len(origin.Headers) > 0 {
			target.Origins = maps.Clone(target.Origins)
			target.Origins[web.OriginKey(one.app.Address)] = origin
		}
		if one != own && one.settings.SpeaksHTTP() && one.app.Log() != nil {
			other := checks.OtherServer{Origin: web.OriginKey(one.app.Address), LogPath: one.logPath}
			if one.settings.PicksPort() {
				other.Variable = server.URLVariable(one.settings.Name)
			}
			target.OtherServers = append(slices.Clip(target.OtherServers), other)
		}
		target.Compiles = target.Compiles || one.app.Traits.Compiles
	}
	if own != nil {
		target.BaseURL, target.Dir = own.app.Address.String(), own.settings.WorkDir(target.Root)
		target.Started, target.LogPath = own.app.Started(), own.logPath
		if target.Variables != nil {
			target.Variables[server.OwnURLVariable], target.Variables[server.OwnPortVariable] = target.BaseURL, web.Port(own.app.Address)
		}
	}
	target.Log = r.log(own)
}

// log joins the logs of the HTTP servers, because a front end's request may fail in the API. A database's
// log is left out: it would say again, without the project's line, what the API's exception says.
func (r Running) log(own *shared) checks.ServerLog {
	var logs []checks.ServerLog
	for _, one := range r.servers {
		if log := one.app.Log(); log != nil && (one.settings.SpeaksHTTP() || one == own) {
			logs = append(logs, log)
		}
	}
	switch len(logs) {
	case 0:
		return nil
	case 1:
		return logs[0]
	default:
		return joinedLog{logs[0], logs}
	}
}

// joinedLog counts requests in the first log, whose server the others need.
type joinedLog struct {
	checks.ServerLog
	all []checks.ServerLog
}

func (j joinedLog) Follow() func() string {
	var readers []func() string
	for _, log := range j.all {
		readers = append(readers, log.Follow())
	}
	return func() string {
		var text strings.Builder
		for _, read := range readers {
			text.WriteString(read())
		}
		return text.String()
	}
}

// unreachable returns the failure of the first that verify did not start and that is down.
func (r Running) unreachable(ctx context.Context, except *server.Settings) *checks.Result {
	for _, one := range r.servers {
		if one.settings == except {
			continue
		}
		if one.asking.Do(func() { one.down = one.app.Unreachable(ctx) }); one.down != nil {
			return r.owner.named(one, one.down)
		}
	}
	return nil
}

// Count is the number of servers.
func (r Running) Count() int {
	return len(r.servers)
}

// HasStarted reports whether verify started one of them.
func (r Running) HasStarted() bool {
	return slices.ContainsFunc(r.servers, func(one *shared) bool { return one.app.Started() })
}

// HasExternal reports whether there is one that verify did not start.
func (r Running) HasExternal() bool {
	return slices.ContainsFunc(r.servers, func(one *shared) bool { return !one.app.Started() })
}

// UntilCrash returns a context that ends when one of them dies.
func (r Running) UntilCrash(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	for _, one := range r.servers {
		go func() {
			select {
			case <-one.app.Crashed():
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	return ctx, cancel
}

// Crash returns the failure of the first that has died, since those that need it may have died of that. It is nil if all live.
func (r Running) Crash() *checks.Result {
	for _, one := range r.servers {
		if crash := one.app.Crash(); crash != nil {
			return r.owner.named(one, crash)
		}
	}
	return nil
}

// Addresses returns each server's address, by its label.
func (r Running) Addresses() map[string]string {
	addresses := map[string]string{}
	for _, one := range r.servers {
		addresses[one.settings.Label] = one.app.Address.Redacted()
	}
	return addresses
}

// HasOldData reports whether a kept server holds what earlier runs wrote.
func (r Running) HasOldData() bool {
	return len(r.servers) > 0 && r.owner.kept.hasOldData(r.servers)
}

// MarkHung has a kept server restart in the next run, because a request to it has timed out.
func (r Running) MarkHung(settings *server.Settings) {
	if k := r.owner.kept; k != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		if used := k.used[settings]; used != nil {
			used.mustRestart = true
		}
	}
}

// KeepError says why servers that should be kept were started for this run alone, or is nil.
func (r Running) KeepError() error {
	if len(r.servers) == 0 {
		return nil
	}
	return r.owner.keepErr
}
