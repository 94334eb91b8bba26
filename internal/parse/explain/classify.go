package explain

import "github.com/verify/verify/internal/parse/pattern"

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
	markedSource   = pattern.New(`^(?:>|=>|❯|→|➜) *\d+ *[|│▕:](.*)`)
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
		`> \S+@\S+ \S+`,
		`ELIFECYCLE`,
		`WARN\W+Local package\.json exists`,
		`ninja: (?:no work to do|Entering)`,
		`error Command failed with exit code`,
		`info Visit https`,
		`yarn run v`,
		`\[INFO\]`,
		`\[(?:ERROR|WARNING)\](?: *$| (?:-> )?\[Help| To see the full| Re-run Maven| Please refer to| For more information)`,
		`For more information`,
		`Tasks: TOP`,
		`\(See full trace`,
		`Command failed with status`,
		`(?:Compiling|Downloading|Downloaded|Checking|Finished|Running) +\S+ .*[()]`,
		`\[ *\d+%\] Buil`,
		`ninja: build stopped`,
		`-- (?:The \w+ compiler|Detecting|Check|Configuring|Generating|Build files|Found|Looking|Performing)`,
		`collect2: `,
		`error: could not compile`,
		`error: test failed, to rerun`,
		`<\?xml `,
		`platform \w+ -- Python`,
		`(?:rootdir|plugins|cachedir|configfile|testpaths): `,
		`Doc-tests \S+$`,
		`coverage: (?:[\d.]+% of|\[no) statements`,
		`npm (?:error|ERR!) +(?:To see a list|npm run$)`,
	)
	// boilerplate matches the lines within a failure that say nothing about its cause.
	boilerplate = pattern.OneOf(
		`Traceback(?: \(most recent call last\))?:$`,
		`[Ss]tack(?: ?[Tt]race| backtrace| traceback)?:$`,
		`(?:Error )?Message:$`,
		`(?:Details|Cause):$`,
		`-+Backtrace-+$`,
		`goroutine \d+ .*\]:$|runtime stack:$`,
		`\[signal SIG`,
		`exit status \d+$`,
		`note: (?:run with|Some details are omitted)`,
		`\(compared using `,
		`Node\.js v\d`,
		`\.\.\. Skipped lines$`,
		`Require stack:`,
		`requireStack: `,
		`Use -v+ to get`,
		`(?:Omitting|Skipping) \d+ identical`,
		`Test: +\t`,
		`Plugin: `,
		`digest: `,
		`code: 'ERR_(?:ASSERTION|TEST_FAILURE)'`,
		`failureType: `,
		`generatedMessage: `,
		`operator: `,
		`diff: 'simple'`,
		`Error Context: `,
		`Hint: make sure your test`,
		`https?://\S+$`,
		`(?:Current thread|Thread) 0x`,
		`Extension modules: `,
		`Shadow byte|(?:=>)?0x[0-9a-f]+:(?:[ \[\]][0-9a-f]{2}){16}`,
		`(?:[\w ]+ redzone|(?:Partially a|A)ddressable|Freed heap region|Stack (?:after return|use after scope)|Global init order|Poisoned by user|Container overflow|Array cookie|ASan internal|Shadow gap): +[0-9a-f]{2}\b`,
		`During handling of the above`,
		`The above exception was`,
		`\+ +(?:where|and) .*<(?:bound method|function|built-in|module) `,
		`\+ {6,}(?:where|and) `,
		`For further information visit `,
		`Add a timeout value to this test|If this is a long-running (?:test|hook)|Hint: Enable verbose mode`,
		`To re-?run(?: use)?:`,
		`(?:FAILED|Caused an ERROR)$`,
		`error: aborting due to|For more information about this error`,
		`errno: -\d+,$|syscall: '`,
		`Call log:$|- (?:waiting \d+ms|(?:attempting|retrying) \w+ action)$|(?:- |\d+ × )waiting for element to be visible`,
		`Max (?:absolute|relative) difference`,
		`>>> \w+=|std(?:out|err):$`,
		`Logs saved to |Full test results in `,
	)
)

func isDecoration(s string) bool {
	return s == "" || CodeLine.Matches(s) || CaretLine.Matches(s) || RulerLine.Matches(s) && !IsDiffLine(s) || boilerplate.Matches(s)
}
