package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/phrase"
)

func (e iteration) line(limits config.Loop) string {
	left := fmt.Sprintf("%d failing", e.Failing)
	if limits.Plan != "" {
		left += ", " + phrase.Count(e.Open, "box") + " open"
	}
	var took, stall, log string
	if e.Log != "" { // an interrupted agent was not timed
		took = fmt.Sprintf(" (%.1fs)", e.Seconds)
	}
	if e.Stall != "" {
		stall = fmt.Sprintf("stall %d/%d: %s", e.Stalls, limits.MaxStalls, e.Stall)
	}
	if e.Agent != "" && e.Log != "" {
		log = joinClauses(labelled("its last output: ", phrase.OneLine(e.lastOutput)), "see "+e.Log)
	}
	return fmt.Sprintf("iteration %d/%d%s: %s", e.Number, limits.MaxIterations, took,
		joinClauses(e.describe(), left, stall, e.Usage.String(), log))
}

// describe says what the iteration did. It never quotes the agent.
func (e iteration) describe() string {
	changed := labelled("changed ", listNames(e.Changed))
	if !e.hasChanges() {
		changed = "changed nothing"
	}
	var edit string
	if e.ConfigEdited != "" {
		edit = "the edit to " + e.ConfigEdited + " is ignored"
	}
	return joinClauses(labelled("agent ", e.Agent), changed, labelled("fixed ", listNames(e.Fixed)), labelled("broke ", listNames(e.Broke)),
		labelled("ticked ", listNames(e.Ticked)), labelled("not a fix: ", listNames(e.Evaded)), edit)
}

const (
	recentIterations = 5
	nextBoxes        = 5
)

// section is the part of the prompt that tells a new agent where the loop stands.
func (p *progress) section(limits config.Loop) string {
	goal := "every check passes"
	if limits.Plan != "" {
		goal += " and every box in " + limits.Plan + " is ticked"
	}
	lines := []string{
		"## Loop Progress",
		"This loop ends when " + goal + ". Deleting or skipping a failing test, or editing the checks, does not count.",
	}
	for _, e := range p.Iterations[max(0, len(p.Iterations)-recentIterations):] {
		lines = append(lines, fmt.Sprintf("- iteration %d: %s", e.Number, joinClauses(e.describe(), labelled("stall: ", e.Stall))))
	}
	if evaded := p.evaded(); len(evaded) > 0 {
		lines = append(lines, "Still owed, whatever the state below says; restore it and then mend it: "+listNames(evaded))
	}
	if open := p.Plan.Open; len(open) > 0 {
		lines = append(lines, fmt.Sprintf("%s open in %s. Tick each as you finish it. Next:", phrase.Count(len(open), "box"), limits.Plan))
		for _, text := range open[:min(len(open), nextBoxes)] {
			lines = append(lines, "- [ ] "+phrase.OneLine(text))
		}
	}
	lines = append(lines, fmt.Sprintf("This is iteration %d of at most %d.", len(p.Iterations)+1, limits.MaxIterations))
	return strings.Join(lines, "\n")
}

// evaded describes the failures and boxes that went away without being fixed or ticked.
func (p *progress) evaded() []string {
	var unresolved []string
	for _, f := range p.Failures.Filter(func(_ string, e failures.Entry) bool { return e.Evaded != "" }) {
		unresolved = append(unresolved, f.Label+" "+f.Evaded)
	}
	for _, text := range p.Plan.Dropped {
		unresolved = append(unresolved, fmt.Sprintf("the open box %q was removed", text))
	}
	return unresolved
}

func (p *progress) totalUsage() (sum usage) {
	for _, e := range p.Iterations {
		sum.add(e.Usage)
	}
	return sum
}

func listNames(names []string) string {
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = phrase.OneLine(name)
	}
	return phrase.ShortList(lines)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func joinClauses(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
