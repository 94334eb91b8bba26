package events

import (
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

// Frame is a stack frame in a script as it was served. Lines and columns count from 1.
type Frame struct {
	URL          string
	Line, Column int
	function     string
}

func framesOf(trace *proto.RuntimeStackTrace) (frames []Frame) {
	if trace == nil {
		return nil
	}
	for _, f := range trace.CallFrames {
		if f != nil && f.URL != "" {
			frames = append(frames, Frame{f.URL, f.LineNumber + 1, f.ColumnNumber + 1, f.FunctionName})
		}
	}
	return frames
}

var stackLine = lazyre.New(`^\s+at (?:async )?(?:(?:.*? \()?(.+):(\d+):(\d+)\)?$)?`)

// CodeFrameLine matches a line of the source excerpt in a compiler's error, such as "> 2 | let a", or of its border.
var CodeFrameLine = lazyre.New(`(?m)^[ >]*(?:\d* *[|│]|[╭╰─]).*$|^ *[╷╵]$`)

// SplitStack separates V8's stack frames from the rest of a text.
func SplitStack(s string) (message string, stack []Frame) {
	const maxText = 20000
	var kept []string
	for line := range strings.SplitSeq(tab.Truncate(s, maxText), "\n") {
		m := stackLine().FindStringSubmatch(line)
		if m == nil {
			kept = append(kept, line)
		} else if m[1] != "" && !strings.Contains(m[1], "<anonymous>") {
			stack = append(stack, Frame{URL: m[1], Line: text.Number(m[2]), Column: text.Number(m[3])})
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), stack
}

// ScriptAt finds a frame's script, once the debugger is on. It compares positions, because inline scripts share their page's URL.
func (j *Journal) ScriptAt(f Frame) (found *proto.DebuggerScriptParsed) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, script := range j.scripts[f.URL] {
		if script.StartLine < f.Line && f.Line <= script.EndLine+1 && (found == nil || script.StartLine+1 < f.Line || script.StartColumn < f.Column) {
			found = script
		}
	}
	return found
}
