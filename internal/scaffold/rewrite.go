package scaffold

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

// A check must neither change files nor wait. The rewrite functions adapt a project's scripts to that.
// Each returns the new text, "" if no change is needed, or an error if the script cannot be a check.

// maxRewritten keeps a rewritten command short enough to read.
const maxRewritten = 1000

// call is one simple command of a script.
type call struct {
	// words are unquoted, and raw holds the same words as typed.
	words, raw []string
	// assignments are the variables set before it, as typed.
	assignments string
	// program is the index of the first word after launchers such as npx.
	program    int
	start, end int
	// outputUsed is set when its output is redirected or piped.
	outputUsed bool
	// optional is set inside a condition or a function, and in the background.
	optional bool
}

// parseCalls skips command substitutions, and returns nil for a script with a syntax error.
func parseCalls(script string) (calls []call) {
	file, err := shell.Parse(script)
	if err != nil {
		return nil
	}
	var piped syntax.Node
	optionalUntil := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word, *syntax.Assign:
			return false
		case *syntax.IfClause, *syntax.CaseClause, *syntax.FuncDecl:
			optionalUntil = max(optionalUntil, int(node.End().Offset()))
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				piped = node.X
			}
		case *syntax.Stmt:
			if expr, ok := node.Cmd.(*syntax.CallExpr); ok && len(expr.Args) > 0 {
				c := newCall(script, expr)
				c.outputUsed, c.optional = node == piped || len(node.Redirs) > 0, node.Background || c.start < optionalUntil
				calls = append(calls, c)
			}
		}
		return true
	})
	return calls
}

func newCall(script string, expr *syntax.CallExpr) call {
	parsed := shell.CallOf(script, expr)
	c := call{words: parsed.Words, start: int(expr.Pos().Offset()), end: int(expr.End().Offset())}
	c.assignments, c.program = script[c.start:expr.Args[0].Pos().Offset()], len(parsed.Words)-len(parsed.Innermost().Words)
	for _, word := range expr.Args {
		c.raw = append(c.raw, script[word.Pos().Offset():word.End().Offset()])
	}
	return c
}

var (
	// needsGroup matches syntax that requires parentheses before the script is joined to another with &&.
	needsGroup = lazyre.New(`[;|\n]|(?:^|\s)[!<]|[^&>]&(?:[^&]|$)|\b(?:cd|export|exit)\b`)
	// generatorName matches the names of scripts that may format the files they have just generated.
	generatorName = lazyre.New(`(?i)build|compile|bundle|(?:^|[^a-z]|pre|post|code|type)gen`)
	stagesFiles   = lazyre.New(`\bgit (?:add|commit)\b`)
	// ignoresStatus matches an ending such as `|| true`.
	ignoresStatus = lazyre.New(`\s*(?:\|\||;)\s*(?:true|:|exit 0)\s*$|\s*\|\|\s*echo [^;&|(){}]*$`)
	checkName     = lazyre.New(`^(?:lint|test|check|type)`)
	// fixVerb matches a subcommand that edits files, unless an argument matches reportsOnly.
	fixVerb     = lazyre.New(`^(?:(?:auto)?fix|format|fmt)(?::(?:write|fix))?$`)
	reportsOnly = lazyre.New(`check|dry|diff|verify|lint$|^-[dln]$`)
	// modeVariable matches variables that make a test runner update snapshots or open a debugger.
	modeVariable = lazyre.New(`\b(?:PWDEBUG|TAP_SNAPSHOT|UPDATE_SNAPSHOTS?)=(?:1|true)\b`)
	// plainPrograms never run a tool, whatever their arguments are.
	plainPrograms = strings.Fields(": . [ cat cd chmod command cp curl echo exit false git grep ln mkdir mv printf rm set test touch true type wait which")
	installVerbs  = []string{"install", "add", "get", "require"}
)

func (n nodePackage) rewriteScript(script string) (string, error) {
	var text strings.Builder
	copied := 0
	for _, c := range parseCalls(script) {
		n.changedDir = n.changedDir || c.words[0] == "cd"
		rewritten, err := n.rewriteCall(c)
		if errors.Is(err, programs.ErrWaits) && c.optional { // a server for the tests, or a branch not taken in CI
			continue
		} else if err != nil {
			return "", err
		}
		if rewritten == "" {
			continue
		}
		if c.end-c.start < len(script) && len(parseCalls(rewritten)) > 1 && (c.outputUsed || needsGroup().MatchString(script+" "+rewritten)) {
			rewritten = parenthesize(rewritten)
		}
		text.WriteString(script[copied:c.start] + rewritten)
		copied = c.end
	}
	if copied > 0 && stagesFiles().MatchString(script) {
		return "", errors.New("it rewrites files and stages them")
	}
	strict := ignoresStatus().ReplaceAllString(text.String()+script[copied:], "")
	if copied == 0 && (strict == script || !n.endsInCheck(script, strict)) {
		return "", nil
	}
	return strict, nil
}

