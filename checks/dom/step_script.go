package dom

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
)

// runJS runs a script once, and awaits its value.
func runJS(ctx context.Context, v *visit, a action) error {
	reply, err := v.tab.Evaluate(ctx, proto.RuntimeEvaluate{Expression: a.target, ReplMode: true, UserGesture: true})
	switch {
	case errors.Is(err, tab.ErrNavigating):
		return nil // the script has left the page, or closed its tab
	case err != nil:
		return err
	case reply.ExceptionDetails != nil:
		return v.failStep("the script threw " + tab.FirstLine(tab.DescribeException(reply.ExceptionDetails)))
	case reply.Result.Type == proto.RuntimeRemoteObjectTypeFunction && functionLiteral().MatchString(a.target):
		return v.failStep("the script is a function that nothing calls; write its body alone")
	default:
		return nil
	}
}
