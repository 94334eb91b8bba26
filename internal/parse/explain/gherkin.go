package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	scenarioHeading = pattern.New(`^(?:\d+\) )?(?:Scenario(?: Outline| Template)?|Example|Background):(.*?) +# (\S+:\d+)$`)
	// scenarioStep captures the mark that cucumber-js gives a step, its text, and where it is defined.
	scenarioStep = pattern.New(`^(?:([✔√✖×?-]) )?((?:Given|When|Then|And|But|\*|Before|After)\b.*?)(?: +# (\S+:\d+|None)(?: [\d.]+s)?)?$`)
)

// scenarioSections reads Cucumber and behave, which print a failure below its step or its row of examples.
func scenarioSections(lines []text.Line) []Section {
	var all []Section
	var scenario []string
	var step Section
	definition, indent, inExamples := "", 0, false
	endStep := func() {
		if slices.ContainsFunc(step.Lines, isStepFailure) {
			all = append(all, Section{step.Title, withPlaces(step.Lines, definition, scenario[2])})
		}
		step = Section{}
	}
	for _, l := range lines {
		switch heading, m := scenarioHeading.Find(l.Text), scenarioStep.Find(l.Text); {
		case heading != nil:
			endStep()
			scenario, indent, inExamples = heading, l.Indent, false
		case scenario == nil || l.Text == "":
		case m != nil && l.Indent > indent && l.Indent <= indent+3:
			endStep()
			step.Title, definition = strings.TrimSpace(scenario[1]), m[3]
			if m[3] == "None" || m[1] == "?" && m[3] == "" {
				step.Lines, definition = []text.Line{text.NewLine(undefinedStep + m[2])}, ""
				endStep()
			}
		case inExamples && strings.HasPrefix(l.Text, "| "):
			endStep()
			step.Title = strings.TrimSpace(scenario[1]) + " " + strings.Join(strings.Fields(l.Text), " ")
		case l.Indent <= indent+2 || strings.HasPrefix(l.Text, "Captured "):
			endStep()
			inExamples = inExamples || strings.HasPrefix(l.Text, "Examples:")
		case step.Title != "":
			step.Lines = append(step.Lines, l)
		}
	}
	endStep()
	return all
}

// withPlaces adds the places of the step's definition and of the scenario, where the failure lacks them.
func withPlaces(lines []text.Line, definition, scenario string) []text.Line {
	if slices.ContainsFunc(lines, func(l text.Line) bool { return tracebackStart.Matches(l.Text) || strings.Contains(l.Text, ".feature:") }) {
		return lines
	}
	if !slices.ContainsFunc(lines, func(l text.Line) bool { return place.IsFrame(l.Text) }) {
		lines = append(lines, text.NewLine(definition))
	}
	return append(lines, text.NewLine(scenario))
}

const undefinedStep = "no step definition matches: "

func isStepFailure(l text.Line) bool {
	return place.IsFrame(l.Text) || Exception.Matches(l.Text) || text.HasAnyPrefix(l.Text, undefinedStep, "Assertion Failed", "ASSERT FAILED")
}
