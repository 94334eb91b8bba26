package command

import "testing"

func TestFilesInsideAQuotedStringAreFound(t *testing.T) {
	for script, want := range map[string]bool{
		`gofmt -l {files}`:                       false,
		`gofmt -l "{files}" '{files}'`:           false,
		`test -z "$(gofmt -l {files})"`:          false,
		"test -z \"`gofmt -l {files}`\"":         false,
		`bash -c 'lint "$@"' bash {files}`:       false,
		`echo "it's (\"" \' && (lint {files})`:   false,
		"# don't skip\nlint ${#A} {files}":       false,
		`case $A in a) lint {files} ;; esac`:     false,
		`bash -o pipefail -c 'gofmt -l {files}'`: true,
		`bash -c "cd $(pwd) && lint {files}"`:    true,
		`echo "$(sh -c 'lint {files}')"`:         true,
		`lint --paths="src {files}"`:             true,
	} {
		if got := hasQuotedPlaceholder(script); got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}
