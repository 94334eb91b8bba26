package tab

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
)

//go:embed js
var scripts embed.FS

// pageScript joins the files into one scope. The subfolders come last, because they add themselves to tables.
var pageScript = sync.OnceValue(func() string {
	base, _ := fs.Glob(scripts, "js/*.js")
	rules, _ := fs.Glob(scripts, "js/*/*.js")
	var joined strings.Builder
	for _, name := range append(base, rules...) {
		text, _ := scripts.ReadFile(name)
		joined.Write(text)
	}
	return "(() => {\n'use strict';\nconst {" + builtIns + "} = window;\n" + joined.String() + "install();\n})();"
})

// builtIns are saved before the page runs, because pages redefine these names.
const builtIns = "CSS, Element, Event, Map, Promise, Proxy, Set, Text"

// ErrNavigating means that a navigation interrupted a call. Try again.
var ErrNavigating = errors.New("the page was navigating")

// Call runs a function of js/api.js in the page, and decodes its return value into result.
func (t *Tab) Call(ctx context.Context, result any, function string, args ...any) error {
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	request := proto.RuntimeEvaluate{
		Expression:    fmt.Sprintf(`window[Symbol.for("verify")].%s(...%s)`, function, list),
		ReturnByValue: true, AwaitPromise: true, Silent: true,
	}
	data, err := t.Conn.Call(ctx, string(t.session), request.ProtoReq(), request)
	if chrome.IsProtocolError(err) {
		return ErrNavigating
	} else if err != nil {
		return err
	}
	reply := struct {
		Result           struct{ Value any }
		ExceptionDetails *proto.RuntimeExceptionDetails
	}{}
	reply.Result.Value = result
	if err := json.Unmarshal(data, &reply); err != nil {
		return fmt.Errorf("cannot read the page: %w", err)
	}
	if reply.ExceptionDetails != nil {
		return fmt.Errorf("cannot read the page: %s", FirstLine(DescribeException(reply.ExceptionDetails)))
	}
	return nil
}

// Evaluate runs an expression, and awaits its value if that is a promise.
func (t *Tab) Evaluate(ctx context.Context, request proto.RuntimeEvaluate) (*proto.RuntimeEvaluateResult, error) {
	request.Silent = true
	reply, err := request.Call(t.Client(ctx))
	if err == nil && reply.Result != nil && reply.Result.Subtype == proto.RuntimeRemoteObjectSubtypePromise {
		var awaited *proto.RuntimeAwaitPromiseResult
		if awaited, err = (proto.RuntimeAwaitPromise{PromiseObjectID: reply.Result.ObjectID}).Call(t.Client(ctx)); err == nil {
			reply.Result, reply.ExceptionDetails = awaited.Result, awaited.ExceptionDetails
		}
	}
	if chrome.IsProtocolError(err) || err == nil && reply.Result == nil {
		return nil, ErrNavigating
	}
	return reply, err
}
