package scaffold

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// A check must neither change files nor wait. The functions here rewrite a
// project's scripts to that end. Each returns the rewritten text, or "" when
// the script is fit as it is, or an error that says why it cannot be made fit.

// maxRewritten keeps a rewritten command short enough to read.
const maxRewritten = 1000

// call is one simple command of a script.
type call struct {
	// words have lost their quotes, and written are the same words as typed.
	words, written []string
	// assignments are the variables set before it, as typed.
	assignments string
	// program is the index of the first word after launchers such as npx.
	program    int
	start, end int
	// outputUsed is set when the script redirects or pipes what it prints.
	outputUsed bool
	// optional is set inside a condition or a function, and in the background.
	optional bool
}

// callsOf leaves out command substitutions, and has nothing for a script that cannot be parsed.
func callsOf(script string) (calls []call) {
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
		c.written = append(c.written, script[word.Pos().Offset():word.End().Offset()])
	}
	return c
}

var (
	// needsGroup matches what keeps a script from being joined to others by && alone.
	needsGroup = lazyre.New(`[;|\n]|(?:^|\s)[!<]|[^&>]&(?:[^&]|$)|\b(?:cd|export|exit)\b`)
	// generator matches the name of a script that may format the files that it has just made.
	generator = lazyre.New(`(?i)build|compile|bundle|(?:^|[^a-z]|pre|post|code|type)gen`)
	stages    = lazyre.New(`\bgit (?:add|commit)\b`)
	// ignoresStatus matches the end of a script that keeps it from failing.
	ignoresStatus = lazyre.New(`\s*(?:\|\||;)\s*(?:true|:|exit 0)\s*$|\s*\|\|\s*echo [^;&|(){}]*$`)
	checkName     = lazyre.New(`^(?:lint|test|check|type)`)
	// fixVerb is the sub-command of a fixer, unless an argument matches reportsOnly.
	fixVerb     = lazyre.New(`^(?:(?:auto)?fix|format|fmt)(?::(?:write|fix))?$`)
	reportsOnly = lazyre.New(`check|dry|diff|verify|lint$|^-[dln]$`)
	// modeVariable matches a variable that has a test runner record snapshots or open a debugger.
	modeVariable = lazyre.New(`\b(?:PWDEBUG|TAP_SNAPSHOT|UPDATE_SNAPSHOTS?)=(?:1|true)\b`)
	// plainPrograms start no tool, whatever their arguments name.
	plainPrograms = strings.Fields(": . [ cat cd chmod command cp curl echo exit false git grep ln mkdir mv printf rm set test touch true type wait which")
	installs      = []string{"install", "add", "get", "require"}
)

func (n nodePackage) checkOnly(script string) (string, error) {
	var text strings.Builder
	copied := 0
	for _, c := range callsOf(script) {
		n.elsewhere = n.elsewhere || c.words[0] == "cd"
		rewritten, err := n.checkOnlyCall(c)
		if errors.Is(err, errWaits) && c.optional { // a server for the tests, or a branch for outside CI
			continue
		} else if err != nil {
			return "", err
		}
		if rewritten == "" {
			continue
		}
		if c.end-c.start < len(script) && len(callsOf(rewritten)) > 1 && (c.outputUsed || needsGroup().MatchString(script+" "+rewritten)) {
			rewritten = grouped(rewritten)
		}
		text.WriteString(script[copied:c.start] + rewritten)
		copied = c.end
	}
	if copied > 0 && stages().MatchString(script) {
		return "", errors.New("it rewrites files and stages them")
	}
	strict := ignoresStatus().ReplaceAllString(text.String()+script[copied:], "")
	if copied == 0 && (strict == script || !n.endsInCheck(script, strict)) {
		return "", nil
	}
	return strict, nil
}

