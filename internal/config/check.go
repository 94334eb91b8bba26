package config

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/focus"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/web"
)

// Check is one command, one path, or one source of paths.
type Check struct {
	Kind checks.Kind
	// Name is unique within the kind. Group is the name given to its table.
	Name, Group string
	// Settings are the kind's own, shared by the checks of one table.
	Settings any
	// Source holds one Path, or else says where the paths come from.
	Source web.Source
	Server *Server
	// Needs must pass first. Login, if any, is among them, and so are the needs of its servers.
	Needs []*Check
	// NeededServers are those that its `needs` names.
	NeededServers []*Server
	Login         *Check
	// IsLogin is set if it is the Login of another.
	IsLogin bool
	// Inputs are globs. nil means every file.
	Inputs []string
	// Exclude is that of the Config.
	Exclude []string
	// Files are the globs that {files} stands for: the inputs, unless it has its own.
	Files []string
	// MaxAge is nil for the default, which depends on who started the server.
	MaxAge *time.Duration
	// Retries is how often a failed check runs again.
	Retries int
	// Cache says whether a fresh pass may stand in for a run.
	Cache bool
	// AlwaysRuns is set by cache = false.
	AlwaysRuns bool
	// Variables names those in Settings and Source that Bind must replace.
	Variables []string
	// Unable says why the check cannot run in this environment.
	Unable error

	// suffix tells apart the checks of one path at several viewports.
	suffix string
}

// IsSameAs compares two checks with their servers and their needs. The other may be nil.
func (c *Check) IsSameAs(other *Check) bool {
	return reflect.DeepEqual(c, other)
}

// Label is the default name of this check's visit to a path.
func (c *Check) Label(path string) string {
	if method := c.method(); method != http.MethodGet {
		return method + " " + path
	}
	return path + c.suffix
}

// MayWrite reports whether the check is a request other than GET or HEAD, which may change what other routes answer.
func (c *Check) MayWrite() bool {
	return c.method() != http.MethodGet && c.method() != http.MethodHead
}

// MayChangeData reports whether the check may leave data in its servers: a request that writes, a page with steps, or a command.
func (c *Check) MayChangeData() bool {
	page, isPage := c.Settings.(*dom.Settings)
	return c.MayWrite() || c.Command() != nil || isPage && len(page.Steps) > 0
}

func (c *Check) method() string {
	if settings, ok := c.Settings.(*route.Settings); ok && settings.Method != "" {
		return strings.ToUpper(settings.Method)
	}
	return http.MethodGet
}

// captures lists the names that the check captures.
func (c *Check) captures() []string {
	if settings, ok := c.Settings.(*route.Settings); ok && len(settings.Capture) > 0 {
		return slices.Sorted(maps.Keys(settings.Capture))
	}
	return nil
}

// Captures reports whether the check captures a value.
func (c *Check) Captures() bool {
	return c.captures() != nil
}

// NamesTmp reports whether the check's command or variables name the run's folder.
func (c *Check) NamesTmp() bool {
	command := c.Command()
	return command != nil && server.Mentions(command.Run, command.Env, server.TmpVariable)
}

// IsStateful reports whether what the check does lies in the run's folder or in a server, and so is gone with them.
func (c *Check) IsStateful() bool {
	return c.NamesTmp() || len(c.Servers()) > 0
}

// Command returns the settings of a test or linter, and nil for other kinds.
func (c *Check) Command() *command.Settings {
	settings, _ := c.Settings.(*command.Settings)
	return settings
}

// UsesFiles reports whether the check is a command that holds {files}.
func (c *Check) UsesFiles() bool {
	return c.Command() != nil && c.Command().UsesFiles()
}

// RewritesSources reports whether the check, or one that it needs, plainly edits the project's files.
func (c *Config) RewritesSources(check *Check) bool {
	return slices.ContainsFunc(WithNeeds([]*Check{check}), func(each *Check) bool {
		return each.Command() != nil && focus.RewritesSources(c.Root, *each.Command())
	})
}

// Key identifies a check across kinds. The hooks store it.
type Key string

// NewKey returns the key of the check with this kind and name.
func NewKey(kind checks.Kind, name string) Key {
	return Key(string(kind) + " " + name)
}

// KeyOf returns the key of the check that gave a result.
func KeyOf(r checks.Result) Key {
	return NewKey(r.Kind, r.Check)
}

// Key returns the check's key.
func (c *Check) Key() Key {
	return NewKey(c.Kind, c.Name)
}
