package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/verify/verify/"

// layers lists the packages from the bottom up. Each imports only from layers below its own.
var layers = [][]string{
	{"internal/hostpath", "internal/lazyre"},
	{"checks", "internal/atomicfile", "internal/digest", "internal/git", "internal/parallel", "internal/phrase", "internal/programs", "internal/scratch", "internal/shell", "internal/similar", "internal/textfile", "internal/tokens"},
	{"reporters", "internal/expand", "internal/markdown", "internal/nearest", "internal/redact", "internal/toolchain"},
	{"internal/proc", "internal/store"},
	{"internal/inputs", "internal/keeper"},
	{"internal/agents"},

	{"internal/parse/pattern"},
	{"internal/parse/text"},
	{"internal/parse/place", "internal/parse/tally"},
	{"internal/parse/explain"},
	{"internal/parse/lint", "internal/parse/transcript"},
	{"internal/parse/tests"},
	{"internal/parse/reports"},
	{"internal/parse"},

	{"internal/web/errorpage"},
	{"internal/web"},
	{"internal/server"},

	{"internal/browser/urls"},
	{"internal/browser/chrome"},
	{"internal/browser/tab"},
	{"internal/browser/events"},
	{"internal/browser/source"},

	{"checks/command", "checks/dom", "checks/route"},

	{"internal/focus"},
	{"internal/services"},
	{"internal/kinds"},
	{"internal/config"},
	{"internal/baseline", "internal/failures"},
	{"internal/state"},
	{"internal/quick", "internal/schedule"},
	{"internal/engine"},
	{"internal/background"},

	{"internal/scaffold/source"},
	{"internal/scaffold/routes"},
	{"internal/install", "internal/precommit", "internal/prompt", "internal/scaffold"},

	{"internal/budget", "internal/hooks", "internal/loop"},
	{"cmd/verify"},
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-buildvcs=false", "-deps", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		importer, ours := strings.CutPrefix(paths[0], module)
		if !ours {
			continue
		}
		if layerOf(importer) < 0 {
			t.Errorf("%s has no layer", importer)
		}
		for _, path := range paths[1:] {
			if !mayImport(importer, path) {
				t.Errorf("%s must not import %s", importer, path)
			}
		}
	}
}

func mayImport(importer, path string) bool {
	imported, ours := strings.CutPrefix(path, module)
	switch {
	case strings.HasPrefix(path, "github.com/go-rod/"):
		// rod's client and launcher import lib/defaults, whose init function parses os.Args.
		isPure := path == "github.com/go-rod/rod/lib/proto" || path == "github.com/go-rod/rod/lib/input"
		return isPure && (importer == "checks/dom" || strings.HasPrefix(importer, "internal/browser/"))
	case path == "os" || path == "os/exec":
		return importer != "checks" && importer != "reporters" && !strings.HasPrefix(importer, "internal/parse")
	case !ours:
		return true
	case importer == "reporters":
		return imported == "checks" || imported == "internal/similar" || imported == "internal/lazyre"
	default:
		return layerOf(imported) < layerOf(importer)
	}
}
