package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

// This file drafts the processes of a Procfile that make a server's scripts and styles. A watcher gives no
// sign that its output is current, so it becomes a build that runs once, before the server.

var (
	watchFlag = lazyre.New(`\s+(?:--\s+)?(?:--watch(?:=\w+)?|-w)(\s|$)`)
	bundler   = lazyre.New(`\b(?:esbuild|tailwind(?:css)?|sass|postcss|webpack|shakapacker|rollup|tsc|parcel|vite build|bun\.config|build\.[cm]?js)\b`)
	// waitsAnyway matches what keeps running without a watch flag.
	waitsAnyway = lazyre.New(`(?i)watch|nodemon|chokidar|\bserve\b|--reload|dev-server|^parcel [^b]|^vite(?: dev| -|$)`)
	viteDev     = lazyre.New(`(?:^|[ /])vite(?: dev| serve)?(?: -|$)`)
	watchTask   = lazyre.New(`(\b(?:tailwindcss|dartsass):|manage\.py tailwind )(?:watch|start)(?:\[\w+\])?`)
	packerWatch = lazyre.New(`\b(bin/(?:webpack|webpacker|shakapacker))(?:-dev-server| --watch)`)
)

// addAssets makes the first back end among the sites need the processes that make assets. It returns the
// servers among those, and the names of all other processes.
func addAssets(f *source.Folder, processes []process, sites []*site) (servers []project, skipped []string) {
	main := max(slices.IndexFunc(sites, func(s *site) bool { return s.role == api }), 0)
	for _, p := range processes {
		server := p.assetServer(f)
		b, isBuild := p.asBuild(f)
		switch {
		case len(sites) == 0, server == nil && !isBuild:
			skipped = append(skipped, p.name)
		case server != nil:
			servers = append(servers, project{label: "Vite", dir: server.folder.Dir, site: server})
			sites[main].needs = append(sites[main].needs, server)
		case !slices.ContainsFunc(sites[main].builds, func(known build) bool { return known.run == b.run && maps.Equal(known.env, b.env) }):
			sites[main].builds = append(sites[main].builds, b)
		}
	}
	return servers, skipped
}

// scriptIn returns the script of package.json that a call runs.
func scriptIn(c shell.Call) string {
	if !isManager(c.Program()) {
		return ""
	}
	for i, word := range c.Words[1:] {
		if word != "run" && !strings.HasPrefix(word, "-") && !dirFlag().MatchString(" "+c.Words[i]+" "+word) {
			return word
		}
	}
	return ""
}

// script returns the package that the process runs a script of, and the script's name.
func (p process) script(f *source.Folder) (n nodePackage, name string) {
	n, _ = readPackage(f.At(p.workDir()))
	if calls := shell.Calls(p.run); len(calls) == 1 {
		name = scriptIn(calls[0])
	}
	return n, n.firstScript(name)
}

// asBuild returns the command that does a watcher's work once.
func (p process) asBuild(f *source.Folder) (b build, ok bool) {
	b = build{command{name: p.name + "-build", env: p.env}, p.dir}
	if b.run = packerWatch().ReplaceAllString(watchTask().ReplaceAllString(p.run, "${1}build"), "$1"); b.run != p.run {
		return b, true
	}
	n, name := p.script(f)
	if name == "" {
		b.run = withoutWatch(p.run)
		return b, b.run != p.run && isOneOffBuild(b.run)
	}
	b.dir = n.Dir
	for _, twin := range []string{name, strings.NewReplacer("watch", "build", "dev", "build").Replace(name), strings.TrimSuffix(name, ":watch")} {
		if script := n.scripts[twin]; isOneOffBuild(script) || strings.HasPrefix(twin, "build") && script != "" && !waitsAnyway().MatchString(script) {
			b.run = n.scriptCommand(twin, "")
			return b, true
		}
	}
	once := withoutWatch(n.scripts[name])
	run, err := n.makeStandalone(once)
	b.run = run
	return b, err == nil && isOneOffBuild(once)
}

func withoutWatch(run string) string {
	return strings.TrimSpace(watchFlag().ReplaceAllString(run, "$1"))
}

func isOneOffBuild(run string) bool {
	return bundler().MatchString(run) && !waitsAnyway().MatchString(run) && !watchFlag().MatchString(run)
}

// assetServer drafts a Vite server from which another server's pages load their scripts.
func (p process) assetServer(f *source.Folder) *site {
	n, name := p.script(f)
	if !viteDev().MatchString(p.run) && !viteDev().MatchString(n.scripts[name]) {
		return nil
	}
	s := &site{name: "vite", role: assets, folder: n.Folder, env: p.env, defaultPort: vitePort, script: p.run + " " + n.scripts[name]}
	if !n.Exists("config/vite.json") {
		s.run = n.viteSite("", nil).run
		s.code = []string{"vite.config.*"}
		s.pin(address{port: s.usualPorts()[0]}, "where the pages look for it")
		return s
	}
	// vite_ruby forwards to whatever listens on its port, which is the same in every project.
	s.run = "bin/vite dev"
	if n.viteLocksProject() {
		s.run += " -- --bypass-lock"
	}
	s.setEnv("VITE_RUBY_PORT", "${PORT}")
	s.portVariable = "VITE_RUBY_PORT"
	return s
}
