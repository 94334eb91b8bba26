package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/server"
)

// role is what a server is to the others.
type role int

const (
	// api is a back end, which may serve pages too.
	api role = iota
	frontEnd
	// assets serves scripts and styles to another server's pages, and has no checks.
	assets
)

// site is a [[servers]] table, and the checks that visit it.
type site struct {
	name, run string
	role      role
	// fixedPort is set when the server's port cannot be chosen. fixedReason is empty if its own code is the reason.
	fixedPort, fixedReason, host string
	// slowStart is set when a cold start may exceed the default timeout.
	slowStart bool
	env       map[string]string
	routes    []routes.Route
	// pages are checked in a browser.
	pages []routes.Route

	needs []*site
	// portVariable tells the server that needs this one its port.
	portVariable string
	builds       []build
	// outside are servers that it calls and that verify does not start.
	outside []address
	// heldPages are commented out, because they call such a server in place of the repository's API.
	heldPages []routes.Route
	notes     []string

	folder *source.Folder
	// code and notCode are globs that select its source files. script is what package.json starts it with.
	code, notCode []string
	script        string
	// The ports that it has without verify: the framework's, that in Procfile.dev, and the cache of usualPorts.
	defaultPort, procfilePort string
	ports                     []string
}

// build is a command that writes files which a server needs.
type build struct {
	command
	dir string
}

func (s *site) setEnv(name, value string) {
	if s.env == nil {
		s.env = map[string]string{}
	}
	s.env[name] = value
}

func (s *site) neededServers() (names []string) {
	for _, other := range s.needs {
		names = append(names, other.name)
	}
	return names
}

func (s *site) url() string {
	return "http://" + cmp.Or(s.host, "localhost") + ":" + cmp.Or(s.fixedPort, "${PORT}")
}

func (s *site) addNote(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// urlReference stands for the server's URL in the settings of another server or a command.
func (s *site) urlReference() string {
	return "${" + server.URLVariable(s.name) + "}"
}

func (s *site) portReference() string {
	return "${" + server.PortVariable(s.name) + "}"
}

var notInName = lazyre.New(`[^a-z\d]+`)

// nameSites returns the projects' servers, each named after its folder if it is alone there. The names
// are plain, so that no two give the same variable.
func nameSites(projects []project) (sites []*site) {
	inFolder := map[string]int{}
	for _, p := range projects {
		if p.site != nil {
			sites = append(sites, p.site)
			inFolder[p.dir]++
		}
	}
	used := names{}
	for _, s := range sites {
		if dir := s.folder.Dir; dir != "" && inFolder[dir] == 1 {
			s.name = path.Base(dir)
		}
		s.name = used.unique(cmp.Or(strings.Trim(notInName().ReplaceAllString(strings.ToLower(s.name), "-"), "-"), "app"))
	}
	return sites
}
