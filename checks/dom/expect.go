package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/web"
)

// expect waits until all the assertions hold at once.
func (v *visit) expect(ctx context.Context, assertions []Assertion) error {
	if len(assertions) == 0 {
		return nil
	}
	return v.poll(ctx, func() ([]miss, error) { return v.assert(ctx, assertions) })
}

// assert tries the assertions once.
func (v *visit) assert(ctx context.Context, assertions []Assertion) (misses []miss, err error) {
	if len(assertions) == 0 {
		return nil, nil
	}
	if misses, err = v.elementMisses(ctx, assertions); err != nil {
		return nil, err
	}
	for _, a := range assertions {
		if a.URL != "" {
			// First, because being on the wrong page explains the other misses.
			misses = slices.Insert(misses, 0, v.urlMiss(a.URL))
		}
		if a.JS != "" {
			m, err := jsMiss(ctx, v.tab, a.JS)
			if errors.Is(err, context.DeadlineExceeded) && len(v.misses) == 0 {
				v.setMisses(m)
			}
			if err != nil {
				return nil, err
			}
			misses = append(misses, m)
		}
	}
	return misses, nil
}

// elementMisses returns a miss for each assertion. Those of the top frame are tried in one call, and so at one moment.
func (v *visit) elementMisses(ctx context.Context, assertions []Assertion) (misses []miss, err error) {
	inTop, inFrames := slices.Clone(assertions), map[int]miss{}
	for i, a := range assertions {
		frame, rest, err := v.tab.Locate(ctx, a.Selector)
		if err == nil && frame.Path != "" {
			inTop[i] = Assertion{Title: a.Title}
			a.Selector, a.Title = rest, ""
			inFrames[i], err = frameMiss(ctx, frame, a)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := v.tab.Call(ctx, &misses, "expect", inTop); err != nil {
		return nil, err
	}
	for i := range misses {
		misses[i] = cmp.Or(misses[i], inFrames[i])
	}
	return misses, nil
}

func frameMiss(ctx context.Context, frame tab.Frame, a Assertion) (miss, error) {
	switch {
	case frame.Hidden != "" && a.needsVisibleMatch():
		return hiddenFrameMiss(frame), nil
	case frame.Hidden != "" && a.Hidden:
		a.Hidden, a.Min = false, cmp.Or(a.Min, new(0)) // only the counts are left to judge
	}
	var misses [1]miss
	err := frame.Call(ctx, &misses, "expect", []Assertion{a})
	return inFrame(frame, misses[0]), err
}

func hiddenFrameMiss(frame tab.Frame) miss {
	return miss{Miss: fmt.Sprintf("%s is hidden (%s)", frame.Path, frame.Hidden)}
}

// inFrame names the frame in a miss, unless it is a top frame.
func inFrame(frame tab.Frame, m miss) miss {
	if m.Miss != "" && frame.Path != "" {
		m.Miss = "in " + frame.Path + ": " + m.Miss
	}
	return m
}

func (e *pageEnv) urlMiss(want string) miss {
	at := cmp.Or(e.journal.State().Location, e.address)
	if matchesURL(at, want, e.address, e.target.BaseURL) {
		return miss{}
	}
	return miss{Miss: fmt.Sprintf("url is %s, want %s", e.app.Short(at.String()), want)}
}

// matchesURL compares whole paths, so /login?next=/account does not match /account.
// A star matches one segment. Only the query keys and fragment in want are compared.
// If want is neither a path nor a URL, it need only be a substring.
func matchesURL(at *url.URL, want string, home *url.URL, baseURL string) bool {
	wanted, err := home.Parse(want)
	if err != nil || !strings.HasPrefix(want, "/") && !urls.IsHTTP(want) {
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

// comparison captures the left side of an expression such as a.length == 3, whose value explains a miss.
var comparison = lazyre.New(`^([^;=&|]+?)\s*(?:[=!]==?|[<>]=?)\s*(?:[-\w.]+|"[^"]*"|'[^']*')\s*$`)

func jsMiss(ctx context.Context, t *tab.Tab, expression string) (miss, error) {
	name := "js `" + tab.Truncate(strings.Join(strings.Fields(expression), " "), quoteWidth) + "`"
	reply, err := t.Evaluate(ctx, proto.RuntimeEvaluate{Expression: expression, ReplMode: true})
	switch {
	case err != nil:
		return miss{Miss: name + " gave no value in time"}, err
	case reply.ExceptionDetails != nil:
		cause := tab.FirstLine(tab.DescribeException(reply.ExceptionDetails))
		return miss{Miss: name + " threw " + cause, Final: strings.HasPrefix(cause, "SyntaxError") && !strings.Contains(cause, "JSON")}, nil
	case reply.Result.Type == proto.RuntimeRemoteObjectTypeFunction && functionLiteral().MatchString(expression):
		return miss{Miss: name + " is a function, which would always pass; write the expression alone", Final: true}, nil
	case isTruthy(reply.Result):
		return miss{}, nil
	}
	text := name + " is " + formatValue(reply.Result)
	if m := comparison().FindStringSubmatch(expression); m != nil {
		if side, err := t.Evaluate(ctx, proto.RuntimeEvaluate{Expression: m[1], ThrowOnSideEffect: true}); err == nil && side.ExceptionDetails == nil {
			text += "; its left side is " + formatValue(side.Result)
		}
	}
	return miss{Miss: text}, nil
}

var functionLiteral = lazyre.New(`^\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>|\w+\s*=>)`)

func isTruthy(o *proto.RuntimeRemoteObject) bool {
	if o.Type == proto.RuntimeRemoteObjectTypeString {
		return o.Value.Str() != ""
	}
	return !slices.Contains([]string{"undefined", "null", "false", "0", "-0", "0n", "NaN"}, tab.Describe(o))
}

func formatValue(o *proto.RuntimeRemoteObject) string {
	if o.Type == proto.RuntimeRemoteObjectTypeString {
		return quote(o.Value.Str())
	}
	return tab.FirstLine(tab.Describe(o))
}
