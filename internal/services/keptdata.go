package services

import (
	"slices"

	"github.com/verify/verify/internal/server"
)

// This file decides when the data in the kept servers' folder must be thrown away. A migration or initdb that ran
// again on its own earlier work would fail, or would skip a step that has been edited since.

// isDatabase reports whether the server makes its files in the folder.
func isDatabase(settings *server.Settings) bool {
	return !settings.SpeaksHTTP() && settings.Mentions(server.TmpVariable)
}

func databaseKey(settings *server.Settings) string {
	return "database " + settings.Label
}

// noteStart records that a database is about to write in the folder.
func (k *keptServers) noteStart(settings *server.Settings) {
	if k != nil && isDatabase(settings) {
		k.session.Note(databaseKey(settings), true)
	}
}

// dataUsers returns the servers that may have files open in the folder, or hold what a migration wrote.
func (k *keptServers) dataUsers(configured []*server.Settings) (users []*server.Settings) {
	for _, settings := range configured {
		if !settings.SpeaksHTTP() || settings.Mentions(server.TmpVariable) {
			users = append(users, settings)
		}
	}
	for _, p := range k.prerequisites {
		if k.writesData(p) {
			users = slices.Concat(users, p.Servers, p.NeededBy)
		}
	}
	for _, user := range users {
		users = append(users, user.Requires...)
	}
	return users
}

// whyNewData is empty if the data can stay.
func (k *keptServers) whyNewData(expected []*server.Settings, versions server.Versions) string {
	if !slices.ContainsFunc(k.users, k.isUp) && slices.ContainsFunc(expected, func(each *server.Settings) bool { return slices.Contains(k.users, each) }) {
		return "no server had the old data"
	}
	for _, settings := range expected {
		if k.state.Notes[databaseKey(settings)] != nil && !k.isUp(settings) {
			return settings.Label + " starts with new data"
		}
	}
	hasDatabase := slices.ContainsFunc(k.users, func(each *server.Settings) bool { return isDatabase(each) && k.isUp(each) })
	for _, p := range k.prerequisites {
		note, hasRun := k.noteOf(p)
		// Beside a database, a command that needs none is taken for a build into the folder.
		isBuild := len(p.Servers) == 0 && hasDatabase
		if !hasRun || !k.writesData(p) || p.AlwaysRuns || isBuild {
			continue
		}
		var instances []string
		for _, settings := range p.Servers {
			if settings.Run != "" {
				instances = append(instances, k.state.Servers[settings.Label].Instance)
			}
		}
		if k.forced[p.Key] || !note.holds(versions.Commands[p.Key], true, instances) {
			return p.Key + " must run again, on new data"
		}
	}
	return ""
}

// hasOldData reports whether one of these servers, which are ready, holds data from an earlier run.
func (k *keptServers) hasOldData(servers []*shared) bool {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(servers, func(one *shared) bool {
		return k.used[one.settings] != nil && !k.used[one.settings].isNew && slices.Contains(k.users, one.settings)
	})
}
