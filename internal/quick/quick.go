// Package quick chooses the part of each check that a partial run covers.
package quick

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/state"
)

// wholeLimit is the longest that a check may have taken to run whole in a quick run.
const wholeLimit = 3 * time.Second

// Plan is a request to run parts of some checks, and the results of the checks that it leaves out.
type Plan struct {
	state.Request
	Skipped []checks.Result
}

func (p *Plan) add(check *config.Check, part state.Scope) {
	if p.Checks = append(p.Checks, check); part.Part == nil {
		return
	}
	if p.Parts == nil {
		p.Parts = map[*config.Check]state.Scope{}
	}
	p.Parts[check] = part
}

// skip gives a SKIP, unless the check is known to fail on the present files.
func (p *Plan) skip(s *state.State, check *config.Check, note string) {
	if record, _ := s.Current(check); !checks.Passed(record.Results) {
		p.Skipped = append(p.Skipped, s.ResultsOf(check, record)...)
		return
	}
	p.Skipped = append(p.Skipped, checks.Result{
		Name: check.Name, Check: check.Name, Kind: check.Kind, Status: checks.Skip, Note: note, Partial: &checks.Part{}, Started: time.Now(),
	})
}

// wholeNeeds makes each check that another one needs run whole, because a partial pass is no pass.
func (p Plan) wholeNeeds() Plan {
	needed := map[*config.Check]bool{}
	for _, check := range config.WithNeeds(p.Checks) {
		for _, need := range check.Needs {
			needed[need] = true
			delete(p.Parts, need)
		}
	}
	for need := range needed {
		p.Skipped = slices.DeleteFunc(p.Skipped, func(r checks.Result) bool { return config.KeyOf(r) == need.Key() })
	}
	return p
}

// Likeliest plans `--quick`: of each requested check, what is likeliest to fail and takes a few seconds.
func Likeliest(ctx context.Context, s *state.State, request state.Request) Plan {
	return likeliest(ctx, s, request, false).wholeNeeds()
}

// AfterEdit is Likeliest for the checks that have no result for the present files.
func AfterEdit(ctx context.Context, s *state.State, request state.Request) state.Request {
	request.Checks = slices.DeleteFunc(slices.Clone(request.Checks), func(check *config.Check) bool {
		_, ran := s.Current(check)
		return ran
	})
	return likeliest(ctx, s, request, true).wholeNeeds().Request
}

// Ahead returns the parts that are worth running just before the whole checks, for an earlier failure.
func Ahead(ctx context.Context, s *state.State, request state.Request) state.Request {
	request.Checks = slices.DeleteFunc(slices.Clone(request.Checks), func(check *config.Check) bool { return check.Command() == nil })
	ahead := AfterEdit(ctx, s, request)
	ahead.Checks = slices.DeleteFunc(ahead.Checks, func(check *config.Check) bool { return ahead.Parts[check].Part == nil })
	return ahead
}

// likeliest plans a quick run. If the whole checks follow it automatically, it avoids doing their work twice:
// it runs a check whole where its part would be all of it, and starts no need that may be slow.
func likeliest(ctx context.Context, s *state.State, request state.Request, isAutomatic bool) Plan {
	plan := Plan{Request: state.Request{Reuse: request.Reuse, Force: request.Force}}
	for _, check := range request.Checks {
		if len(s.Plan(state.Request{Checks: []*config.Check{check}, Reuse: request.Reuse, Force: request.Force})) == 0 {
			plan.add(check, state.Scope{}) // its stored result stands
			continue
		}
		if need := slowNeed(s, check, request, isAutomatic); need != nil {
			took, _ := lastDuration(s, need)
			plan.skip(s, check, fmt.Sprintf("needs %s, which took %s; run without --quick", need.Name, rounded(took)))
			continue
		}
		part, whyNot := likeliestPart(ctx, s, check)
		switch took, known := lastDuration(s, check); {
		case part.Part != nil && isAutomatic && len(part.Part.Files) == part.Part.Of && check.Command().Focus == "":
			plan.add(check, state.Scope{})
		case part.Part != nil || known && took < wholeLimit:
			plan.add(check, part)
		case known:
			plan.skip(s, check, fmt.Sprintf("took %s; %s", rounded(took), whyNot))
		default:
			plan.skip(s, check, "has not run yet; "+whyNot)
		}
	}
	return plan
}

// slowNeed returns a need of the check that would have to run, and is slow. With orUnknown, one that has never run counts too.
func slowNeed(s *state.State, check *config.Check, request state.Request, orUnknown bool) *config.Check {
	for _, need := range config.WithNeeds(check.Needs) {
		if took, known := lastDuration(s, need); (took >= wholeLimit || !known && orUnknown) && !s.CanReuse(state.Job{Check: need, IsNeeded: true}, request) {
			return need
		}
	}
	return nil
}

// lastDuration is how long the check's last whole run took, with the start of its server.
func lastDuration(s *state.State, check *config.Check) (took time.Duration, known bool) {
	record, ranWhole := s.Record(check)
	if !ranWhole || record.Results[0].NotRun {
		return 0, false
	}
	return record.Finished.Sub(record.Results[0].Started), true
}

// Estimate is how long the check's next quick run should take. It is not known for a check that a quick run leaves out.
func Estimate(s *state.State, check *config.Check) (took time.Duration, known bool) {
	took, known = lastDuration(s, check)
	if record, _ := s.Record(check); record.QuickTime > 0 {
		took, known = record.QuickTime, true
	} else if all := len(partsOf(s, check).files); known && all > 0 {
		usualPart := min(3, (all+2)/3)
		took = took * time.Duration(usualPart) / time.Duration(all)
	}
	for _, need := range config.WithNeeds(check.Needs) {
		ofNeed, _ := lastDuration(s, need)
		took += ofNeed
	}
	return took, known && (took < wholeLimit || len(partsOf(s, check).files) > 0)
}

func rounded(d time.Duration) time.Duration {
	return d.Round(time.Second)
}
