package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/markdown"
)

// box is one step of a plan. Its text is unique.
type box struct {
	text   string
	ticked bool
}

// boxLine matches a checkbox. After a bullet, a number or a heading mark it is lenient:
// it accepts [], \[ \] and **[ ]**, and marks such as [~], which count as open. At the start
// of a line it accepts only [ ] and [x].
var boxLine = lazyre.New(`(?m)^[\s\p{Zs}>]*(?:(?:(?:[-*+•]|(?:\d+|[a-z])[.)]\d*|#+)[\t\p{Zs}]*)+` +
	`\\?\[[\t\p{Zs}]*([xX✓✔✅~/?!>_.-]?)\x{FE0F}?[\t\p{Zs}]*\\?\]|\[([ xX])\] )(.*)$`)

// link matches a Markdown link such as [x](url), which boxLine would take for a box.
var link = lazyre.New(`^[^\[]*\[[^ \]]?\][(\[]`)

func readPlan(root, name string) ([]box, error) {
	name = hostpath.Resolve(root, name)
	text, err := markdown.ReadFile(name)
	return parsePlan(text), err
}

func parsePlan(text string) []box {
	var boxes []box
	seen := map[string]int{}
	for _, m := range boxLine().FindAllStringSubmatch(markdown.Prose(ansi.Strip(text)), -1) {
		if link().MatchString(m[0]) {
			continue
		}
		b := box{text: strings.Join(strings.Fields(m[3]), " "), ticked: strings.ContainsAny(m[1]+m[2], "xX✓✔✅")}
		if seen[b.text]++; seen[b.text] > 1 {
			b.text += fmt.Sprintf(" #%d", seen[b.text])
		}
		boxes = append(boxes, b)
	}
	return boxes
}

// plan is what a loop remembers of the boxes.
type plan struct {
	// Open are in the plan's order, followed by Dropped.
	Open []string `json:"open,omitempty"`
	// Dropped were taken out of the plan without being ticked.
	Dropped []string `json:"dropped,omitempty"`
	// Ticked are those that were ever seen ticked, so that none counts twice.
	Ticked []string `json:"ticked,omitempty"`
}

// advance updates the plan from the boxes as they are now, and returns those newly ticked.
// If an open box is gone and a new one has appeared, it counts as reworded.
func (p *plan) advance(boxes []box) (ticked []string) {
	wasOpen, wasTicked := setOf(p.Open), setOf(p.Ticked)
	present := map[string]bool{}
	for _, b := range boxes {
		present[b.text] = true
	}
	gone := slices.DeleteFunc(slices.Clone(p.Open), func(text string) bool { return present[text] })
	p.Open = nil
	for _, b := range boxes {
		reworded := !wasOpen[b.text] && !wasTicked[b.text] && len(gone) > 0
		if reworded {
			gone = gone[1:]
		}
		switch {
		case !b.ticked:
			p.Open = append(p.Open, b.text)
		case !wasTicked[b.text]:
			p.Ticked = append(p.Ticked, b.text)
			if wasOpen[b.text] || reworded {
				ticked = append(ticked, b.text)
			}
		}
	}
	p.Open, p.Dropped = append(p.Open, gone...), gone
	return ticked
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
