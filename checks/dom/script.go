package dom

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"
)

//go:embed js/*.js
var scripts embed.FS

// pageScript joins the files into one scope. api.js comes last, since it uses the others.
var pageScript = sync.OnceValue(func() string {
	const entry = "js/api.js"
	names, _ := fs.Glob(scripts, "js/*.js")
	names = append(slices.DeleteFunc(names, func(name string) bool { return name == entry }), entry)
	var joined strings.Builder
	for _, name := range names {
		source, _ := scripts.ReadFile(name)
		joined.Write(source)
	}
	return "(() => {\n'use strict';\nconst {" + builtIns + "} = window;\n" + joined.String() + "})();"
})

// builtIns are names that the script uses, and that pages give to things of their own.
const builtIns = "CSS, Element, Event, Map, Promise, Proxy, Set, Text"

// errBetweenPages is the passing trouble of a call that met a navigation.
var errBetweenPages = errors.New("the page was navigating")

// call runs a function of js/api.js in the page, and decodes what it gives.
func (t *tab) call(ctx context.Context, result any, function string, args ...any) error {
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	request := proto.RuntimeEvaluate{
		Expression:    fmt.Sprintf(`window[Symbol.for("verify")].%s(...%s)`, function, list),
		ReturnByValue: true, AwaitPromise: true, Silent: true,
	}
	data, err := t.connection.Call(ctx, string(t.id), request.ProtoReq(), request)
	if isRefusal(err) {
		return errBetweenPages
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
		return fmt.Errorf("cannot read the page: %s", firstLine(thrown(reply.ExceptionDetails)))
	}
	return nil
}
