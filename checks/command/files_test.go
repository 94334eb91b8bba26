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
		if got := quotesFiles(script); got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}

func TestAScriptThatHidesFailuresIsFound(t *testing.T) {
	for script, want := range map[string]bool{
		"eslint .\ntsc\n":                           true,
		"cd web\neslint .\necho done":               true,
		"eslint . && tsc":                           false,
		"eslint . &&\n  tsc \\\n  --noEmit\n":       false,
		"set -eu\neslint .\ntsc":                    false,
		"# types\ncd web\nexport A=1\nB=2\n\ntsc\n": false,
		"eslint . || failed=1\ntsc\nexit $failed":   false,
		"redis-server &\npytest":                    false,
	} {
		if got := hidesFailures(script); got != want {
			t.Errorf("%q: got %v", script, got)
		}
	}
}
