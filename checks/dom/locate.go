package dom

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// place is a line of source, with its text where that is known.
type place struct {
	path string
	line int
	text string
}

// mark gives a failure the place, and the line's text unless that is minified.
func (p place) mark(failure checks.Failure) checks.Failure {
	failure.Path, failure.Line = p.path, p.line
	if text := strings.TrimSpace(p.text); text != "" && len(text) <= 200 {
		failure.Detail = append([]string{text}, failure.Detail...)
	}
	return failure
}

var libraryCode = lazyre.New(`node_modules|/\.vite/|/@vite/|/@react-refresh|\[turbopack\]|/turbopack-|webpack/(?:runtime|bootstrap)|^about:`)

const maxFrames = 30

// locate gives the innermost place in a stack that is the project's own.
func (v *visit) locate(ctx context.Context, stack []frame) place {
	stack = slices.DeleteFunc(slices.Clone(stack), func(f frame) bool {
		return libraryCode().MatchString(f.url) || isWeb(f.url) && !v.app.isNear(f.url)
	})
	if len(stack) == 0 {
		return place{}
	}
	// The debugger lists the page's scripts, and knows their text and source maps.
	_ = v.tab.send(ctx, proto.DebuggerEnable{})
	_ = v.tab.send(ctx, proto.DebuggerSetSkipAllPauses{Skip: true})
	defer v.tab.send(ctx, proto.DebuggerDisable{}) //nolint:errcheck // a hung tab is dropped
	for _, f := range stack[:min(len(stack), maxFrames)] {
		if at := v.original(ctx, f); !libraryCode().MatchString(at.path) {
			return at
		}
	}
	return place{}
}

// original follows a frame to the file that was written. Where there is none to
// be found, the place is the address that served it.
func (v *visit) original(ctx context.Context, f frame) place {
	if !strings.Contains(f.url, ":") {
		return v.files.findMapped(place{path: f.url, line: f.line}) // it names a source already
	}
	script := v.journal.scriptAt(f)
	if script != nil {
		if at, ok := v.sourceMap(ctx, script).lookUp(f.line-script.StartLine, f.column); ok {
			return v.files.findMapped(at)
		}
	}
	served := place{withoutQuery(v.app.short(f.url)), f.line, v.lineAt(ctx, f, script)}
	if strings.TrimSpace(served.text) == "" {
		return served
	}
	if inProject, found := v.files.find(place{f.url, f.line, served.text}); found {
		return inProject
	}
	if v.journal.state().document.url == f.url {
		return cmp.Or(v.files.findTemplate(served.text), served)
	}
	return served
}

// lineAt gives a frame's line as it was served. The debugger knows no script
// that failed to parse, and none of a worker.
func (v *visit) lineAt(ctx context.Context, f frame, script *proto.DebuggerScriptParsed) string {
	if doc := v.journal.state().document; doc.url == f.url {
		return lineOf(string(v.response(ctx, doc).Body), f.line)
	}
	if script != nil {
		if source, err := (proto.DebuggerGetScriptSource{ScriptID: script.ScriptID}).Call(v.tab.caller(ctx)); err == nil {
			return lineOf(source.ScriptSource, f.line-script.StartLine)
		}
	}
	if scriptName().MatchString(withoutQuery(f.url)) && v.app.isNear(f.url) {
		return lineOf(string(download(ctx, f.url)), f.line)
	}
	return ""
}

var scriptName = lazyre.New(`\.m?js$`)

// scriptAt finds a frame's script. The inline scripts of a page share its address.
func (j *journal) scriptAt(f frame) (found *proto.DebuggerScriptParsed) {
	j.change(func() {
		for _, script := range j.scripts[f.url] {
			if script.StartLine < f.line && f.line <= script.EndLine+1 && (found == nil || script.StartLine+1 < f.line || script.StartColumn < f.column) {
				found = script
			}
		}
	})
	return found
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}
