package dom

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/web"
)

// expect waits until all the assertions hold at once.
func (v *visit) expect(ctx context.Context, assertions []Assertion) error {
	if len(assertions) == 0 {
		return nil
	}
	return v.poll(ctx, func() (misses []miss, err error) {
		if err := v.tab.call(ctx, &misses, "expect", assertions); err != nil {
			return nil, err
		}
		for _, a := range assertions {
			if a.URL != "" {
				// Being on the wrong page explains every other miss.
				misses = slices.Insert(misses, 0, v.urlMiss(a.URL))
			}
			if a.JS != "" {
				m, err := v.jsMiss(ctx, a.JS)
				if err != nil {
					return nil, err
				}
				misses = append(misses, m)
			}
		}
		return misses, nil
	})
}

func (v *visit) urlMiss(want string) miss {
	at := v.journal.state().location
	if at == nil {
		at = v.address
	}
	if isAt(at, want, v.address, v.target.BaseURL) {
		return miss{}
	}
	return miss{Miss: fmt.Sprintf("url is %s, want %s", v.app.short(at.String()), want)}
}

// isAt compares whole paths, so that /login?next=/account is not /account. A
// star stands for one segment. The query and the fragment count as far as they
// are given. Anything but a path or a URL need only occur.
func isAt(at *url.URL, want string, home *url.URL, baseURL string) bool {
	wanted, err := home.Parse(want)
	if err != nil || !strings.HasPrefix(want, "/") && !isWeb(want) {
		return strings.Contains(at.String(), want)
	}
	for key, values := range wanted.Query() {
		if !slices.Equal(at.Query()[key], values) {
			return false
		}
	}
	paths := []string{wanted.Path}
	if underBase, err := web.Address(baseURL, want); err == nil {
		paths = append(paths, underBase.Path)
	}
	return web.SameOrigin(at, wanted) && (wanted.Fragment == "" || wanted.Fragment == at.Fragment) &&
		slices.ContainsFunc(paths, func(pattern string) bool { return matchesPath(pattern, at.Path) })
}

func matchesPath(pattern, actual string) bool {
	pattern, actual = strings.TrimSuffix(pattern, "/"), strings.TrimSuffix(actual, "/")
	matches, _ := path.Match(pattern, actual)
	return pattern == actual || matches
}

// comparison finds the side of an expression whose value explains a miss.
var comparison = lazyre.New(`^([^;=&|]+?)\s*(?:[=!]==?|[<>]=?)\s*(?:[-\w.]+|"[^"]*"|'[^']*')\s*$`)

func (v *visit) jsMiss(ctx context.Context, expression string) (miss, error) {
	name := "js `" + shorten(strings.Join(strings.Fields(expression), " "), quoteWidth) + "`"
	reply, err := v.evaluate(ctx, proto.RuntimeEvaluate{Expression: expression, ReplMode: true})
	switch {
	case errors.Is(err, context.DeadlineExceeded) && len(v.misses) == 0:
		v.record([]miss{{Miss: name + " gave no value in time"}})
		return miss{}, err
	case err != nil:
		return miss{}, err
	case reply.ExceptionDetails != nil:
		cause := firstLine(thrown(reply.ExceptionDetails))
		return miss{Miss: name + " threw " + cause, Final: strings.HasPrefix(cause, "SyntaxError") && !strings.Contains(cause, "JSON")}, nil
	case reply.Result.Type == proto.RuntimeRemoteObjectTypeFunction && isFunctionLiteral().MatchString(expression):
		return miss{Miss: name + " is a function, which would always pass; write the expression alone", Final: true}, nil
	case isTruthy(reply.Result):
		return miss{}, nil
	}
	text := name + " is " + literal(reply.Result)
	if m := comparison().FindStringSubmatch(expression); m != nil {
		if side, err := v.evaluate(ctx, proto.RuntimeEvaluate{Expression: m[1], ThrowOnSideEffect: true}); err == nil && side.ExceptionDetails == nil {
			text += "; its left side is " + literal(side.Result)
		}
	}
	return miss{Miss: text}, nil
}

var isFunctionLiteral = lazyre.New(`^\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>|\w+\s*=>)`)

// evaluate runs the user's expression, and awaits its value.
func (v *visit) evaluate(ctx context.Context, request proto.RuntimeEvaluate) (*proto.RuntimeEvaluateResult, error) {
	request.Silent = true
	reply, err := request.Call(v.tab.caller(ctx))
	if err == nil && reply.Result != nil && reply.Result.Subtype == proto.RuntimeRemoteObjectSubtypePromise {
		var awaited *proto.RuntimeAwaitPromiseResult
		if awaited, err = (proto.RuntimeAwaitPromise{PromiseObjectID: reply.Result.ObjectID}).Call(v.tab.caller(ctx)); err == nil {
			reply.Result, reply.ExceptionDetails = awaited.Result, awaited.ExceptionDetails
		}
	}
	if isRefusal(err) || err == nil && reply.Result == nil {
		return nil, errBetweenPages
	}
	return reply, err
}

func isTruthy(o *proto.RuntimeRemoteObject) bool {
	if o.Type == proto.RuntimeRemoteObjectTypeString {
		return o.Value.Str() != ""
	}
	return !slices.Contains([]string{"undefined", "null", "false", "0", "-0", "0n", "NaN"}, describe(o))
}

func literal(o *proto.RuntimeRemoteObject) string {
	if o.Type == proto.RuntimeRemoteObjectTypeString {
		return mark(o.Value.Str())
	}
	return firstLine(describe(o))
}
