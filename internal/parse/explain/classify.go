package explain

import (
	"slices"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// Exception matches the first line of an exception or a panic, such as "KeyError: 'id'".
	Exception = pattern.New(`^(?:error: )?(?:Uncaught |Unhandled )?(?:[\w.$\\]|::)*(?:Error|Exception|Failure|Failed|Exit|Interrupt)\w*(?: \[\w+\])?(?:: ?|$)|^(?:panic|fatal error):(?: |$)`)
	// StatedError matches a line that labels itself an error, such as "error: ..." or "FAIL ...".
	StatedError = pattern.New(`^\W{0,3}(?:(?i:error|fatal|fail(?:ed|ure)?|assert\w*)\b|E +\S)|^[✗✘✖×⨯❌]|\b(?:FAIL(?:ED)?|ERROR|FATAL)\b|: (?:fatal )?error(?:[:[]| [A-Z]+\d)`)
	// FailureWord matches the words that tools commonly use for a failure.
	FailureWord   = pattern.New(`(?i)\b(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|assert\w*|(?:un)?expected|mismatch\w*|cannot|can't|could(?: not|n't)|unable|invalid|undefined|not (?:found|defined|met|ok|equal|allowed)|no such|missing|denied|refused|timed? ?out|abort(?:ed|ing)?|segmentation|violat\w+|exceed\w+|unknown|unsupported|unrecognized|already (?:in use|running|exists)|must|should|want|got)\b|[a-z](?:Error|Exception)\b|[✗✘✖×⨯❌]| at \S+:\d+\.$`)
	labelledValue = pattern.New(`^(?i:(?:expected|actual|received|got|want(?:ed)?|left|right|but|obtained|found|result|which is|value of|have)\b[\w ]{0,24}:)`)
	minorWord     = pattern.New(`(?i)\b(?:warn(?:ing)?|deprecat\w+|info|debug|notice)\b|\b(?:0|no) (?:errors?|fail\w+)\b`)
	passLine      = pattern.New(`^(?:[✓✔√] |ok\b|PASS\b|\[ *(?:OK|PASS(?:ED)?) *\]|\(pass\) |No syntax errors detected|[.·•]+$|[-+*●◼✱◌]+$)|(?:\.\.\.|:| -) ?(?:ok|OK|PASS(?:ED)?|[Pp]assed)(?: \(.*\))?$|\b(?:PASS(?:ED)?|✔|✓)(?: +[(\[].*)?$`)

	// CodeLine matches a numbered line of quoted source, or its empty gutter.
	CodeLine       = pattern.New(`^(?:(?:(?:>|=>|❯|→|➜) *)?\d+(?: +\d+)? *[|│▕]|[|│·╵](?: *$| +[\^~─┬╰│|-])|(?:=> +)?\d+:(?:  | *$))`)
	numberedSource = pattern.New(`^(?:=> +)?\d+:(?: |$)`)
	markedSource   = pattern.New(`^(?:>>?|=>|❯|→|➜) *\d+ *[|│▕:](.*)`)
	gutterCaret    = pattern.New(`^\| +\^$`)
	// CaretLine matches the ^^^ or ~~~ below a line of source.
	CaretLine = pattern.New(`^[~^]*\^[~^ ]*$|^~{2,}$`)
	// CaretLabel captures the text after such marks, as in "| ^^^ not found".
	CaretLabel = pattern.New(`^[|│·:] +(?:[|│] +)*(?:[-|_ ]*\^[-^ ]*?|[╰` + "`" + `][─-]+|-{2,}) +(\pL.*|` + "`" + `.*)`)
	// RulerLine matches a separator line, or one with only closing brackets.
	RulerLine = pattern.New(`^(?:[-=_*~#─━═⎯—―✀+|│╭╮╰╯┌┐└┘. ]{3,}|[╷─━│}\])]+[,;:]?)$`)

	// Noise matches what build tools and runners print around any failure.
	Noise = pattern.OneOf(
		`g?make(?:\[\d+\])?: (?:\*\*\* \[.*\] Error \d+|Entering|Leaving|Target .* not remade|\*\*\* Waiting)`,
		`npm (?:ERR!|error)(?:$| (?:code|path|command|workspace|location|errno|Lifecycle|A complete log|Test failed)\b)`,
		`npm (?:warn|WARN|notice)`,
		`> \S+@\S+ \S+`,                     // npm's banner for a script
		`ELIFECYCLE`,                        // pnpm
		`WARN\W+Local package\.json exists`, // pnpm
		`ninja: (?:no work to do|Entering)`,
		`error Command failed with exit code`, // Yarn
		`info Visit https`,                    // Yarn
		`yarn run v`,
		`\[INFO\]`, // Maven
		`\[(?:ERROR|WARNING)\](?: *$| (?:-> )?\[Help| To see the full| Re-run Maven| Please refer to| For more information)`,
		`For more information`,       // rustc
		`Tasks: TOP`,                 // Rake
		`\(See full trace`,           // Rake
		`Command failed with status`, // Rake
		`(?:Compiling|Downloading|Downloaded|Checking|Finished|Running) +\S+ .*[()]`, // Cargo
		`\[ *\d+%\] Buil`, // CMake
		`ninja: build stopped`,
		`-- (?:The \w+ compiler|Detecting|Check|Configuring|Generating|Build files|Found|Looking|Performing)`, // CMake
		`collect2: `,                   // GCC
		`error: could not compile`,     // Cargo
		`error: test failed, to rerun`, // Cargo
		`<\?xml `,
		`platform \w+ -- Python`, // pytest
		`(?:rootdir|plugins|cachedir|configfile|testpaths): `, // pytest
		`Doc-tests \S+$`, // Cargo
		`coverage: (?:[\d.]+% of|\[no) statements`, // go test
		`npm (?:error|ERR!) +(?:To see a list|npm run$)`,
	)
	// boilerplate matches the lines within a failure that say nothing about its cause.
	boilerplate = pattern.OneOf(
		`Traceback(?: \(most recent call last\))?:$`,
		`[Ss]tack(?: ?[Tt]race| backtrace| traceback)?:$`,
		`(?:Error )?Message:$`,                        // Jasmine, dotnet test
		`Details:$`,                                   // Jest
		`-+Backtrace-+$`,                              // Minitest
		`goroutine \d+ .*\]:$|runtime stack:$`,        // Go
		`\[signal SIG`,                                // Go
		`exit status \d+$`,                            // Go
		`note: (?:run with|Some details are omitted)`, // Rust
		`\(compared using `,                           // RSpec
		`Node\.js v\d`,
		`\.\.\. Skipped lines$`,                  // Node
		`Require stack:`,                         // Node
		`requireStack: `,                         // Node
		`Diff is \d+ characters long`,            // unittest
		`Use -v+ to get`,                         // pytest
		`(?:Omitting|Skipping) \d+ identical`,    // pytest
		`at: \[`,                                 // testify
		`Test: +\t`,                              // testify
		`Plugin: `,                               // Vite
		`digest: `,                               // Next.js
		`code: 'ERR_(?:ASSERTION|TEST_FAILURE)'`, // Node
		`failureType: `,                          // Node
		`generatedMessage: `,                     // Node
		`operator: `,                             // Node
		`diff: 'simple'`,                         // Node
		`Error Context: `,                        // Playwright
		`Hint: make sure your test`,              // pytest
		`https?://\S+$`,
		`(?:Current thread|Thread) 0x`, // Python's faulthandler
		`Extension modules: `,          // Python's faulthandler
		`Shadow byte|(?:=>)?0x[0-9a-f]+:(?:[ \[\]][0-9a-f]{2}){16}`, // AddressSanitizer, with its legend below
		`(?:[\w ]+ redzone|(?:Partially a|A)ddressable|Freed heap region|Stack (?:after return|use after scope)|Global init order|Poisoned by user|Container overflow|Array cookie|ASan internal|Shadow gap): +[0-9a-f]{2}\b`,
		`During handling of the above`,                                    // Python
		`The above exception was`,                                         // Python
		`\+ +(?:where|and) .*<(?:bound method|function|built-in|module) `, // pytest
		`\+ {6,}(?:where|and) `,                                           // pytest
		`For further information visit `,                                  // Pydantic
		`Add a timeout value to this test|If this is a long-running (?:test|hook)|Hint: Enable verbose mode`, // Jest, Vitest
		`To re-?run(?: use)?:`,                                         // go test -fuzz, Hspec
		`(?:FAILED|Caused an ERROR)$`,                                  // Ant
		`error: aborting due to|For more information about this error`, // rustc
		`errno: -\d+,$|syscall: '`,                                     // Node
		`Call log:$|- (?:waiting \d+ms|(?:attempting|retrying) \w+ action)$|(?:- |\d+ × )waiting for element to be visible`, // Playwright
		`Max (?:absolute|relative) difference`, // NumPy
		`>>> \w+=|std(?:out|err):$`,            // Meson, Cargo
		`Logs saved to |Full test results in `, // Alcotest
	)
)

func isDecoration(s string) bool {
	return isFiller(s) || CodeLine.Matches(s) || boilerplate.Matches(s)
}

// isFiller reports whether a line matters only as a part of a value.
func isFiller(s string) bool {
	return s == "" || CaretLine.Matches(s) || RulerLine.Matches(s) && !IsDiffLine(s)
}

func withoutFiller(lines []text.Line) []text.Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool { return isFiller(l.Text) })
}
