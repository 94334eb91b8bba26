package place

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// PythonFrame captures the path and line of a frame in a Python traceback.
	PythonFrame = pattern.New(`^(?:\| +)?File "(.+)", line (\d+)(?:,? in .+)?$`)
	javaFrame   = pattern.New(`^(?:at )?(?:\S+/)?([\w$.]+)\.[\w$]+\.[^.()]+\((?:([\w$-]+\.\w+):(\d+)|Native Method|Unknown Source|\w+\.java)\)(?: ~?\[.*\])?$`)
	javaLibrary = pattern.New(`^(?:javax?|jdk|sun|com\.sun|junit|kotlinx?|scala|groovy|jakarta|org\.(?:junit|opentest4j|hamcrest|assertj|mockito|testng|apache|gradle|springframework|hibernate|codehaus|scalatest|eclipse)|com\.(?:google|fasterxml))\b`)
	// libraryFrame matches a library frame of Elixir, OCaml or Erlang, whose path looks like one in the project.
	libraryFrame = pattern.New(`^\((?:elixir|ex_unit|mix|stdlib|kernel|erts)(?: [\d.]+)?\) |^(?:Raised at|Re-raised at|Called from) (?:Stdlib|Alcotest|OUnit|Lwt)|^(?:package|dart):\w+(?:-patch)? {2,}\S|^in call from eunit_|^:\w+\.\w+\(.*\)$`)

	// placeFrames capture the path and the line.
	placeFrames = []*pattern.Pattern{
		pattern.New(`^(?:at )?[\w$]+\.[\w$<>]+\(([\w$]+\.(?:java|kt|scala|groovy)):(\d+)\)$`),               // Java's default package
		pattern.New("^(?:# +|from )?(.+?):(\\d+):in [`'][^']*'$"),                                           // Ruby
		pattern.New(`^#\d+ (.+?)\((\d+)\): `),                                                               // PHP
		pattern.New(`^#\d+ +(?:0x[0-9a-f]+ in )?.* (\S+?):(\d+)(?::\d+)?(?: \(\S+\))?$`),                    // sanitizers
		pattern.New(`^at .+\) in (.+):(?:line )?(\d+)$`),                                                    // .NET
		pattern.New(`^(?:at )?[^\s(:][^(:]*(?:node:\S+)? \((.+?):(\d+):\d+\),?(?: \{)?$`),                   // V8
		pattern.New(`^at (?:async )?(\S*[/\\].*?|\S+?):(\d+)(?::\d+)?,?(?: \{)?$`),                          // V8 without a function, Rust
		pattern.New(`^at .+? \((.+?):(\d+)(?::\d+)?\)(?: \{)?$`),                                            // any other "at name (path:line)"
		pattern.New(`^[❯›] (?:[^/]+ )??(\S*/.*?|\S+?):(\d+):\d+$`),                                          // Vitest, AVA
		pattern.New(`^\(?(?:from function .* )?in (?:test )?file (.+), line (\d+)[,)]$`),                    // Bats
		pattern.New(`^(?:\([\w .-]+\) )?(\S+\.exs?):(\d+): (?:(?:[\w.]+ )?\([\w ]+\)|.*\w[?!]?/\d+)$`),      // Elixir
		pattern.New(`^(\S+\.dart) (\d+)(?::\d+)?  +\S`),                                                     // Dart
		pattern.New(`^\d+ {2,}(\S+\.php):(\d+)$`),                                                           // Pest
		pattern.New(`^(\S+\.lua):(\d+): in `),                                                               // Lua
		pattern.New(`^at (.+) line (\d+)\.?$`),                                                              // Perl
		pattern.New(`^(\S+\.zig):(\d+):\d+: 0x[0-9a-f]+ in `),                                               // Zig
		pattern.New(`^(?:Raised at|Re-raised at|Called from) .*file "(.+)"(?: \(inlined\))?, lines? (\d+)`), // OCaml
		pattern.New(`^in (?:function|call from) \S+ \((\S+), line (\d+)\)$`),                                // Erlang
		pattern.New(`^[\w.<>/$]*@(\S+?):(\d+):\d+$`),                                                        // Firefox, Safari
		pattern.New(`^(?:(?:==|by|at)\S* +)+0x[0-9A-F]+: .*\((\S+):(\d+)\)$`),                               // Valgrind
	}
	// PlacelessFrame matches a frame without a file and line.
	PlacelessFrame = pattern.OneOf(
		`at (?:.*\(.*\)|<\w+>|[\w.]+ ?<anonymous>)(?: \{)?$`,    // V8, Java
		`(?:new |async )?[\w.]+ \((?:<anonymous>|index \d+)\)$`, // V8, in Node's TAP
		`node:\S+$`,                       // Node
		`#\d+ (?:\{main\}|0x|\[internal)`, // PHP, sanitizers
		`\d+: +(?:0x[0-9a-f]+ - )?(?:<.*|\S+::\S.*|_\w+|main|rust_begin_unwind)$`, // Rust
		`\.\.\. \d+ (?:more|common frames|lines matching|levels)`,                 // Java, Node
		`\.\.\.\d+ frames elided`, // Go
		`\[\.\.\.\]$`,             // JUnit
	)
	// Arrow captures the path, line and column above a source excerpt, as in rustc's "--> src/lib.rs:3:9".
	Arrow = pattern.New(`^(?:--> |[╭┌,][─-]+ ?\[? ?|Location: )(.+?):(\d+)(?::(\d+))?(?: ?\])?$`)
	// frameDecoration matches what Go, PHPUnit and RSpec print around a place that is alone on its line.
	frameDecoration = pattern.New(`^(?:# |⨯ |(?:At )?[Ff]ile: |Error Trace:\s+|thrown in )|(?: \+0x[0-9a-f]+.*| \(0x[0-9a-f]+\))$`)
)

// Frame parses a line that is a stack frame. The place is empty if the frame cannot be in the project.
func Frame(s string) (at Place, ok bool) {
	at, ok = parseFrame(s)
	if strings.HasPrefix(at.Path, `"`) {
		return Place{}, ok // EJS gives the lines of its compiled code
	}
	if at.Path != "" {
		at.Frame = s
	}
	return at, ok
}

func parseFrame(s string) (at Place, ok bool) {
	if len(s) > 1000 {
		return Place{}, false
	}
	if m := PythonFrame.Find(s); m != nil {
		return At(m[1], m[2]), true
	}
	if m := javaFrame.Find(s); m != nil {
		if m[2] == "" || javaLibrary.Matches(m[1]) {
			return Place{}, true
		}
		dir := strings.ReplaceAll(m[1], ".", "/")
		return Place{Path: path.Join(dir, m[2]), Line: text.Number(m[3]), Scope: dir}, true
	}
	if libraryFrame.Matches(s) {
		return Place{}, true
	}
	for _, form := range placeFrames {
		if m := form.Find(s); m != nil && (strings.ContainsAny(m[1], "./:") || m[1] == "-e") {
			return At(m[1], m[2]), true
		}
	}
	if at, _, rest, ok := Cut(frameDecoration.Replace(s, "")); ok && (rest == "" || rest == ":") {
		return at, true
	}
	return Place{}, PlacelessFrame.Matches(s)
}

// IsFrame reports whether a line is a stack frame.
func IsFrame(s string) bool {
	_, ok := Frame(s)
	return ok
}
