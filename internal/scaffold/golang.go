package scaffold

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	goTest    = lazyre.New(`(?m)^func (?:Test|Example|Fuzz)\w*\(`)
	goMain    = lazyre.New(`(?m)^package main\b`)
	goListens = lazyre.New(`\.ListenAndServe\(|\bhttp\.Serve\(|\b(?:gin\.(?:Default|New)|echo\.New|fiber\.New)\(`)
	goWeb     = lazyre.New(`"(?:net/http|github\.com/(?:gin-gonic/gin|go-chi/chi|labstack/echo|gofiber/fiber|gorilla/mux)[^"]*)"`)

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
		p.addLint("golangci-lint", "golangci-lint run --allow-parallel-runners")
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
	dirs := make([]string, 0, len(programs))
	for dir, files := range programs {
		if len(programs) == 1 || f.firstWith(goListens(), files) != "" {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	dir := slices.MinFunc(dirs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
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
	s := goServer(dir, code)
	if s != nil {
		s.routes = goRoutes(sources)
	}
	return s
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
	s := &site{name: "go", run: "go run " + shellWord(strings.TrimSuffix("./"+dir, "/"))}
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
