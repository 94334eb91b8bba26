package shell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCallsDropQuotesAndLaunchers(t *testing.T) {
	for script, want := range map[string][]string{
		`A=1 env -u B C=2 npx --yes jest "my tests" | tee 'a b'`: {"A=1|C=2|jest|my tests", "tee|a b"},
		`cd web && timeout -k 1 60 bundle exec rspec "$DIR/x"`:   {"cd|web", "rspec|$DIR/x"},
		"gofmt -l $(git ls-files)":                               {"gofmt|-l|$(git ls-files)", "git|ls-files"},
		"cat <<EOF\nnot a command\nEOF":                          {"cat"},
		"env":                                                    {"env"},
		`echo "never closed`:                                     nil,
	} {
		var got []string
		for _, call := range Calls(script) {
			call = call.Innermost()
			got = append(got, strings.Join(append(call.Env, call.Words...), "|"))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", script, diff)
		}
	}
}

func TestVariablesAreThoseThatTheShellExpands(t *testing.T) {
	got := Variables(`run "$SUITE" ${MODE:-$OTHER} '$QUOTED' $1 $? "$SUITE" # $COMMENT`)
	if diff := cmp.Diff([]string{"MODE", "OTHER", "SUITE"}, got); diff != "" {
		t.Error(diff)
	}
}
