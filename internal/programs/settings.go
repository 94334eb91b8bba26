package programs

import (
	"path"

	"github.com/verify/verify/internal/lazyre"
)

var settingsName = lazyre.New(`^\.|\.config\.\w+$|\.(?:toml|ini|cfg|conf)$|^(?:package|biome|deno|[jt]sconfig.*|pyrightconfig)\.jsonc?$|^conftest\.py$`)

// IsSettings reports whether a file is named like a tool's configuration, such as eslint.config.js.
func IsSettings(file string) bool {
	return settingsName().MatchString(path.Base(file))
}
