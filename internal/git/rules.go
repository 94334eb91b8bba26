package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/hostpath"
)

// Settings returns all of git's configuration for dir, as one text.
func Settings(ctx context.Context, dir string) (string, error) {
	return output(command(ctx, dir, "config", "--list", "-z"))
}

// ListingSources returns the files that decide what Files lists, apart from the settings and what is below dir. They need not exist.
func ListingSources(ctx context.Context, dir string) ([]string, error) {
	paths, err := outputLine(command(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "info/exclude"))
	if err != nil {
		return nil, err
	}
	standard := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE")), ".config")), "git", "ignore")
	global, err := outputLine(command(ctx, dir, "config", "--path", "--default", standard, "--get", "core.excludesFile"))
	top := FindWorkTree(dir)
	global = hostpath.Resolve(top, global)
	sources := append(strings.Split(paths, "\n"), global)
	if info, err := os.Lstat(filepath.Join(top, ".git")); err == nil && !info.IsDir() {
		sources = append(sources, filepath.Join(top, ".git"))
	}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		sources = append(sources, filepath.Join(dir, ".gitignore"))
	}
	return sources, err
}

// Ignored returns the names, relative to dir, that git ignores. If git fails, that is none.
func Ignored(ctx context.Context, dir string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	cmd := command(ctx, dir, "check-ignore", "--no-index", "-z", "--stdin")
	cmd.Stdin = strings.NewReader("./" + strings.Join(names, "\x00./")) // a name may start with a colon
	ignored, _ := outputRecords(cmd)
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored
}