// endsInCheck is true for `eslint . || true` and false for `docker rm db || true`. strict is the
// script without that ending.
func (n nodePackage) endsInCheck(script, strict string) bool {
	calls := parseCalls(strict)
	if len(calls) == 0 {
		return false
	}
	last := calls[len(calls)-1]
	words := last.words[last.program:]
	if _, known := programs.Find(words); known > 0 {
		return !generatorName().MatchString(n.currentScript)
	}
	isWhole := script == n.scripts[n.currentScript] && checkName().MatchString(n.currentScript)
	return isWhole && (len(calls) == 1 || slices.ContainsFunc(words, checkName().MatchString)) && !slices.Contains(plainPrograms, words[0])
}

func parenthesize(script string) string {
	if strings.HasPrefix(script, "(") { // (( would start arithmetic
		script = " " + script
	}
	return "(" + script + ")"
}

// rewriteSequence rewrites commands that each run in their own shell, and joins them with &&.
func (n nodePackage) rewriteSequence(commands []string) (string, error) {
	var parts []string
	changed := false
	for _, command := range commands {
		rewritten, err := n.rewriteScript(command)
		if err != nil {
			return "", err
		}
		changed, command = changed || rewritten != "", cmp.Or(rewritten, command)
		if file, err := shell.Parse(command); err == nil && len(file.Stmts) > 0 {
			command = command[:file.Stmts[len(file.Stmts)-1].End().Offset()] // drop a trailing comment
		} else if err == nil {
			continue
		}
		if len(commands) > 1 && needsGroup().MatchString(command) {
			command = parenthesize(command)
		}
		parts = append(parts, command)
	}
	joined := strings.Join(parts, " && ")
	switch {
	case !changed:
		return "", nil
	case len(joined) > maxRewritten:
		return "", errors.New("it fixes or watches, and is too long to copy without that")
	default:
		return joined, nil
	}
}

// rewriteCall finds the first word that names a known tool or a script runner. Earlier words, such as
// nyc or python -m, are treated as launchers.
func (n nodePackage) rewriteCall(c call) (string, error) {
	if slices.Contains(plainPrograms, c.words[c.program]) || slices.Contains(c.words, "--version") {
		return "", nil
	}
	if modeVariable().MatchString(c.assignments + strings.Join(c.words[:c.program], " ")) {
		return "", c.reject(errIndirect)
	}
	for i := c.program; i < len(c.words); i++ {
		if i > c.program && slices.Contains(installVerbs, c.words[i]) {
			return "", nil
		}
		if i > c.program && !mayBeProgram(c.words[i-1], c.words[i]) {
			continue
		}
		if rewritten, runsOthers, err := n.rewriteScriptRunner(c, i); runsOthers {
			return c.keepPrefix(i, rewritten, err)
		}
		t, length := programs.Find(c.words[i:])
		if length == 0 || i > c.program && t.Unusable != nil && length == 1 && !strings.Contains(c.words[i], "/") && !isManager(c.words[i-1]) {
			continue // watch and guard are ordinary words too
		}
		if generatorName().MatchString(n.currentScript) && c.start > 0 && t.CheckFlags != "" && !slices.Contains(c.words, ".") {
			return "", nil
		}
		var overrides []string
		if t.CheckFlags == "" {
			overrides = overrideFlags(n.Folder, programs.Name(c.words[i]))
		}
		return c.rewriteTool(t, i+length, overrides)
	}
	if generatorName().MatchString(n.currentScript) && c.looksLikeFixer() {
		return "", nil
	}
	return c.rewriteUnknown()
}

func (c call) rewriteUnknown() (string, error) {
	switch args := c.words[c.program+1:]; {
	case len(args) > 0 && args[0] == "watch":
		return "", c.reject(programs.ErrWaits)
	case c.looksLikeFixer():
		return "", c.reject(programs.ErrRewrites)
	default:
		return c.rewriteTool(programs.Tool{}, c.program+1, nil)
	}
}

