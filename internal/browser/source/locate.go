// Package source traces a stack in the browser to a line in the project's files.
package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/place"
)

// Place is a line of source, with its text if that is known.
type Place struct {
	Path string
	Line int
	Text string
}

// Apply returns the failure with this place, and with the line's text unless that looks minified.
func (p Place) Apply(failure checks.Failure) checks.Failure {
	failure.Path, failure.Line = p.Path, p.Line
	if text := strings.TrimSpace(p.Text); text != "" && len(text) <= 200 {
		failure.Detail = append([]string{text}, failure.Detail...)
	}
	return failure
}

// Locator traces the stacks of one page, which must still be open in the tab.
type Locator struct {
	Project
	Tab     *tab.Tab
	Journal *events.Journal
	Origins map[string]checks.Origin
	session proto.TargetSessionID
	maps    map[proto.RuntimeScriptID]sourceMap
}

const maxFrames = 30

// Locate returns the innermost place of a fault's stack that is in the project's own code.
func (l *Locator) Locate(ctx context.Context, fault *events.Fault) Place {
	stack := slices.DeleteFunc(slices.Clone(fault.Stack), func(f events.Frame) bool {
		return place.BrowserLibrary.Matches(f.URL) || urls.IsHTTP(f.URL) && !l.Journal.App.IsFirstParty(f.URL)
	})
	if len(stack) == 0 {
		return Place{}
	}
	// Enabling the debugger reports the page's scripts and their source maps to the journal.
	if l.session != fault.Session {
		l.session, l.maps = fault.Session, nil // each process numbers its own scripts
	}
	_ = l.Tab.Conn.Send(ctx, l.session, proto.DebuggerEnable{}, proto.DebuggerSetSkipAllPauses{Skip: true})
	defer l.Tab.Conn.Send(ctx, l.session, proto.DebuggerDisable{}) //nolint:errcheck // a hung tab is closed
	for _, f := range stack[:min(len(stack), maxFrames)] {
		if at := l.resolve(ctx, f); !place.BrowserLibrary.Matches(at.Path) {
			return at
		}
	}
	return Place{}
}

// resolve maps a frame to its source file, or else to the URL that served it.
func (l *Locator) resolve(ctx context.Context, f events.Frame) Place {
	if !strings.Contains(f.URL, ":") {
		return l.findMapped(Place{Path: f.URL, Line: f.Line}) // already a source path
	}
	script := l.Journal.ScriptAt(f)
	if script != nil && script.SourceMapURL != "" {
		if at, ok := l.sourceMapOf(ctx, script).lookUp(f.Line-script.StartLine, f.Column); ok {
			return l.findMapped(at)
		}
	}
	served := Place{urls.StripQuery(l.Journal.App.Short(f.URL)), f.Line, l.servedLine(ctx, f, script)}
	if strings.TrimSpace(served.Text) == "" {
		return served
	}
	if inProject, found := l.Find(Place{f.URL, f.Line, served.Text}); found {
		return inProject
	}
	if _, found := l.documentAt(f.URL); found {
		return cmp.Or(l.findTemplate(served.Text), served)
	}
	return served
}

func (l *Locator) documentAt(address string) (doc events.Request, found bool) {
	for _, doc := range slices.Backward(l.Journal.State().Documents) {
		if doc.URL == address {
			return doc, true
		}
	}
	return doc, false
}

func (l *Locator) sourceMapOf(ctx context.Context, script *proto.DebuggerScriptParsed) sourceMap {
	if l.maps == nil {
		l.maps = map[proto.RuntimeScriptID]sourceMap{}
	}
	if _, cached := l.maps[script.ScriptID]; !cached {
		l.maps[script.ScriptID] = loadSourceMap(ctx, script.URL, script.SourceMapURL, l.Origins)
	}
	return l.maps[script.ScriptID]
}

// servedLine returns the text of a frame's line. script is nil in a worker, or if the script did not parse.
func (l *Locator) servedLine(ctx context.Context, f events.Frame, script *proto.DebuggerScriptParsed) string {
	if doc, found := l.documentAt(f.URL); found {
		return lineOf(string(doc.Response(ctx, l.Tab).Body), f.Line)
	}
	if script != nil {
		if reply, err := (proto.DebuggerGetScriptSource{ScriptID: script.ScriptID}).Call(l.Tab.Conn.Client(ctx, l.session)); err == nil {
			return lineOf(reply.ScriptSource, f.Line-script.StartLine)
		}
	}
	if scriptName().MatchString(urls.StripQuery(f.URL)) && l.Journal.App.IsFirstParty(f.URL) {
		body, _, _ := urls.Get(ctx, f.URL, l.Origins, tab.MaxBody)
		return lineOf(string(body), f.Line)
	}
	return ""
}

var scriptName = lazyre.New(`\.m?js$`)

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}
