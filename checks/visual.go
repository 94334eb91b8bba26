package checks

import (
	"strconv"
	"strings"
)

// The parts of a VisualFault's line.
const (
	visualStart = "visual "
	visualRule  = "; CSS: "
	visualAlso  = "; also "
)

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
	rest := f.Count - 1 - len(f.Others)
	switch {
	case len(f.Others) > 0 && rest > 0:
		return line + visualAlso + strings.Join(f.Others, ", ") + " and " + strconv.Itoa(rest) + " more"
	case len(f.Others) > 0:
		return line + visualAlso + strings.Join(f.Others, ", ")
	case rest > 0:
		return line + visualAlso + strconv.Itoa(rest) + " more"
	default:
		return line
	}
}

// VisualCause returns a text that is equal for the visual faults that one fix would resolve, on any page and at
// any viewport. It returns "" for a line that is no visual fault.
func VisualCause(line string) string {
	kind, _, _ := strings.Cut(line, ": ")
	if !strings.HasPrefix(kind, visualStart) {
		return ""
	}
	line, _, _ = strings.Cut(line, visualAlso)
	if _, rule, hasRule := strings.Cut(line, visualRule); hasRule {
		return kind + rule
	}
	return strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}
