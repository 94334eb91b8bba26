package hooks

import (
	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/store"
)

// Baseline returns the version of checks.baseline with which the call's conversation
// began, so that an agent cannot excuse its own failures. working is the present one.
func (c Call) Baseline(root string, event agents.Event, working baseline.Version) baseline.Version {
	if event == agents.Start && c.Payload.Conversation == "" {
		return working
	}
	id, hasBegun := baselineAtStart(root, c.Key)
	if !hasBegun || id == working.ID {
		return working
	}
	earlier, found := baseline.Kept(root, id)
	if !found {
		return working
	}
	return earlier.InPlaceOf(working, checks.BaselineFile+" has changed; hooks go by the one with which this conversation began")
}

// baselineAtStart does not decode the rest of the record, which may be large.
func baselineAtStart(root, key string) (id string, hasBegun bool) {
	record := store.At(root).Conversation(key)
	if !gjson.GetBytes(record, "began").Exists() {
		return "", false
	}
	return gjson.GetBytes(record, "known").Str, true
}
