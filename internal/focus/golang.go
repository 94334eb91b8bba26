package focus

import (
	"cmp"
	"go/build/constraint"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
)

var (
	goFlags = flagTable{
		switches: "-a -n -x -v -c -race -msan -asan -work -cover -short -failfast -fullpath -json -trimpath -benchmem -linkshared -modcacherw -buildvcs -artifacts",
		valued: "-C -p -o -exec -vet -run -skip -list -count -cpu -parallel -timeout -shuffle -bench -benchtime -fuzz* -tags -mod -modfile -overlay -pgo -pkgdir " +
			"-asmflags -gcflags -gccgoflags -ldflags -buildmode -compiler -installsuffix -toolexec -covermode -coverpkg -outputdir " + goProfiles,
		tail: "-args", oneDash: true,
	}
	gotestsumFlags = flagTable{valued: "-f --format --format-icons --junitfile* --jsonfile* --packages --hide-summary --max-fails --post-run-command"}
)

const goProfiles = "-coverprofile -cpuprofile -memprofile -memprofilerate -blockprofile -blockprofilerate -mutexprofile -mutexprofilefraction -trace"

func goCall(p place, words []word) *call {
	r := runner{flags: goFlags, byFolder: true, narrow: narrowGo, finder: findGoTests}
	isGo := programs.Name(words[0].text) == "go" && len(words) > 1
	switch {
	case isGo && words[1].text == "test":
		c := p.callOf(r, words, 2)
		if dir := c.value("-C"); dir != "" {
			c.dir = c.locate(dir)
		}
		return c
	case isGo && len(words) > 2 && inList("run tool", words[1].text) && programs.Name(words[2].text) == "gotestsum":
		return gotestsumCall(p, r, words[3:])
	case programs.Name(words[0].text) == "gotestsum":
		return gotestsumCall(p, r, words[1:])
	}
	return nil
}

// gotestsumCall returns the call of go test that gotestsum makes.
func gotestsumCall(p place, r runner, args []word) *call {
	end := slices.IndexFunc(args, func(w word) bool { return w.text == "--" })
	if end < 0 {
		end = len(args)
	}
	own := p.callOf(runner{flags: gotestsumFlags}, args[:end], 0)
	if own.has("--raw-command --rerun-fails* --watch") {
		return nil
	}
	words := slices.Concat(simpleStep("go test").words, own.paths(), args[min(end+1, len(args)):])
	packages := own.value("--packages")
	if len(words) == 2 {
		packages = cmp.Or(packages, "./...")
	}
	for pattern := range strings.FieldsSeq(packages) {
		words = slices.Insert(words, 2, literal(pattern))
	}
	c := p.callOf(r, words, 2)
	c.rewritten = true
	return c
}

func narrowGo(c *call) bool {
	if c.drop(goProfiles); !c.has("-v -json") {
		c.add("-v")
	}
	return !c.has("-c -n -list -fuzz -bench")
}

var (
	goModule   = lazyre.New(`(?m)^module\s+"?([^\s"]+)`)
	goTestFunc = lazyre.New(`(?m)^func (?:\(.*\) Test|(?:Test|Fuzz)\w*\(.*\b[TF]\))|^var _ = [\w.]*Describe|(?i)//\s*(?:unordered )?output:`)
)

func findGoTests(c *call) finder {
	patterns, known := c.goPatterns()
	if !known {
		return nil
	}
	return func(files []string) []string {
		tags := c.goTags()
		isListed := memoize(func(dir string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool { return c.matchesPackage(pattern, dir) })
		})
		return filter(files, func(file string) bool {
			if !strings.HasSuffix(file, "_test.go") || strings.IndexAny(path.Base(file), "_.") == 0 || !isListed(path.Dir(file)) {
				return false
			}
			text := c.read(file)
			return isBuilt(path.Base(file), text, tags) && goTestFunc().MatchString(text)
		})
	}
}

// goPatterns returns the call's packages as paths.
func (c *call) goPatterns() (patterns []string, known bool) {
	words, known := c.literalPaths()
	if len(words) == 0 && c.hasPlaceholder() {
		return []string{"..."}, true
	} else if len(words) == 0 {
		return []string{"."}, true
	}
	patterns = c.expand(filter(words, func(w word) bool { return strings.HasPrefix(w.text, ".") }))
	for _, w := range filter(words, func(w word) bool { return !strings.HasPrefix(w.text, ".") }) {
		module := place{dir: findUp(c.dir, func(at place) bool { return at.exists("go.mod") })}
		m := goModule().FindStringSubmatch(module.read("go.mod"))
		if m == nil {
			return nil, false
		}
		rest, inModule := below(m[1], w.text)
		patterns, known = append(patterns, c.local(module.locate(rest))), known && inModule
	}
	return patterns, known && !slices.ContainsFunc(patterns, func(pattern string) bool {
		return strings.HasSuffix(pattern, ".go") || strings.Contains(path.Dir(pattern), "...") || strings.Contains(pattern, "...") && path.Base(pattern) != "..."
	})
}

// matchesPackage follows `go help packages`: ... enters neither another module nor the folders that go ignores.
func (c *call) matchesPackage(pattern, dir string) bool {
	if path.Base(pattern) != "..." {
		return pattern == dir
	}
	base := path.Dir(pattern)
	rest, ok := below(base, dir)
	if !ok || inFolder(rest+"/file", "testdata vendor _* .*") {
		return false
	}
	for ; dir != base; dir = path.Dir(dir) {
		if c.exists(dir + "/go.mod") {
			return false
		}
	}
	return true
}

const (
	unixSystems     = "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris"
	goSystems       = unixSystems + " js nacl plan9 wasip1 windows zos"
	goArchitectures = "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm"
)

// goTags returns a test of whether a build tag is set.
func (c *call) goTags() func(tag string) bool {
	all := c.callOf(c.runner, slices.Concat(literals(strings.Fields(c.getenv("GOFLAGS"))), c.words()), 0)
	system := cmp.Or(c.getenv("GOOS"), runtime.GOOS)
	tags := append(strings.Fields(strings.ReplaceAll(all.value("-tags"), ",", " ")), system, cmp.Or(c.getenv("GOARCH"), runtime.GOARCH), "gc")
	return func(tag string) bool {
		return slices.Contains(tags, tag) || strings.HasPrefix(tag, "go1.") || tag == "unix" && inList(unixSystems, system) ||
			tag == "cgo" && c.getenv("CGO_ENABLED") != "0" || inList("race msan asan", tag) && all.has("-"+tag)
	}
}

// isBuilt applies a test file's //go:build line, and a system or an architecture at the end of its name.
func isBuilt(name, text string, isSet func(tag string) bool) bool {
	parts := strings.Split(strings.TrimSuffix(name, "_test.go"), "_")[1:]
	for _, names := range []string{goArchitectures, goSystems} {
		if inList(names, last(parts)) {
			if !isSet(last(parts)) {
				return false
			}
			parts = parts[:len(parts)-1]
		}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); constraint.IsGoBuild(line) {
			expression, err := constraint.Parse(line)
			return err != nil || expression.Eval(isSet)
		} else if strings.HasPrefix(line, "package ") {
			break
		}
	}
	return true
}
