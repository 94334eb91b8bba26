// Package hostpath resolves the paths that users and tools give.
package hostpath

import "path/filepath"

// Resolve joins a relative name to dir, and returns an absolute one as it is.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
