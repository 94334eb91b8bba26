package dom

import (
	"context"
	"errors"
	"fmt"

	"github.com/verify/verify/internal/browser/tab"
)

func validateDialog(a action) error {
	switch {
	case a.target != "accept" && a.target != "dismiss":
		return fmt.Errorf(`dialog: %q is not a choice; write "accept" or "dismiss"`, a.target)
	case a.target == "dismiss" && a.With != nil:
		return errors.New(`with: a dismissed dialog takes no text; drop the key, or write dialog = "accept"`)
	default:
		return nil
	}
}

func runDialog(_ context.Context, v *visit, a action) error {
	v.tab.AnswerNext(tab.Answer{Accept: a.target == "accept", Text: a.With, Step: v.step})
	return nil
}

// dialogMisses names the dialog steps whose dialog never came.
func (e *pageEnv) dialogMisses() (misses []miss) {
	unused, answered := e.tab.UnusedAnswers(), 0
	for _, step := range e.settings.Steps {
		if step.Dialog != "" {
			answered++
		}
	}
	advice := "it answers only alert(), confirm() and prompt(), and the page's own dialogs take a click"
	if len(e.journal.State().Dialogs) > answered-len(unused) {
		advice = "one came earlier, so put this step before the one that opens it"
	}
	for _, answer := range unused {
		misses = append(misses, miss{Miss: answer.Step + ": no dialog came; " + advice})
	}
	return misses
}
