package parse

import (
	"path"
	"strings"
)

var (
	// Python lists the innermost frame last.
	pythonFrame = re(`^(?:\| +)?File "(.+)", line (\d+)(?:,? in .+)?$`)
	javaFrame   = re(`^(?:at )?(?:\S+/)?([\w$.]+)\.[\w$]+\.[^.()]+\((?:([\w$-]+\.\w+):(\d+)|Native Method|Unknown Source|\w+\.java)\)(?: ~?\[.*\])?$`)
	// A class in the default package has no scope.
	bareJavaFrame = re(`^(?:at )?[\w$]+\.[\w$<>]+\(([\w$]+\.(?:java|kt|scala|groovy)):(\d+)\)$`)
	javaLibrary   = re(`^(?:javax?|jdk|sun|com\.sun|junit|kotlinx?|scala|groovy|jakarta|org\.(?:junit|opentest4j|hamcrest|assertj|mockito|testng|apache|gradle|springframework|hibernate|codehaus|scalatest|eclipse)|com\.(?:google|fasterxml))\b`)
	// libraryFrame is one of Elixir, OCaml or Erlang, whose libraries' paths look like the project's.
	libraryFrame = re(`^\((?:elixir|ex_unit|mix|stdlib|kernel|erts)(?: [\d.]+)?\) |^(?:Raised at|Re-raised at|Called from) (?:Stdlib|Alcotest|OUnit|Lwt)|^in call from eunit_`)

	// Frames whose groups are the path and the line.
	placeFrames = []*pattern{
		re("^(?:# +|from )?(.+?):(\\d+):in [`'][^']*'$"),                         // Ruby
		re(`^#\d+ (.+?)\((\d+)\): `),                                             // PHP
		re(`^#\d+ +(?:0x[0-9a-f]+ in )?.* (\S+?):(\d+)(?::\d+)?(?: \(\S+\))?$`),  // sanitizers
		re(`^at .+ in (.+):line (\d+)$`),                                         // .NET
		re(`^(?:at )?[^\s(:][^(:]*(?:node:\S+)? \((.+?):(\d+):\d+\),?(?: \{)?$`), // V8
		re(`^at (?:async )?(\S*[/\\].*?|\S+?):(\d+)(?::\d+)?,?(?: \{)?$`),        // V8 without a function, Rust
		re(`^at .+? \((.+?):(\d+)(?::\d+)?\)(?: \{)?$`),
		re(`^[❯›] (?:[^/]+ )??(\S*/.*?|\S+?):(\d+):\d+$`),                                          // Vitest, AVA
		re(`^\(?(?:from function .* )?in (?:test )?file (.+), line (\d+)[,)]$`),                    // Bats
		re(`^(?:\([\w .-]+\) )?(\S+\.exs?):(\d+): (?:\([\w ]+\)|.*\w[?!]?/\d+)$`),                  // Elixir
		re(`^(\S+\.lua):(\d+): in `),                                                               // Lua
		re(`^at (.+) line (\d+)\.?$`),                                                              // Perl
		re(`^(\S+\.zig):(\d+):\d+: 0x[0-9a-f]+ in `),                                               // Zig
		re(`^(?:Raised at|Re-raised at|Called from) .*file "(.+)"(?: \(inlined\))?, lines? (\d+)`), // OCaml
		re(`^in (?:function|call from) \S+ \((\S+), line (\d+)\)$`),                                // Erlang
		re(`^[\w.<>/$]*@(\S+?):(\d+):\d+$`),                                                        // Firefox, Safari
		re(`^(?:(?:==|by|at)\S* +)+0x[0-9A-F]+: .*\((\S+):(\d+)\)$`),                               // Valgrind
	}
	// Frames that name no line of a file.
	placelessFrame = oneOf(
		`at (?:.*\(.*\)|<\w+>|[\w.]+ ?<anonymous>)(?: \{)?$`,
		`(?:new |async )?[\w.]+ \((?:<anonymous>|index \d+)\)$`,
		`node:\S+$`,
		`#\d+ (?:\{main\}|0x|\[internal)`,
		`\d+: +(?:0x[0-9a-f]+ - )?(?:<.*|\S+::\S.*|_\w+|main|rust_begin_unwind)$`,
		`\.\.\. \d+ (?:more|common frames|lines matching|levels)`,
		`\.\.\.\d+ frames elided`,
		`\[\.\.\.\]$`,
	)
	// A place alone on its line, as in Go, PHPUnit and RSpec.
	frameDecoration = re(`^(?:# |⨯ |(?:At )?[Ff]ile: |Error Trace:\s+|thrown in )|(?: \+0x[0-9a-f]+.*| \(0x[0-9a-f]+\))$`)
)

// frameOf reads a line that is nothing but a frame of a stack trace. The place
// is empty for a frame that cannot be the project's.
func frameOf(text string) (at place, ok bool) {
	if len(text) > 1000 {
		return place{}, false
	}
	if m := pythonFrame.find(text); m != nil {
		return place{path: m[1], line: number(m[2])}, true
	}
	if m := javaFrame.find(text); m != nil {
		if m[2] == "" || javaLibrary.matches(m[1]) {
			return place{}, true
		}
		folder := strings.ReplaceAll(m[1], ".", "/")
		return place{path: path.Join(folder, m[2]), line: number(m[3]), scope: folder}, true
	}
	if m := bareJavaFrame.find(text); m != nil {
		return place{path: m[1], line: number(m[2])}, true
	}
	if libraryFrame.matches(text) {
		return place{}, true
	}
	for _, form := range placeFrames {
		if m := form.find(text); m != nil && (strings.ContainsAny(m[1], "./:") || m[1] == "-e") {
			return place{path: m[1], line: number(m[2])}, true
		}
	}
	if at, _, rest, ok := cutPlace(frameDecoration.replace(text, "")); ok && (rest == "" || rest == ":") {
		return at, true
	}
	return place{}, placelessFrame.matches(text)
}

func isFrame(text string) bool {
	_, ok := frameOf(text)
	return ok
}

var (
	// codeLine is a numbered line of source, or the gutter beside one.
	codeLine       = re(`^(?:(?:(?:>|=>|❯|→|➜) *)?\d+(?: +\d+)? *[|│▕]|[|│·╵](?: *$| +[\^~─┬╰│|-])|(?:=> +)?\d+:(?:  | *$))`)
	numberedSource = re(`^(?:=> +)?\d+:(?: |$)`)
	markedLine     = re(`^(?:>|=>|❯|→|➜) *\d+ *[|│▕:](.*)`)
	caretLine      = re(`^[~^]*\^[~^ ]*$|^~{2,}$`)
	rulerLine      = re(`^(?:[-=_*~#─━═⎯—―✀+|│╭╮╰╯┌┐└┘. ]{3,}|[╷─━│}\])]+[,;:]?)$`)
	// goCall is the line that stands above each place in a goroutine's stack.
	goCall = re(`^(?:created by \S+(?: in goroutine \d+)?|[\w./@~%-]+(?:\.[\w.()*\[\]{}·-]+)?\(.*\))$`)
)
