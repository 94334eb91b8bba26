package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/shell"
)

const maxDiscoveries = 10

// discovery is one search by unittest, which enters no folder but a package
// and takes one pattern of names.
type discovery struct {
	dir string
	// suffixed is set for cart_test.py, which the default pattern misses.
	suffixed bool
}

// addUnittest gives as many checks as it takes to reach every test, since one
// that reached only some would pass while others fail.
func (y pythonProject) addUnittest(p *project, python string) {
	var all []discovery
	for _, file := range shallowest(y.glob(pythonTestFiles...)) {
		d := discovery{dir: parent(file), suffixed: !strings.HasPrefix(path.Base(file), "test")}
		for d.dir != "" && y.lists(d.dir+"/__init__.py") {
			d.dir = parent(d.dir)
		}
		if !slices.Contains(all, d) && pythonTest().MatchString(y.text(file)) {
			all = append(all, d)
		}
	}
	if len(all) > maxDiscoveries {
		p.note("the tests in %s and further folders are in no check; pytest would find them all", all[maxDiscoveries].dir)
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