// endsInCheck tells `eslint . || true` from `docker rm db || true`. strict is the script without that ending.
func (n nodePackage) endsInCheck(script, strict string) bool {
	calls := callsOf(strict)
	if len(calls) == 0 {
		return false
	}
	last := calls[len(calls)-1]
	words := last.words[last.program:]
	if _, known := findTool(words); known > 0 {
		return !generator().MatchString(n.reading)
	}
	isWhole := script == n.scripts[n.reading] && checkName().MatchString(n.reading)
	return isWhole && (len(calls) == 1 || slices.ContainsFunc(words, checkName().MatchString)) && !slices.Contains(plainPrograms, words[0])
}

func grouped(script string) string {
	if strings.HasPrefix(script, "(") { // (( would start arithmetic
		script = " " + script
	}
	return "(" + script + ")"
}

// inSequence rewrites commands that each run in a shell of their own, and joins them.
func (n nodePackage) inSequence(commands []string) (string, error) {
	var parts []string
	changed := false
	for _, command := range commands {
		rewritten, err := n.checkOnly(command)
		if err != nil {
			return "", err
		}
		changed, command = changed || rewritten != "", cmp.Or(rewritten, command)
		if file, err := shell.Parse(command); err == nil && len(file.Stmts) > 0 {
			command = command[:file.Stmts[len(file.Stmts)-1].End().Offset()] // without a closing comment
		} else if err == nil {
			continue
		}
		if len(commands) > 1 && needsGroup().MatchString(command) {
			command = grouped(command)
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

// checkOnlyCall looks for the first word that names a tool, or a program that
// runs other scripts. Whatever stands before that, such as nyc or python -m, only starts it.
func (n nodePackage) checkOnlyCall(c call) (string, error) {
	if slices.Contains(plainPrograms, c.words[c.program]) || slices.Contains(c.words, "--version") {
		return "", nil
	}
	if modeVariable().MatchString(c.assignments + strings.Join(c.words[:c.program], " ")) {
		return "", c.unfit(errIndirect)
	}
	for i := c.program; i < len(c.words); i++ {
		if i > c.program && slices.Contains(installs, c.words[i]) {
			return "", nil
		}
		if i > c.program && !mayBeProgram(c.words[i-1], c.words[i]) {
			continue
		}
		if rewritten, runsOthers, err := n.checkOnlyOthers(c, i); runsOthers {
			return c.around(i, rewritten, err)
		}
		t, length := findTool(c.words[i:])
		if length == 0 || i > c.program && t.unfit != nil && length == 1 && !strings.Contains(c.words[i], "/") && !isManager(c.words[i-1]) {
			continue // watch and guard are ordinary words too
		}
		if generator().MatchString(n.reading) && c.start > 0 && t.checks != "" && !slices.Contains(c.words, ".") {
			return "", nil
		}
		var overrides []string
		if t.checks == "" {
			overrides = n.overrides(programName(c.words[i]))
		}
		return t.checkOnly(c, i+length, overrides)
	}
	if generator().MatchString(n.reading) && c.rewrites() {
		return "", nil
	}
	return c.checkOnlyUnknown()
}

func (c call) checkOnlyUnknown() (string, error) {
	switch args := c.words[c.program+1:]; {
	case len(args) > 0 && args[0] == "watch":
		return "", c.unfit(errWaits)
	case c.rewrites():
		return "", c.unfit(errRewrites)
	default:
		return tool{}.checkOnly(c, c.program+1, nil)
	}
}

// rewrites holds for an unknown fixer. No check is made of it, since without its flag it may only print.
func (c call) rewrites() bool {
	args := c.words[c.program+1:]
	return slices.Contains(args, "--write") || slices.Contains(args, "--in-place") ||
		len(args) > 0 && fixVerb().MatchString(args[0]) && !slices.ContainsFunc(args, reportsOnly().MatchString)
}

// mayBeProgram is false for what is more likely an option's value, or a folder.
func mayBeProgram(before, word string) bool {
	if strings.Contains(word, "/") {
		return strings.Contains(word, "bin/") || strings.Contains(word, "@") || before == "run"
	}
	return !strings.HasPrefix(before, "-") || strings.Contains(before, "=") || slices.Contains([]string{"-m", "--", "-exec", "-s", "--silent"}, before)
}

// around puts what stood before the word at i, such as cross-env A=b, before the commands that replace the rest.
func (c call) around(i int, commands string, err error) (string, error) {
	before := strings.TrimSpace(c.assignments + strings.Join(c.written[:i], " "))
	if commands == "" || before == "" {
		return commands, err
	}
	if calls := callsOf(commands); len(calls) == 1 && calls[0].end-calls[0].start == len(commands) && (i == 0 || calls[0].assignments == "") {
		return before + " " + commands, nil
	}
	if before = strings.TrimPrefix(before, "cross-env "); len(callsOf(before)) == 0 {
		return grouped("export " + before + " && " + grouped(commands)), nil
	}
	return "", c.unfit(errIndirect)
}

// unchanged is for scripts that a check cannot run in a rewritten form.
func (c call) unchanged(rewritten string, err error) error {
	if err == nil && rewritten != "" {
		return c.unfit(errIndirect)
	}
	return err
}

// checkOnlyFile reads a shell script of the project. What it runs only under a
// condition is passed over, since that is how such a script offers --fix.
func (n nodePackage) checkOnlyFile(c call, name string) error {
	text := n.text(name)
	if first, _, _ := strings.Cut(text, "\n"); path.Ext(name) != ".sh" && !shellLine().MatchString(first) {
		return nil
	}
	_, err := n.once("file "+name, "", func() (string, error) {
		for _, inner := range callsOf(text) {
			n.elsewhere = n.elsewhere || inner.words[0] == "cd" && !strings.Contains(strings.Join(inner.words, ""), "$")
			if err := c.unchanged(n.checkOnlyCall(inner)); err != nil && !inner.optional {
				return "", err
			}
		}
		return "", nil
	})
	return err
}

var shellLine = lazyre.New(`^#!.*\b(?:ba|da|z)?sh\b`)

// rewriting is the outcome for one script.
type rewriting struct {
	text string
	err  error
}

// once keeps the outcome for a script with its arguments, and ends scripts that run each other.
func (f *folder) once(name, args string, rewrite func() (string, error)) (string, error) {
	if f.rewritings == nil {
		f.rewritings = map[string]rewriting{}
	}
	key, running := name+"\n"+args, "running "+name
	r, known := f.rewritings[key]
	if _, cyclic := f.rewritings[running]; !known && !cyclic {
		f.rewritings[running] = rewriting{}
		r.text, r.err = rewrite()
		delete(f.rewritings, running)
		f.rewritings[key] = r
	}
	return r.text, r.err
}

// startsItsOwn are words after which a program is not for Node's package manager to find.
var startsItsOwn = []string{"npx", "bunx", "node", "make", "sh", "bash", "bundle", "run"}

// standalone makes a rewritten script run outside its package manager, which would have put the installed tools on PATH.
func (n nodePackage) standalone(script string) (string, error) {
	if _, err := shell.Parse(script); err != nil || strings.Contains(script, "npm_") || strings.Contains(script, "{files}") {
		return "", errors.New("it fixes or watches, and a copy without that would not run")
	}
	for _, c := range slices.Backward(callsOf(script)) {
		for i, word := range c.words {
			_, namesTool := findTool(c.words[i:])
			if isManager(word) || slices.Contains(startsItsOwn, word) || slices.Contains(plainPrograms, word) {
				break
			}
			if (i == 0 || i == c.program || namesTool > 0 && c.words[i-1] == "-exec") && n.provides(word) {
				c.written[i] = n.exec(word)
				script = script[:c.start] + c.assignments + strings.Join(c.written, " ") + script[c.end:]
				break
			}
		}
	}
	return script, nil
}

// provides reports whether a program comes from the package's dependencies.
func (n nodePackage) provides(program string) bool {
	if strings.ContainsAny(program, "/$\"' ") || !n.manifest.Exists() {
		return false
	}
	return n.dependsOn(program) || !installed(program) ||
		slices.ContainsFunc(n.withWorkspace(), func(f *folder) bool { return f.exists("node_modules/.bin/" + program) })
}
