package dom

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
)

const (
	// visualTimeout is enough for a large page on a busy machine.
	visualTimeout = 30 * time.Second
	// visualQuoteWidth is enough of an element's text to find it, in bytes.
	visualQuoteWidth = 48
)

// visualOptions are those of js/visual/faults.js.
type visualOptions struct {
	Ignore          []string `json:"ignore"`
	IsPhone         bool     `json:"isPhone"`
	LacksStylesheet bool     `json:"lacksStylesheet"`
}

// visualFaults returns a line for each kind of visual fault that the page has.
func (v *visit) visualFaults(ctx context.Context, state events.State) (lines []string) {
	ctx, cancel := context.WithTimeout(ctx, visualTimeout)
	defer cancel()
	defer time.AfterFunc(yieldAfter, v.yield).Stop()
	size, _ := v.settings.screen()
	options := visualOptions{v.settings.Ignore, isPhone(size), slices.ContainsFunc(state.Faults, isMissingStylesheet)}
	var faults []checks.VisualFault
	err := retryNavigation(ctx, func() error { return v.tab.CallWithConsole(ctx, &faults, "visualFaults", options) })
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the page is too large or too busy")
	}
	if err != nil {
		return []string{"visual faults were not looked for: " + err.Error() + `; visual = "off" stops trying`}
	}
	stepNamesCover := slices.ContainsFunc(v.misses, func(f checks.Failure) bool { return strings.Contains(f.Message, " is covered by ") })
	for _, fault := range faults {
		if fault.Kind != "covered" || !stepNamesCover {
			lines = append(lines, shortenQuotes(redact.String(fault.String(), v.target.Secrets)))
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return v.journal.Ignores(v.clean(line)) })
}

// isMissingStylesheet leaves out the sheets of fonts and icons, without which a layout still holds. Material's icons then show as words.
func isMissingStylesheet(f *events.Fault) bool {
	address := strings.ToLower(f.URL)
	isOptional := text.ContainsAny(address, "font", "icon") && !strings.Contains(address, "material")
	return f.Rule == events.Requests && strings.HasPrefix(f.Message, "stylesheet ") && !isOptional
}

// shortenQuotes cuts quotations between words, so that a secret which is masked later is still whole.
func shortenQuotes(line string) string {
	return quotedText().ReplaceAllStringFunc(line, func(marked string) string {
		words := marked[1 : len(marked)-1]
		if len(words) <= visualQuoteWidth {
			return marked
		}
		if end := strings.LastIndexByte(words[:visualQuoteWidth], ' '); end > visualQuoteWidth/3 {
			return quote(words[:end] + "…")
		}
		return marked
	})
}
