//go:build linux

package suite

import (
	"slices"
	"testing"
)

func TestFailedTests(t *testing.T) {
	for _, c := range []struct {
		runner Runner
		report string
	}{
		{goTest, `{"Action":"fail","Test":"a"}` + "\n" + `{"Action":"pass","Test":"b"}` + "\n" + `{"Action":"fail","Test":"c"}` + "\n" + `{"Action":"fail"}`},
		{unittest, "test_x.Case.a test_x.Case.c\n"},
		{pytest, `<testsuite><testcase name="a"><failure/></testcase><testcase name="b"><skipped/></testcase><testsuite><testcase name="c"><error/></testcase></testsuite></testsuite>`},
		{jest, `{"testResults":[{"assertionResults":[{"title":"a","status":"failed"},{"title":"b","status":"passed"},{"title":"c","status":"failed"}]}]}`},
		{tape, "# a\nnot ok 1 x\n# b\nnot ok 2 x # TODO\n# c\nnot ok 3 x\n\n1..3\n# fail 2\n"},
		{tape, "# a\nnot ok 1 x\n# b\nok 2 x\n# c\n"},
	} {
		if got, err := c.runner.failedTests([]byte(c.report)); err != nil || !slices.Equal(got, []string{"a", "c"}) {
			t.Errorf("%s: got %q, %v, want a and c", c.report, got, err)
		}
	}
}
