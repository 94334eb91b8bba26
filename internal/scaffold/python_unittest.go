package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

const maxDiscoveries = 10

// discovery is one run of `unittest discover`, which enters only packages and takes one file name pattern.
type discovery struct {
	dir string
	// suffixed is set for names like cart_test.py, which the default pattern misses.
	suffixed bool
}

// addUnittest adds as many checks as it takes to run every test, so that no failure is missed.
func (y pythonProject) addUnittest(p *project, python string) {
	var all []discovery
	for _, file := range source.SortByDepth(y.Glob(pythonTestFiles...)) {
		d := discovery{dir: source.Parent(file), suffixed: !strings.HasPrefix(path.Base(file), "test")}
		for d.dir != "" && y.HasFile(d.dir+"/__init__.py") {
			d.dir = source.Parent(d.dir)
		}
		if !slices.Contains(all, d) && pythonTest().MatchString(y.Text(file)) {
			all = append(all, d)
		}
	}
	if len(all) > maxDiscoveries {
		p.addNote("the tests in %s and further folders are in no check; pytest would find them all", all[maxDiscoveries].dir)
		all = all[:maxDiscoveries]
	}
	for _, d := range all {
		name := "unittest"
		if len(all) > 1 {
			name = d.name()
		}
		p.addTests(name, python+" -m unittest"+d.arguments(), true)
	}
}

func (d discovery) name() string {
	name := strings.TrimSuffix("unittest-"+strings.ReplaceAll(d.dir, "/", "-"), "-")
	if d.suffixed {
		name += "-suffixed"
	}
	return name
}

func (d discovery) arguments() (text string) {
	if d.dir != "" {
		text += " -s " + shell.Quote(d.dir)
	}
	if d.suffixed {
		text += " -p '*_test.py'"
	}
	if text == "" {
		return ""
	}
	return " discover" + text
}
