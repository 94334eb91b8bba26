package scaffold

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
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
	goGinDefault   = lazyre.New(`(?s)\bgin\.(?:Default|New)\(.*\.Run\(\)`) // which reads PORT
)

func inspectGo(f *folder) project {
	if !f.has("**/*.go") {
		return project{}
	}
	p := project{label: "Go"}
	p.addTests("go-test", "go test -v ./...", f.holds(goTest(), "**/*_test.go"))
	if f.has(".golangci.{yml,yaml,toml,json}") && installed("golangci-lint") {
		p.addLint("golangci-lint", f.overriding("golangci-lint", "golangci-lint run --allow-parallel-runners"))
	} else {
		p.addLint("go-vet", "go vet ./...")
	}
	p.lint = append(p.lint, command{name: "gofmt", run: "gofmt -l {files}", inputs: goSources(f), failOnOutput: true})
	p.site = goSite(f)
	return p
}

func goSources(f *folder) []string {
	globs := []string{"**/*.go", "!**/testdata/**"}
	for _, foreign := range []string{"vendor", "third_party"} {
		if f.exists(foreign) {
			globs = append(globs, "!"+foreign+"/**")
		}
	}
	return globs
}

// goSite looks for the one program that serves HTTP. It leaves a program with
// sub-commands alone, and one whose address it cannot tell.
func goSite(f *folder) *site {
	programs, shared := goPackages(f)
	dir, found := serverProgram(f, programs)
	if !found {
		return nil
	}
	var sources []*ast.File
	var text strings.Builder
	for _, file := range slices.Concat(programs[dir], shared) {
		code := withoutComments(f.text(file), "//")
		if text.WriteString(code); goWeb().MatchString(code) {
			if source, err := parser.ParseFile(token.NewFileSet(), file, code, parser.SkipObjectResolution); err == nil {
				sources = append(sources, source)
			}
		}
	}
	code := text.String()
	if !goListens().MatchString(code) || strings.Contains(code, "cobra.Command{") || strings.Contains(code, "urfave/cli") {
		return nil
	}
	s, routes := goServer(dir, code), goRoutes(sources)
	if s == nil || len(routes) == 0 {
		return nil
	}
	s.routes = routes
	return s
}

// serverProgram picks a program by its name, or by what it does when there are
// few. Among many tools, one that listens is seldom the project's server.
func serverProgram(f *folder, programs map[string][]string) (dir string, found bool) {
	const few = 3
	dirs := slices.Sorted(maps.Keys(programs))
	for _, isServer := range []func(string) bool{
		func(dir string) bool { return len(dirs) <= few && f.firstWith(goListens(), programs[dir]) != "" },
		func(dir string) bool { return len(dirs) == 1 || goServerName().MatchString(dir) },
	} {
		if i := slices.IndexFunc(dirs, isServer); i >= 0 {
			return dirs[i], true
		}
	}
	return "", false
}

// goPackages sorts the sources into each program's own, and those that any may import.
func goPackages(f *folder) (programs map[string][]string, shared []string) {
	programs = map[string][]string{}
	for _, file := range f.glob("**/*.go") {
		if strings.HasSuffix(file, "_test.go") || isSample(parent(file)) {
			continue
		}
		switch text := f.text(file); {
		case strings.Contains(text, "//go:build ignore"):
		case goMain().MatchString(text):
			programs[parent(file)] = append(programs[parent(file)], file)
		default:
			shared = append(shared, file)
		}
	}
	return programs, shared
}

func goServer(dir, code string) *site {
	s := &site{name: "go", run: "go run " + shell.Quote(strings.TrimSuffix("./"+dir, "/"))}
	switch flag := goPortFlag().FindStringSubmatch(code); {
	case flag != nil && flag[2] != "":
		s.run += " -" + flag[1] + " 127.0.0.1:$PORT"
	case flag != nil:
		s.run += " -" + flag[1] + " $PORT"
	case goPortVariable().MatchString(code), goGinDefault().MatchString(code):
	default:
		if s.port = capture(goFixedPort(), code); s.port == "" {
			return nil
		}
	}
	return s
}
