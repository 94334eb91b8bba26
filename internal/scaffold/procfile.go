package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

const procfileName = "Procfile.dev"

var (
	procfileLine = lazyre.New(`(?m)^([\w-]+):[ \t]*(\S.*)$`)
	basePort     = lazyre.New(`\bPORT(?::-|=)"?(\d+)|(?m)^port:\s*(\d+)`)
	changesDir   = lazyre.New(`^cd\s+([\w./-]+)\s*(?:&&|;)\s*`)
	dirFlag      = lazyre.New(`\s(?:--prefix|--cwd|--dir|--chdir|-C)[ =]([\w./-]+)`)
	assignment   = lazyre.New(`^(?:env\s+)?([A-Za-z_]\w*)=("[^"]*"|'[^']*'|[^\s"';&|]*)\s+`)
	portArgument = lazyre.New(`(?:\s-p|--port|\brunserver(?:_plus)?)[ =]*(?:\$\{PORT:-)?(\d{2,5})\b|(?:\s|\d|localhost):(\d{4,5})\b`)
	readsPort    = lazyre.New(`\$\{?PORT\b`)

	// servesHTTP has a group each for Ruby, Python and PHP.
	servesHTTP = lazyre.New(`\b(?:(rails (?:s|server)|puma|rackup)|(runserver(?:_plus)?|flask (?:.* )?run|uvicorn|gunicorn|hypercorn|daphne|fastapi dev)|(artisan serve))\b`)
	memberFlag = lazyre.New(`\s(?:--filter|--workspace|-F|-w|workspace)[ =]|\b(?:turbo|nx)\b`)
	webName    = lazyre.New(`^(?:web|app|api|server|backend|frontend|client)$`)
	changesDB  = lazyre.New(`(?i)migrat|seed|\bdb:|\bdocker\b`)
	// debugVariable makes a server open a debugger's socket.
	debugVariable = lazyre.New(`^RUBY_DEBUG_`)
)

// process is a line of a Procfile.
type process struct {
	// run has no leading `cd` or assignments: those are in dir, which is relative to the root, and in env.
	name, run, dir string
	env            map[string]string
	// port is the one that it asks for, and assignedPort the PORT that foreman gives it.
	port, assignedPort string
}

// readProcfile follows foreman, which gives each process a PORT that is 100 above the previous one's.
func readProcfile(f *source.Folder) (processes []process) {
	base, _ := strconv.Atoi(cmp.Or(source.FirstGroup(basePort(), f.Text(".foreman")+"\n"+f.Text("bin/dev")+"\n"+f.Text(".env")), "5000"))
	for i, m := range procfileLine().FindAllStringSubmatch(f.Text(procfileName), -1) {
		p := process{name: m[1], run: strings.TrimSpace(m[2]), dir: f.Dir, env: map[string]string{}, assignedPort: strconv.Itoa(base + 100*i)}
		if cd := changesDir().FindStringSubmatch(p.run); cd != nil {
			p.dir, p.run = joinDir(p.dir, cd[1]), p.run[len(cd[0]):]
		}
		for set := assignment().FindStringSubmatch(p.run); set != nil && !strings.ContainsAny(strings.ReplaceAll(set[2], "$PORT", ""), "$`\\"); set = assignment().FindStringSubmatch(p.run) {
			p.env[set[1]], p.run = strings.ReplaceAll(strings.Trim(set[2], `"'`), "$PORT", "${PORT}"), p.run[len(set[0]):]
		}
		if p.port = source.FirstGroup(portArgument(), p.run); digits().MatchString(p.env["PORT"]) {
			p.port = cmp.Or(p.port, p.env["PORT"])
		}
		delete(p.env, "PORT")
		processes = append(processes, p)
	}
	return processes
}

func joinDir(dir, rest string) string {
	return strings.TrimPrefix(path.Join("/", dir, rest), "/")
}

// workDir is the folder of the project that the process runs.
func (p process) workDir() string {
	return joinDir(p.dir, source.FirstGroup(dirFlag(), p.run))
}

