package server

import (
	"maps"
	"time"

	"github.com/verify/verify/internal/inputs"
)

// Versions says what the servers, and the commands that they need, would run with now.
type Versions struct {
	Servers map[*Settings]Version
	// Commands go by their checks' keys.
	Commands map[string]CommandVersion
}

// CommandVersion identifies a command's settings and inputs.
type CommandVersion struct {
	// Data is All without the inputs that, by their names, have no bearing on what it writes to a database.
	All, Data string
	// HasSchemaEdit reports whether one of those others defines tables, and was written since a time.
	HasSchemaEdit func(since time.Time) bool
}

// Version identifies the code and settings that a server would start with.
type Version struct {
	// Key covers all that it does not reload by itself. Writes also changes if such a file is written with the same content.
	Key, Writes string
	// Reloaded holds a stamp of each file that it does reload, and Content is a digest of those files.
	Reloaded map[string]string
	Content  string
}

// ReloadsSameFiles reports whether the reloaded files of two versions have the same names.
func (v Version) ReloadsSameFiles(other Version) bool {
	return maps.EqualFunc(v.Reloaded, other.Reloaded, func(string, string) bool { return true })
}

// Change describes the edits to the files that a server reloads. The zero Change is none.
type Change struct {
	Latest time.Time
	// IsBackdated is set if a file's modification time is older than its edit, as after mv or cp -p.
	IsBackdated bool
}

// ChangeSince describes the edits to the reloaded files since an older version that reloads the same files.
func (v Version) ChangeSince(old Version, root string) (change Change) {
	for name, stamp := range v.Reloaded {
		if stamp == old.Reloaded[name] {
			continue
		}
		changed, modified := inputs.Times(root, name)
		if changed.After(change.Latest) {
			change.Latest = changed
		}
		change.IsBackdated = change.IsBackdated || changed.Sub(modified).Abs() > time.Second
	}
	return change
}
