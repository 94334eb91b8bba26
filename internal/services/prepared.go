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

// preparedNote is a pass whose effects, such as a migration's, are still in the kept servers or their folder.
type preparedNote struct {
	Stamp  string
	Result checks.Result
}

// Preparation is one run of a check that others need.
type Preparation struct {
	kept       *keptServers
	key, stamp string
	// Earlier, if set, is a pass with the same inputs, the same folder and the same instances of its servers.
	Earlier *checks.Result
}

// Preparation looks up a check whose servers are ready. Without kept servers, it finds and records nothing.
func (s *Servers) Preparation(ctx context.Context, key string, servers []*server.Settings) (p Preparation) {
	if s.kept == nil {
		return p
	}
	version, err := s.kept.CheckVersion(ctx, key)
	if err != nil {
		return p
	}
	p = Preparation{kept: s.kept, key: key, stamp: digest.Of(version, environmentDigest(), fmt.Sprint(s.kept.instances(servers)))}
	var note preparedNote
	if json.Unmarshal(s.kept.state.Notes[key], &note) == nil && note.Stamp == p.stamp {
		p.Earlier = &note.Result
	}
	return p
}

// Record notes how the check ended. Call it with the zero Result before it starts, in case it is interrupted.
func (p Preparation) Record(result checks.Result) {
	switch {
	case p.kept == nil:
	case result.Status == checks.Pass:
		p.kept.session.Note(p.key, preparedNote{p.stamp, result})
	default:
		p.kept.session.Note(p.key, nil)
	}
}

// AreUp reports whether all these servers were kept running from an earlier run.
func (s *Servers) AreUp(servers []*server.Settings) bool {
	return !slices.ContainsFunc(servers, func(settings *server.Settings) bool { return !s.kept.isUp(settings) })
}
