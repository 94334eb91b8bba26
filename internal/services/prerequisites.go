package services

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/server"
)

// Prerequisite is a command whose work can last in kept servers or their folder, such as a migration or a build.
type Prerequisite struct {
	Key string
	// Servers are those that it needs, and NeededBy those that need it.
	Servers, NeededBy []*server.Settings
	// IsStateful, Cache and AlwaysRuns are those of its check.
	IsStateful, Cache, AlwaysRuns bool
}

// prerequisiteNote says that a prerequisite has begun in the present folder.
type prerequisiteNote struct {
	// These are set once it has passed. All and Data are those of its server.CommandVersion.
	Setup, All, Data string
	Began            time.Time
	Result           checks.Result
	// UsedTmp is set if it was seen to write in the folder.
	UsedTmp bool
}

// noteOf returns false if the prerequisite has not run in the present folder.
func (k *keptServers) noteOf(p Prerequisite) (note prerequisiteNote, hasRun bool) {
	err := json.Unmarshal(k.state.Notes[p.Key], &note)
	return note, err == nil
}

// writesData tells a migration from a build.
func (k *keptServers) writesData(p Prerequisite) bool {
	note, _ := k.noteOf(p)
	return p.IsStateful || note.UsedTmp
}

// setupOf is equal for two runs of a prerequisite in the same environment, on the same instances of its servers.
func setupOf(instances []string) string {
	return digest.Of(environmentDigest(), fmt.Sprint(instances))
}

// holds reports whether the prerequisite has passed, and would do the same again.
func (n prerequisiteNote) holds(now server.CommandVersion, writesData bool, instances []string) bool {
	return n.Setup == setupOf(instances) && (n.All == now.All || writesData && n.Data == now.Data && !now.HasSchemaEdit(n.Began))
}

// RunPrerequisite calls run, unless the check has passed before and its work is still there. The check's servers must be ready.
func (s *Servers) RunPrerequisite(ctx context.Context, key string, run func() (result checks.Result, usedTmp bool)) checks.Result {
	k, began := s.kept, time.Now()
	p, version, ok := k.prerequisite(ctx, key)
	if !ok {
		result, _ := run()
		return result
	}
	note, _ := k.noteOf(p)
	writesData, instances := k.writesData(p), k.instances(p.Servers)
	// A build's files may be gone, so it runs before a server starts.
	isBuilt := slices.ContainsFunc(p.NeededBy, k.isUp) && !slices.ContainsFunc(p.NeededBy, func(each *server.Settings) bool {
		return slices.Contains(s.expected, each) && !k.isUp(each)
	})
	if (p.Cache || writesData || isBuilt) && !p.AlwaysRuns && !k.forced[key] && note.holds(version, writesData, instances) {
		if note.All != version.All {
			note.Result.Note = "not run again on kept data: no edit looks like a schema's; list its inputs to be exact"
		}
		return note.Result
	}
	k.session.Note(key, prerequisiteNote{UsedTmp: note.UsedTmp}) // it may fail or be interrupted halfway
	result, usedTmp := run()
	if note = (prerequisiteNote{UsedTmp: note.UsedTmp || usedTmp}); result.Status == checks.Pass {
		note.Setup, note.All, note.Data, note.Began, note.Result = setupOf(instances), version.All, version.Data, began, result
	}
	k.session.Note(key, note)
	return result
}

// prerequisite returns false for any other check, and in a run without kept servers.
func (k *keptServers) prerequisite(ctx context.Context, key string) (p Prerequisite, version server.CommandVersion, ok bool) {
	if k == nil {
		return p, version, false
	}
	i := slices.IndexFunc(k.prerequisites, func(p Prerequisite) bool { return p.Key == key })
	if i < 0 {
		return p, version, false
	}
	versions, err := k.Versions(ctx)
	return k.prerequisites[i], versions.Commands[key], err == nil
}
