package scaffold

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

var (
	goTest    = lazyre.New(`(?m)^func (?:Test|Example|Fuzz)\w*\(`)
	goMain    = lazyre.New(`(?m)^package main\b`)
	goListens = lazyre.New(`\.(?:ListenAnd)?Serve\(|\b(?:gin\.(?:Default|New)|echo\.New|fiber\.New)\(`)
	goWeb     = lazyre.New(`"(?:net/http|github\.com/(?:gin-gonic/gin|go-chi/chi|labstack/echo|gofiber/fiber|gorilla/mux)[^"]*)"`)

	goServerName   = lazyre.New(`^(?:(?:cmd/)?(?:\w+-)?(?:server|api|web|app))?$`)
	goPortVariable = lazyre.New(`"PORT"`)
	goPortFlag     = lazyre.New(`\bflag\.(?:String|Int|Uint)(?:Var)?\((?:&[\w.]+,\s*)?"(addr|address|listen|http|port)",\s*"?([\w.]*:)?\d+`)
	goFixedPort    = lazyre.New(`"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)?:(\d{4,5})"`)
	goGinDefault   = lazyre.New(`(?s)\bgin\.(?:Default|New)\(.*\.Run\(\)`) // gin's Run() reads PORT
)

func inspectGo(f *source.Folder) project {
	if !f.Has("**/*.go") {
		return project{}
	}
	p := project{label: "Go"}
	p.addTests("go-test", "go test -v ./...", f.Contains(goTest(), "**/*_test.go"))
	if f.Has(".golangci.{yml,yaml,toml,json}") && isOnPath("golangci-lint") {
		p.addLint("golangci-lint", withOverrides(f, "golangci-lint", "golangci-lint run --allow-parallel-runners"))
	} else {
		p.addLint("go-vet", "go vet ./...")
	}
	p.lint = append(p.lint, command{name: "gofmt", run: "gofmt -l {files}", inputs: goSources(f), failOnOutput: true})
	p.site = goSite(f)
	return p
}

func goSources(f *source.Folder) []string {
	globs := []string{"**/*.go", "!**/testdata/**"}
	for _, foreign := range []string{"vendor", "third_party"} {
		if f.Exists(foreign) {
			globs = append(globs, "!"+foreign+"/**")
		}
	}
	return globs
}

// goSite finds the program that serves HTTP. It returns nil for a program with subcommands, or whose
// address is unknown.
func goSite(f *source.Folder) *site {
	programs, shared := goPackages(f)
	dir, found := serverProgram(f, programs)
	if !found {
		return nil
	}
	var sources []*ast.File
	var text strings.Builder
	for _, file := range slices.Concat(programs[dir], shared) {
		code := source.StripComments(f.Text(file), "//")
		if text.WriteString(code); goWeb().MatchString(code) {
			if tree, err := parser.ParseFile(token.NewFileSet(), file, code, parser.SkipObjectResolution); err == nil {
				sources = append(sources, tree)
			}
		}
	}
	code := text.String()
	if !goListens().MatchString(code) || strings.Contains(code, "cobra.Command{") || strings.Contains(code, "urfave/cli") {
		return nil
	}
	s, paths := goServer(dir, code), routes.Go(sources)
	if s == nil || len(paths) == 0 {
		return nil
	}
	s.routes = paths
	return s
}

// serverProgram picks the program that listens, if there are few programs. Otherwise it goes by name,
// because one of many tools that listens is seldom the project's server.
func serverProgram(f *source.Folder, programs map[string][]string) (dir string, found bool) {
	const few = 3
	dirs := slices.Sorted(maps.Keys(programs))
	for _, dir := range dirs {
		if len(dirs) == 1 || len(dirs) <= few && f.FirstContaining(goListens(), programs[dir]) != "" {
			return dir, true
		}
	}
	if i := slices.IndexFunc(dirs, goServerName().MatchString); i >= 0 {
		return dirs[i], true
	}
	return "", false
}

// goPackages groups the files of each main package by folder. All other files are shared.
func goPackages(f *source.Folder) (programs map[string][]string, shared []string) {
	programs = map[string][]string{}
	for _, file := range f.Glob("**/*.go") {
		if strings.HasSuffix(file, "_test.go") || source.IsSample(source.Parent(file)) {
			continue
		}
		switch text := f.Text(file); {
		case strings.Contains(text, "//go:build ignore"):
		case goMain().MatchString(text):
			programs[source.Parent(file)] = append(programs[source.Parent(file)], file)
		default:
			shared = append(shared, file)
		}
	}
	return programs, shared
}

func goServer(dir, code string) *site {
	s := &site{name: "go", run: "go run " + shell.Quote(strings.TrimSuffix("./"+dir, "/")), defaultPort: "8080"}
	switch flag := goPortFlag().FindStringSubmatch(code); {
	case flag != nil && flag[2] != "":
		s.run += " -" + flag[1] + " 127.0.0.1:$PORT"
	case flag != nil:
		s.run += " -" + flag[1] + " $PORT"
	case goPortVariable().MatchString(code), goGinDefault().MatchString(code):
	default:
		if s.fixedPort = source.FirstGroup(goFixedPort(), code); s.fixedPort == "" {
			return nil
		}
	}
	return s
}
