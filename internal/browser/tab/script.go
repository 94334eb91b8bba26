package tab

import (
	"cmp"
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
		writeCompact(&joined, string(text))
	}
	return "(() => {\n'use strict';\nif (Symbol.for('verify') in window) return;\nconst {" + builtIns + "} = window;\n" + joined.String() + "install();\n})();"
})

// Warm joins the page script, which the first tab would otherwise wait for.
func Warm() {
	pageScript()
}

// writeCompact drops a script's indentation, and the comments that have lines of their own, because every document parses it.
func writeCompact(out *strings.Builder, script string) {
	isComment := false
	for line := range strings.Lines(script) {
		line = strings.TrimLeft(line, " ")
		isComment = isComment || strings.HasPrefix(line, "/**") && !strings.Contains(line, "*/ ")
		if !isComment && !strings.HasPrefix(line, "//") {
			out.WriteString(line)
		}
		isComment = isComment && !strings.HasSuffix(strings.TrimSpace(line), "*/")
	}
}

// builtIns are saved before the page runs, because pages redefine these names.
const builtIns = "CSS, Element, Event, Map, Promise, Proxy, Set, Text"

// ErrNavigating means that a navigation interrupted a call. Try again.
var ErrNavigating = errors.New("the page was navigating")

// Call runs a function of js/api.js in the current window's top frame.
func (t *Tab) Call(ctx context.Context, result any, function string, args ...any) error {
	return t.Top().Call(ctx, result, function, args...)
}

// CallWithConsole is Call with the functions of the DevTools console, such as getEventListeners, as globals until the first await.
func (t *Tab) CallWithConsole(ctx context.Context, result any, function string, args ...any) error {
	return t.Top().call(ctx, &struct{ Value any }{result}, proto.RuntimeEvaluate{ReturnByValue: true, IncludeCommandLineAPI: true}, function, args)
}

// Call runs a function of js/api.js in the frame, and decodes its return value into result.
func (f Frame) Call(ctx context.Context, result any, function string, args ...any) error {
	return f.call(ctx, &struct{ Value any }{result}, proto.RuntimeEvaluate{ReturnByValue: true}, function, args)
}

// element returns a reference to the element that a function of js/api.js returns.
func (f Frame) element(ctx context.Context, function string, args ...any) (proto.RuntimeRemoteObjectID, error) {
	var object proto.RuntimeRemoteObject
	if err := f.call(ctx, &object, proto.RuntimeEvaluate{}, function, args); err != nil || object.ObjectID != "" {
		return object.ObjectID, err
	}
	return "", ErrNavigating // the page has removed it
}

// noScript is thrown in a document that the page script has not run in: a window's or a frame's first, empty one.
const noScript = "verify: no script"

func callExpression(function string, args []any) (string, error) {
	list, err := json.Marshal(append([]any{}, args...))
	// In an object literal, unlike in JSON, this key would set the prototype.
	literal := strings.NewReplacer(`{"__proto__":`, `{["__proto__"]:`, `,"__proto__":`, `,["__proto__"]:`).Replace(string(list))
	return fmt.Sprintf(`(window[Symbol.for("verify")] ?? (() => { throw %q })()).%s(...%s)`, noScript, function, literal), err
}

func (f Frame) call(ctx context.Context, object any, request proto.RuntimeEvaluate, function string, args []any) error {
	expression, err := callExpression(function, args)
	if err != nil {
		return err
	}
	thrown, err := f.run(ctx, object, request, expression)
	if thrown == noScript {
		thrown, err = f.run(ctx, object, request, pageScript()+expression)
	}
	if thrown != "" {
		return fmt.Errorf("cannot read the page: %s", thrown)
	}
	return err
}

func (f Frame) run(ctx context.Context, object any, request proto.RuntimeEvaluate, expression string) (thrown string, err error) {
	request.Expression, request.UniqueContextID, request.AwaitPromise, request.Silent = expression, f.context, true, true
	data, err := f.tab.Conn.Call(ctx, string(f.target.session), request.ProtoReq(), request)
	if chrome.IsProtocolError(err) {
		return "", ErrNavigating
	} else if err != nil {
		return "", err
	}
	var reply struct {
		Result           json.RawMessage
		ExceptionDetails *proto.RuntimeExceptionDetails
	}
	if err = json.Unmarshal(data, &reply); reply.ExceptionDetails != nil {
		return FirstLine(DescribeException(reply.ExceptionDetails)), nil
	}
	if err = cmp.Or(err, json.Unmarshal(reply.Result, object)); err != nil {
		return "", fmt.Errorf("cannot read the page: %w", err)
	}
	return "", nil
}

// CallInNewDocuments calls a function of js/api.js in each document that the current window loads, until stop is called.
func (t *Tab) CallInNewDocuments(ctx context.Context, function string, args ...any) (stop func(), err error) {
	expression, err := callExpression(function, args)
	if err != nil {
		return nil, err
	}
	session := t.current.Load().session
	added, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: "if (window === window.top) " + expression}.Call(t.Conn.Client(ctx, session))
	if err != nil {
		return nil, err
	}
	return func() { t.Conn.Post(session, proto.PageRemoveScriptToEvaluateOnNewDocument(*added)) }, nil
}

// Evaluate runs an expression in the current window, and awaits its value if that is a promise.
func (t *Tab) Evaluate(ctx context.Context, request proto.RuntimeEvaluate) (*proto.RuntimeEvaluateResult, error) {
	request.Silent = true
	client := t.Client(ctx)
	reply, err := request.Call(client)
	if err == nil && reply.Result != nil && reply.Result.Subtype == proto.RuntimeRemoteObjectSubtypePromise {
		var awaited *proto.RuntimeAwaitPromiseResult
		if awaited, err = (proto.RuntimeAwaitPromise{PromiseObjectID: reply.Result.ObjectID}).Call(client); err == nil {
			reply.Result, reply.ExceptionDetails = awaited.Result, awaited.ExceptionDetails
		}
	}
	if chrome.IsProtocolError(err) || err == nil && reply.Result == nil {
		return nil, ErrNavigating
	}
	return reply, err
}
