package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/scratch"
)

// adapt gives a command as this run has to start it.
func (r *run) adapt(ctx context.Context, check *config.Check, snapshot *inputs.Snapshot) (_ *config.Check, cleanUp func()) {
	if check.Command() == nil {
		return check, func() {}
	}
	adapted, command := *check, *check.Command()
	adapted.Settings = &command
	if err := snapshot.Unlisted(); err != nil && command.UsesFiles() {
		adapted.Unable = errors.New(unlistedMessage(err))
	}
	var index string
	if r.definitions[check].readsIndex {
		index = git.CommitIndex(ctx, r.config.Root)
	}
	if index == "" {
		return &adapted, func() {}
	}
	// It gets a copy, since a test's `git add` in any other repository would write to the commit's own.
	const prefix = "verify-index-"
	scratch.Sweep(prefix)
	folder, err := scratch.New(prefix)
	copied := filepath.Join(folder.Data(), "index")
	if err == nil {
		err = copyIndex(index, copied)
	}
	if err != nil {
		adapted.Unable = fmt.Errorf("cannot copy git's index: %w; set TMPDIR to a folder that can be written", err)
	}
	command.Env = map[string]string{"GIT_INDEX_FILE": copied}
	maps.Copy(command.Env, check.Command().Env)
	return &adapted, folder.Remove
}

// copyIndex keeps the time, by which git tells which entries it must read again.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
