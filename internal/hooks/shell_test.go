package hooks

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

var harmlessCommands = []string{
	"ls -la", "cd web && cat package.json | jq .scripts", "rg -n 'npm test' src | head -20", "sed -n 1,40p a.go", "/usr/bin/grep -r pytest .",
	"find . -name '*.py' | xargs wc -l", `find . -name '*.go' -exec grep -l TODO {} \;`, "git -C web diff --stat", "git log --grep commit",
	"verify --quick", "verify.exe show", "Get-Content a.txt | Select-Object -First 5", "'/opt/my tools/verify' show total", "timeout 5 tail log/test.log", "CI=1 env", "command -v node", "export A=1; echo $A",
	"bash -lc 'git status'", "awk '{ print $1 }' a.txt", `for f in *.md; do wc -l "$f"; done`, "echo $(git rev-parse HEAD)",
	"apply_patch <<'EOF'\n*** Begin Patch\n+npm test\n*** End Patch\nEOF", "cat >a.sh <<'EOF'\n$(make)\nEOF",
}

var conflictingCommands = []string{
	"npm test", "go test ./...", "python manage.py runserver", "curl localhost:3000", "psql -c 'drop table users'", "make",
	"./test", "scripts/test --all", "$RUNNER", "$dir/ls", `eval "$next"`, "source env.sh", "sh run.sh", "bash -c 'ls; cargo build'", "sudo ls",
	"ls | xargs -n 1 pytest", `find . -name '*_test.py' -exec pytest {} +`, "fd -e rs -x rustc", "command make", "env PORT=1 node .",
	"echo $(npm start)", "diff <(rails routes) old", "out=`make`", "export A=$(make)", "cat <<EOF\n$(make)\nEOF", `awk 'BEGIN { system("make") }'`,
	"git commit -m fix", "git -C web -c a=b push", "git bisect run make", "npx ls", "uv run test", "bundle exec tree", "env -S 'make all'",
}

func TestMayConflict(t *testing.T) {
	for _, command := range harmlessCommands {
		if MayConflict(command) {
			t.Errorf("%q is harmless", command)
		}
	}
	for _, command := range append([]string{"", "ls 'unclosed", strings.Repeat("command ", 50_000) + "make"}, conflictingCommands...) {
		if !MayConflict(command) {
			t.Errorf("%.60q may conflict", command)
		}
	}
}

func TestAScriptIsAsHarmlessAsItsWorstCommand(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		parts, conflicts := rapid.SliceOfN(rapid.SampledFrom(harmlessCommands), 1, 4).Draw(t, "parts"), rapid.Bool().Draw(t, "conflicts")
		if conflicts {
			parts[rapid.IntRange(0, len(parts)-1).Draw(t, "place")] = rapid.SampledFrom(conflictingCommands).Draw(t, "command")
		}
		script := "true"
		for _, part := range parts {
			script += rapid.SampledFrom([]string{" && ", " || ", " | ", "; ", " & "}).Draw(t, "operator") + "{ " + part + "\n}"
		}
		if MayConflict(script) != conflicts {
			t.Fatalf("want %t for:\n%s", conflicts, script)
		}
	})
}
