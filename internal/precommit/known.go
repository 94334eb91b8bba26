package precommit

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/textfile"
)

// useStagedBaseline judges by the checks.baseline that the commit will hold. One that git has never had counts as it is on disk.
func (c *commit) useStagedBaseline(ctx context.Context) (err error) {
	loader := c.project.Loader
	i := slices.IndexFunc(c.entries, func(entry git.Entry) bool { return entry.Path == checks.BaselineFile })
	if i < 0 && !c.isStaged(checks.BaselineFile) || i >= 0 && (c.entries[i].ID == loader.Baseline.ID || c.entries[i].Mode == git.ModeLink) {
		return nil
	}
	_, content := c.index.Versions(ctx, checks.BaselineFile)
	var staged baseline.Version
	if text, _ := textfile.Decode(content); text != "" {
		if staged, err = baseline.Of(text); err != nil {
			return err
		}
	}
	working := loader.Baseline
	if loader.Baseline = staged.InPlaceOf(working, checks.BaselineFile+" has unstaged edits, which do not count; git add it"); loader.Baseline.ID != working.ID {
		c.state, err = c.project.State(ctx)
	}
	return err
}
