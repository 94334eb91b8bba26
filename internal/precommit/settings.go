package precommit

import (
	"context"
	"path/filepath"
	"reflect"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/textfile"
)

// trackedName is the path, from the project's root, of the file that holds the
// configuration's text. That is another file if checks.toml is a link.
func trackedName(cfg *config.Config) string {
	target, _ := filepath.EvalSymlinks(cfg.File)
	name, err := filepath.Rel(cfg.Root, target)
	if err != nil {
		return cfg.BaseName()
	}
	return filepath.ToSlash(name)
}

func (c *commit) isConfig(path string) bool {
	return path == c.configFile || path == c.project.Config.BaseName()
}

// findRedefined returns the checks that are not the same in HEAD, in the index and on disk.
func (c *commit) findRedefined(ctx context.Context) map[*config.Check]bool {
	redefined := map[*config.Check]bool{}
	committed, staged := c.index.Versions(ctx, c.configFile)
	for _, content := range [][]byte{committed, staged} {
		text, _ := textfile.Decode(content)
		other, err := config.Parse(c.project.Config.File, text)
		same := map[config.Key]*config.Check{}
		if err == nil && !c.changesConfigLink() {
			for _, check := range config.WithNeeds(other.HookChecks.PreCommit) {
				same[check.Key()] = check
			}
		}
		for _, check := range c.project.Config.Checks {
			if !check.IsSameAs(same[check.Key()]) ||
				check.Command() == nil && !reflect.DeepEqual(c.project.Config.Browser, other.Browser) {
				redefined[check] = true
			}
		}
	}
	return redefined
}

// changesConfigLink reports whether the commit makes checks.toml a link to another file than before.
func (c *commit) changesConfigLink() bool {
	link := c.project.Config.BaseName()
	return link != c.configFile && c.isStaged(link)
}
