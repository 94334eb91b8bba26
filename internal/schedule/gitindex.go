package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/scratch"
)

// withIndexCopy points a command at a copy of the index of the commit under way,
// if there is one. With the original, a test that runs `git add` in any other
// repository would write to the user's commit.
func withIndexCopy(ctx context.Context, root string, settings command.Settings) (_ command.Settings, remove func(), err error) {
	index := git.TemporaryIndex(ctx, root)
	if index == "" {
		return settings, func() {}, nil
	}
	const prefix = "verify-index-"
	scratch.RemoveAbandoned(prefix)
	folder, err := scratch.New(prefix)
	copied := filepath.Join(folder.Data(), "index")
	if err == nil {
		err = copyWithModTime(index, copied)
	}
	if err != nil {
		err = fmt.Errorf("cannot copy git's index: %w; set TMPDIR to a folder that can be written", err)
	}
	env := map[string]string{"GIT_INDEX_FILE": copied}
	maps.Copy(env, settings.Env)
	settings.Env = env
	return settings, folder.Remove, err
}

// copyWithModTime keeps the time, because git uses it to decide which entries to check again.
func copyWithModTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
