package install

import (
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

func TestIgnoreDotfiles(t *testing.T) {
	const all = "# verify's results\n.route-summary\n.test-summary\n.lint-summary\n.dom-summary\n.verify/\n"
	for before, added := range map[string]string{
		"":                           all,
		"dist":                       "\n" + all,
		"dist\r\n":                   strings.ReplaceAll(all, "\n", "\r\n"),
		".*-summary\n":               "",
		"/.verify\n!.test-summary\n": "# verify's results\n.route-summary\n.lint-summary\n.dom-summary\n",
	} {
		p := testenv.NewProject(t, map[string]string{".gitignore": before})
		p.Git("init", "-q")
		for _, want := range []bool{added != "", false} {
			if changed, err := IgnoreDotfiles(p.Root); err != nil || changed != want || p.Read(".gitignore") != before+added {
				t.Errorf("%q: changed is %t, the error %v, the file %q", before, changed, err, p.Read(".gitignore"))
			}
		}
	}
}

func TestIgnoreDotfilesBeforeThereIsARepository(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{".test-summary": ""})
	for _, want := range []bool{true, false} {
		if changed, err := IgnoreDotfiles(p.Root); err != nil || changed != want {
			t.Errorf("changed is %t, the error %v", changed, err)
		}
	}
	if files := p.Commit().Git("ls-files"); files != ".gitignore\n" {
		t.Errorf("git tracks %q", files)
	}
}
