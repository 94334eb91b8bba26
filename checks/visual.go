package checks

import (
	"slices"
	"strconv"
	"strings"
)

// The parts of a VisualFault's line.
const (
	visualStart = "visual "
	visualRule  = "; CSS: "
	visualAlso  = "; also "
)

// A Count above maxVisualCount may be too low, because the rules then stop looking.
const maxVisualCount = 15

// VisualFault is one kind of fault in how a page looks. Results hold its String, as a warning or a failure's message.
type VisualFault struct {
	Kind string
	// Subject names the first element that has the fault, and Fault says what is wrong with it.
	Subject, Fault string
	// Rule is the CSS that causes it, if that is known.
	Rule string
	// Others names a few more of the Count elements that have such a fault.
	Others []string
	Count  int
}

func (f VisualFault) String() string {
	line := visualStart + f.Kind + ": " + f.Subject + " " + f.Fault
	if f.Rule != "" {
		line += visualRule + f.Rule
	}
	also := slices.Clone(f.Others)
	if rest := f.Count - 1 - len(f.Others); f.Count > maxVisualCount {
		also = append(also, "many more")
	} else if rest > 0 {
		also = append(also, strconv.Itoa(rest)+" more")
	}
	if len(also) > 0 {
		line += visualAlso + strings.Join(also, ", ")
	}
	return line
}

// VisualCause returns a text that is equal for the visual faults that one fix would resolve, on any page and at
// any viewport. It returns "" for a line that is no visual fault.
func VisualCause(line string) string {
	kind, rest, _ := strings.Cut(line, ": ")
	if !strings.HasPrefix(kind, visualStart) {
		return ""
	}
	line, _, _ = strings.Cut(line, visualAlso)
	if _, rule, hasRule := strings.Cut(line, visualRule); hasRule {
		// One utility class causes many faults, so the element counts too, but not its text.
		element, _, _ := strings.Cut(rest, " ")
		line = kind + ": " + element + visualRule + rule
	}
	return strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}
