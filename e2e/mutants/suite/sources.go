//go:build linux

package suite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// goStandard copies packages of the standard library into a module.
func goStandard(packages ...string) func(context.Context, Copy) error {
	return func(ctx context.Context, c Copy) error {
		goroot, err := c.ask(ctx, "go mod init example.com/std && go env GOROOT")
		if err != nil {
			return err
		}
		for _, name := range packages {
			if err := os.CopyFS(filepath.Join(c.Root, name), os.DirFS(filepath.Join(goroot, "src", name))); err != nil {
				return err
			}
		}
		copied := regexp.MustCompile(`(?m)^((?:import |\t)(?:\. )?")(` + strings.Join(packages, "|") + `)\b`)
		return filepath.WalkDir(c.Root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			source, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			// Only the standard library may import this.
			if strings.Contains(string(source), `"internal/testenv"`) {
				return os.Remove(path)
			}
			return os.WriteFile(path, copied.ReplaceAll(source, []byte("${1}example.com/std/$2")), 0o644)
		})
	}
}

func goModule(nameAndVersion string) func(context.Context, Copy) error {
	return func(ctx context.Context, c Copy) error {
		dir, err := c.ask(ctx, `go mod download -modcacherw "$1" && go list -m -f '{{.Dir}}' "$1"`, nameAndVersion)
		if err != nil {
			return err
		}
		if err := os.CopyFS(c.Root, os.DirFS(dir)); err != nil {
			return err
		}
		_, err = c.ask(ctx, "go list -modcacherw -deps -test ./...")
		return err
	}
}

// pythonStandard copies a module and its tests. The module gets another name, because the runners import the original.
func pythonStandard(module string) func(context.Context, Copy) error {
	return func(ctx context.Context, c Copy) error {
		library, err := c.ask(ctx, `python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))'`)
		if err != nil {
			return err
		}
		name := regexp.MustCompile(`\b` + module + `\b`)
		rename := func(from, to string) error {
			source, err := os.ReadFile(filepath.Join(library, from))
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(c.Root, to), name.ReplaceAll(source, []byte("our_$0")), 0o644)
		}
		tests := "test_" + module + ".py"
		return errors.Join(rename(module+".py", "our_"+module+".py"), rename("test/"+tests, tests))
	}
}

// npmPackage copies an installed package, and adds files to it.
func npmPackage(name string, added map[string]string) func(context.Context, Copy) error {
	return func(_ context.Context, c Copy) error {
		installed := filepath.Join(c.tools, "node_modules")
		link := filepath.Join(c.Root, "node_modules")
		err := errors.Join(os.CopyFS(c.Root, os.DirFS(filepath.Join(installed, name))), os.RemoveAll(link), os.Symlink(installed, link))
		for file, content := range added {
			err = errors.Join(err, os.WriteFile(filepath.Join(c.Root, file), []byte(content), 0o644))
		}
		return err
	}
}
