//go:build e2e

package newcomer

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

const checkout = "../.."

// TestEachWayToInstall uses a clone, so it tests only committed changes.
func TestEachWayToInstall(t *testing.T) {
	const version = "v0.99.0"
	source, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	clone, outside := testenv.NewProject(t, nil), testenv.NewProject(t, nil)
	clone.Git("clone", "-q", "file://"+source, ".")
	clone.Git("tag", version)
	t.Setenv("GOFLAGS", "-buildvcs=false") // as many CI images set it

	mustRun(t, clone.Root, "make", "install", "PREFIX="+outside.Path("make"))
	installModule(t, clone, outside, version)
	mustRun(t, clone.Root, "make", "dist", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH)
	mustRun(t, clone.Path("dist"), "shasum", "-a", "256", "-c", "SHA256SUMS")
	archive := strings.Join([]string{"verify", version, runtime.GOOS, runtime.GOARCH}, "_")
	mustRun(t, outside.Root, "tar", "-xzf", clone.Path("dist/"+archive+".tar.gz"))
	mustRun(t, outside.Root, "cp", "-R", clone.Path("testdata/demo"), "demo")

	for _, dir := range []string{"make/bin", "go", archive} {
		verify := outside.Path(dir + "/verify")
		if got := mustRun(t, outside.Root, verify, "--version"); got != "verify "+version+"\n" {
			t.Errorf("%s: the version is %q, want %s", dir, got, version)
		}
		if summary := mustRun(t, outside.Path("demo"), verify, "--force"); strings.Count(summary, " 0 failed") != 4 {
			t.Errorf("%s: want four kinds that pass", dir)
		}
	}
}

// installModule runs `go install module@version` offline: git redirects the module's URL to the clone,
// and the local module cache serves the dependencies. The flags match make's, to share its build
// cache.
func installModule(t *testing.T, clone, outside testenv.Project, version string) {
	t.Helper()
	const module = "github.com/verify/verify"
	cache := strings.TrimSpace(mustRun(t, clone.Root, "go", "env", "GOMODCACHE"))
	outside.Write("gitconfig", "[url \"file://"+clone.Root+"\"]\ninsteadOf = https://"+module+"\n")
	mustRun(t, outside.Root, "env", "GIT_CONFIG_GLOBAL="+outside.Path("gitconfig"), "GIT_ALLOW_PROTOCOL=file",
		"GONOPROXY="+module, "GOPROXY=file://"+cache+"/cache/download", "GOSUMDB=off",
		"GOMODCACHE="+outside.Path("modules"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0", "GOBIN="+outside.Path("go"),
		"go", "install", module+"/cmd/verify@"+version)
}