// looksLikeFixer detects an unknown tool that edits files. It cannot become a check, because without
// its flag it may only print.
func (c call) looksLikeFixer() bool {
	args := c.words[c.program+1:]
	return slices.Contains(args, "--write") || slices.Contains(args, "--in-place") ||
		len(args) > 0 && fixVerb().MatchString(args[0]) && !slices.ContainsFunc(args, reportsOnly().MatchString)
}

// mayBeProgram is false if the word is probably an option's value or a folder.
func mayBeProgram(before, word string) bool {
	if strings.Contains(word, "/") {
		return strings.Contains(word, "bin/") || strings.Contains(word, "@") || before == "run"
	}
	return !strings.HasPrefix(before, "-") || strings.Contains(before, "=") || slices.Contains([]string{"-m", "--", "-exec", "-s", "--silent"}, before)
}

// keepPrefix puts the words before i, such as cross-env A=b, in front of the rewritten commands.
func (c call) keepPrefix(i int, commands string, err error) (string, error) {
	before := strings.TrimSpace(c.assignments + strings.Join(c.raw[:i], " "))
	if commands == "" || before == "" {
		return commands, err
	}
	if calls := parseCalls(commands); len(calls) == 1 && calls[0].end-calls[0].start == len(commands) && (i == 0 || calls[0].assignments == "") {
		return before + " " + commands, nil
	}
	if before = strings.TrimPrefix(before, "cross-env "); len(parseCalls(before)) == 0 {
		return parenthesize("export " + before + " && " + parenthesize(commands)), nil
	}
	return "", c.reject(errIndirect)
}

// forbidRewrite turns a rewrite into an error, for places where a script cannot be replaced.
func (c call) forbidRewrite(rewritten string, err error) error {
	if err == nil && rewritten != "" {
		return c.reject(errIndirect)
	}
	return err
}

// checkShellFile returns an error if a shell script fixes or waits. It ignores conditional commands,
// because that is how scripts offer --fix.
func (n nodePackage) checkShellFile(c call, name string) error {
	text := n.Text(name)
	if first, _, _ := strings.Cut(text, "\n"); path.Ext(name) != ".sh" && !shellShebang().MatchString(first) {
		return nil
	}
	_, err := n.Memoize("file "+name, "", func() (string, error) {
		for _, inner := range parseCalls(text) {
			n.changedDir = n.changedDir || inner.words[0] == "cd" && !strings.Contains(strings.Join(inner.words, ""), "$")
			if err := c.forbidRewrite(n.rewriteCall(inner)); err != nil && !inner.optional {
				return "", err
			}
		}
		return "", nil
	})
	return err
}

var shellShebang = lazyre.New(`^#!.*\b(?:ba|da|z)?sh\b`)

// programRunners find the program that follows them, so it needs no package manager in front.
var programRunners = []string{"npx", "bunx", "node", "make", "sh", "bash", "bundle", "run"}

// makeStandalone adapts a rewritten script to run outside its package manager, which would have put
// node_modules/.bin on PATH.
func (n nodePackage) makeStandalone(script string) (string, error) {
	if _, err := shell.Parse(script); err != nil || strings.Contains(script, "npm_") || strings.Contains(script, "{files}") {
		return "", errors.New("it fixes or watches, and a copy without that would not run")
	}
	for _, c := range slices.Backward(parseCalls(script)) {
		for i, word := range c.words {
			_, namesTool := programs.Find(c.words[i:])
			if isManager(word) || slices.Contains(programRunners, word) || slices.Contains(plainPrograms, word) {
				break
			}
			if (i == 0 || i == c.program || namesTool > 0 && c.words[i-1] == "-exec") && n.isLocalTool(word) {
				c.raw[i] = n.toolCommand(word)
				script = script[:c.start] + c.assignments + strings.Join(c.raw, " ") + script[c.end:]
				break
			}
		}
	}
	return script, nil
}

// isLocalTool reports whether a program comes from the package's dependencies.
func (n nodePackage) isLocalTool(program string) bool {
	if strings.ContainsAny(program, "/$\"' ") || !n.manifest.Exists() {
		return false
	}
	return n.dependsOn(program) || !isOnPath(program) ||
		slices.ContainsFunc(withWorkspace(n.Folder), func(f *source.Folder) bool { return f.Exists("node_modules/.bin/" + program) })
}