// applyProcfile adds what the folder's Procfile.dev says to the projects' servers. It returns the servers
// that only the Procfile knows, and notes.
func applyProcfile(f *source.Folder, projects []project) (added []project, notes []string) {
	var known, started []*site
	for _, at := range projects {
		if at.site != nil && isWithin(at.dir, f.Dir) {
			known = append(known, at.site)
		}
	}
	var others []process
	for _, p := range readProcfile(f) {
		s := p.knownSite(known)
		if s == nil && p.listens() && len(known) > 0 && memberFlag().MatchString(p.run) {
			continue // a script that starts known servers, as with `pnpm --filter web dev`
		}
		if s == nil && p.listens() && !changesDB().MatchString(p.run) {
			s = p.newSite(f)
			added = append(added, project{label: procfileName + "'s " + p.name, dir: p.dir, site: s})
		}
		if s == nil {
			others = append(others, p)
		} else {
			p.configure(s)
			started = append(started, s)
		}
	}
	servers, skipped := addAssets(f, others, append(started, known...))
	if len(skipped) > 0 {
		notes = append(notes, path.Join(f.Dir, procfileName)+": verify does not start "+strings.Join(skipped, ", ")+
			", since a worker or a service may change your data; if pages depend on one, add it to the server's needs")
	}
	return append(added, servers...), notes
}

// knownSite returns the server that the process runs, if a stack has drafted it. That draft is kept,
// because its command can run beside the developer's.
func (p process) knownSite(known []*site) *site {
	language := "none"
	if m := servesHTTP().FindStringSubmatch(p.run); m != nil {
		language = []string{".rb", ".py", ".php"}[slices.IndexFunc(m[1:], func(group string) bool { return group != "" })]
	}
	var sameLanguage, around *site
	for _, s := range known {
		switch {
		case s.folder.Dir == p.workDir() && p.runs(s):
			return s
		case path.Ext(s.code[0]) != language:
		case isWithin(p.workDir(), s.folder.Dir):
			around = s // projects come outermost first
		default:
			sameLanguage = cmp.Or(sameLanguage, s)
		}
	}
	return cmp.Or(around, sameLanguage)
}

func isWithin(dir, outer string) bool {
	return outer == "" || strings.HasPrefix(dir+"/", outer+"/")
}

// runs reports whether a process in the server's folder is that server.
func (p process) runs(s *site) bool {
	calls := shell.Calls(p.run)
	if len(calls) == 0 || watchFlag().MatchString(p.run) && s.role != api {
		return false
	}
	last := calls[len(calls)-1]
	if !slices.Equal(s.code, nodeCode) {
		return webName().MatchString(p.name) && slices.Contains([]string{"go", "air", "python", "python3", "php"}, last.Innermost().Program())
	}
	script := scriptIn(last)
	tool := last.Innermost().Program()
	return slices.Contains([]string{"dev", "start", "serve"}, script) && (s.role == api || s.script != "") ||
		s.role == api && (script == "server" || webName().MatchString(p.name) && slices.Contains([]string{"node", "nodemon", "tsx"}, tool)) ||
		s.role == frontEnd && slices.Contains([]string{"vite", "next", "nuxt", "astro", "ng"}, tool)
}

func (p process) listens() bool {
	return servesHTTP().MatchString(p.run) || p.name == "web" || webName().MatchString(p.name) && (p.port != "" || readsPort().MatchString(p.run))
}

// newSite drafts a server that no stack knows, with the Procfile's own command.
func (p process) newSite(f *source.Folder) *site {
	s := &site{name: p.name, run: p.run, routes: routes.Home(), folder: f.At(p.dir)}
	if !readsPort().MatchString(p.run) && source.FirstGroup(portArgument(), p.run) != "" {
		s.fixedPort = p.port
	}
	return s
}

func (p process) configure(s *site) {
	// Django, Flask and Vite ignore PORT unless the command passes it on.
	takesPort := readsPort().MatchString(p.run) || !strings.Contains(s.run, "$PORT") || s.name == "rails" || s.name == "next"
	if s.procfilePort = p.port; p.port == "" && takesPort {
		s.procfilePort = p.assignedPort
	}
	for name, value := range p.env {
		if a, ok := parseAddress(value); ok && a.isLocal() && a.host != "" && a.port == cmp.Or(s.procfilePort, s.defaultPort) {
			value = a.withPort("${PORT}")
		}
		if !debugVariable().MatchString(name) {
			s.setEnv(name, value)
		}
	}
}
