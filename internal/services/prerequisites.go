package services

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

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
	// Stamp and Result are set once it has passed.
	Stamp  string
	Result checks.Result
	// UsedTmp is set if it was seen to write in the folder.
	UsedTmp bool
}

// noteOf returns false if the prerequisite has not run in the present folder.
func (k *keptServers) noteOf(p Prerequisite) (note prerequisiteNote, hasRun bool) {
	return note, json.Unmarshal(k.state.Notes[p.Key], &note) == nil
}

// writesData tells a migration from a build.
func (k *keptServers) writesData(p Prerequisite) bool {
	note, _ := k.noteOf(p)
	return p.IsStateful || note.UsedTmp
}

// stampOf is equal for two runs of a prerequisite that would do the same.
func (k *keptServers) stampOf(p Prerequisite, versions server.Versions, writesData bool, instances []string) string {
	version := versions.Checks[p.Key]
	if writesData {
		version = versions.Data[p.Key]
	}
	return digest.Of(version, environmentDigest(), fmt.Sprint(instances))
}

// RunPrerequisite calls run, unless the check has passed before and its work is still there. The check's servers must be ready.
func (s *Servers) RunPrerequisite(ctx context.Context, key string, run func() (result checks.Result, usedTmp bool)) checks.Result {
	k := s.kept
	p, versions, ok := k.prerequisite(ctx, key)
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
	if (p.Cache || writesData || isBuilt) && !p.AlwaysRuns && !k.forced[key] && note.Stamp == k.stampOf(p, versions, writesData, instances) {
		return note.Result
	}
	k.session.Note(key, prerequisiteNote{UsedTmp: note.UsedTmp}) // it may fail or be interrupted halfway
	result, usedTmp := run()
	if note = (prerequisiteNote{UsedTmp: note.UsedTmp || usedTmp}); result.Status == checks.Pass {
		note.Stamp, note.Result = k.stampOf(p, versions, writesData || usedTmp, instances), result
	}
	k.session.Note(key, note)
	return result
}

// prerequisite returns false for any other check, and in a run without kept servers.
func (k *keptServers) prerequisite(ctx context.Context, key string) (p Prerequisite, versions server.Versions, ok bool) {
	if k == nil {
		return p, versions, false
	}
	i := slices.IndexFunc(k.prerequisites, func(p Prerequisite) bool { return p.Key == key })
	if i < 0 {
		return p, versions, false
	}
	versions, err := k.Versions(ctx)
	return k.prerequisites[i], versions, err == nil
}
