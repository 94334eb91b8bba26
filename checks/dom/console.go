package dom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
)

func (j *journal) exceptionThrown(e proto.RuntimeExceptionThrown) {
	details := e.ExceptionDetails
	if details == nil {
		return
	}
	message, stack := splitStack(thrown(details))
	stack = append(stack, framesOf(details.StackTrace)...)
	// A rejection by the browser has no place, and is given the start of the page.
	if details.URL != "" && details.LineNumber+details.ColumnNumber > 0 {
		stack = append(stack, frame{url: details.URL, line: details.LineNumber + 1, column: details.ColumnNumber + 1})
	}
	if strings.Contains(message, "Unexpected token '<'") && j.pageForData != "" {
		message += "\n" + j.pageForData + " answered with a page"
	}
	if changed := hydrationDiff().FindAllString(message, -1); strings.Contains(message, "Hydration failed") && changed != nil {
		message = firstLine(message) + "\n" + strings.Join(changed, "\n")
	}
	j.noteScript(&fault{check: allowExceptions, label: "uncaught ", message: message, stack: stack, exception: details.ExceptionID})
}

// hydrationDiff is a changed line of the tree that React prints after its general advice.
var hydrationDiff = lazyre.New(`(?m)^[+-] {2,}\S.*`)

// exceptionRevoked withdraws a rejection that got its handler late.
func (j *journal) exceptionRevoked(e proto.RuntimeExceptionRevoked) {
	isRevoked := func(f *fault) bool { return f.exception == e.ExceptionID }
	before := len(j.faults)
	j.faults, j.spare = slices.DeleteFunc(j.faults, isRevoked), slices.DeleteFunc(j.spare, isRevoked)
	if len(j.faults) == before {
		return
	}
	if i := slices.IndexFunc(j.spare, j.admit); i >= 0 {
		j.spare = slices.Delete(j.spare, i, i+1)
	}
}

func (j *journal) consoleCalled(e proto.RuntimeConsoleAPICalled) {
	if e.Type != proto.RuntimeConsoleAPICalledTypeError && e.Type != proto.RuntimeConsoleAPICalledTypeAssert {
		return
	}
	message, stack := splitStack(formatConsole(e.Args))
	if m := buildError().FindStringSubmatch(message); m != nil {
		line, _ := strconv.Atoi(m[2])
		message, stack = frameLine().ReplaceAllString(m[3], ""), []frame{{url: m[1], line: line}}
	}
	callers := framesOf(e.StackTrace)
	f := &fault{check: allowConsole, label: "console.error: ", message: cmp.Or(message, "(no message)"), stack: append(stack, callers...)}
	switch {
	case consoleNoise().MatchString(message):
		return
	case isReactWarning(e.Args, callers):
		// The stack is React's own, and only the advice names the component.
		advice := strings.Join(strings.Fields(reactLink().ReplaceAllString(message, "")), " ")
		f.label, f.message, f.stack, f.minor = "React: ", shorten(strings.TrimPrefix(advice, "Warning: "), 2*quoteWidth), nil, true
	}
	j.noteScript(f)
}

// buildError is how Next.js logs a file that does not compile: the place, then the message.
var buildError = lazyre.New(`(?s)^\./(\S+):(\d+):\d+\n(.+)`)

// consoleNoise is what hot reloading logs, and React's postscript to an exception.
var consoleNoise = lazyre.New(`^\[(?:vite|HMR|Fast Refresh|webpack-dev-server|WDS)\]|^The above error occurred in `)

// isReactWarning tells React's advice from the errors that it caught and logs.
func isReactWarning(args []*proto.RuntimeRemoteObject, callers []frame) bool {
	if len(args) == 0 || slices.ContainsFunc(args, isError) {
		return false
	}
	format := describe(args[0])
	if strings.Contains(format, "Maximum update depth exceeded") {
		return false // the page renders without end
	}
	// Dev servers wrap console.error.
	callers = slices.DeleteFunc(slices.Clone(callers), func(f frame) bool { return wrappedConsole().MatchString(f.function + " " + f.url) })
	return reactFormat().MatchString(format) || len(callers) > 0 && reactScript().MatchString(callers[0].url)
}

var (
	wrappedConsole = lazyre.New(`^(?:console\.\S+|error) |/@vite/client`)
	reactFormat    = lazyre.New(`(?s)(?:react\.dev|reactjs\.org)/link/|^Warning: .*%s|^Each child in a list should have a unique`)
	reactLink      = lazyre.New(`See https://\S+ for more information\.`)
	reactScript    = lazyre.New(`react-dom|react[._/]development|jsx-dev-runtime|/deps/react\.js`)
)

func isError(o *proto.RuntimeRemoteObject) bool {
	return o != nil && o.Subtype == proto.RuntimeRemoteObjectSubtypeError
}

// browserLogged takes the browser's own complaints, such as a refused script.
// Those about the network repeat what the requests have told, and the script that a
// sandboxed frame blocks is our own.
func (j *journal) browserLogged(e proto.LogEntryAdded) {
	entry := e.Entry
	if entry == nil || entry.Level != proto.LogLogEntryLevelError || entry.Source == proto.LogLogEntrySourceNetwork ||
		containsAny(entry.Text, "blocked by CORS policy", "because a 404 HTTP response", "Blocked script execution in") {
		return
	}
	f := &fault{check: allowConsole, message: entry.Text, url: entry.URL, stack: framesOf(entry.StackTrace)}
	if thrown, isThrown := strings.CutPrefix(entry.Text, "Uncaught "); isThrown && entry.Source == proto.LogLogEntrySourceWorker {
		f.check, f.label, f.message = allowExceptions, "uncaught ", thrown
	}
	if entry.Source == proto.LogLogEntrySourceWorker && entry.LineNumber != nil {
		f.stack = append(f.stack, frame{url: entry.URL, line: *entry.LineNumber + 1, column: 1})
	}
	if refused := wrongType().FindStringSubmatch(entry.Text); refused != nil {
		f.check, f.url, f.stack = allowRequests, cmp.Or(refused[2], entry.URL), nil
		kind := strings.Replace(cmp.Or(refused[1], "script"), "style", "stylesheet", 1)
		f.message = hasWrongType(kind+" "+withoutQuery(j.app.short(f.url)), cmp.Or(refused[3]+refused[4], "no type"))
	}
	j.noteScript(f)
}

// wrongType is how the browser refuses a file.
var wrongType = lazyre.New(`^Refused to \w+ (style|script) from '(.*?)' because its MIME type \('(.*?)'\)|^Failed to load module script: .* MIME type of "(.*?)"`)

// noteScript blames a third party when no code of the app took part.
func (j *journal) noteScript(f *fault) {
	addresses := []string{f.url}
	for _, frame := range f.stack {
		addresses = append(addresses, frame.url)
	}
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
	f.foreign = len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address string) bool { return !isWeb(address) || j.app.isNear(address) })
	f.minor = f.minor || f.foreign
	j.note(f)
}

// thrown words what an exception threw, with its stack if it has one.
func thrown(details *proto.RuntimeExceptionDetails) string {
	if details.Exception == nil {
		return strings.TrimPrefix(strings.TrimPrefix(details.Text, "Uncaught "), "(in promise) ")
	}
	return describe(details.Exception)
}

var placeholder = lazyre.New(`%[sdifoOc%]`)

// formatConsole joins the arguments of a console call as a console shows them.
func formatConsole(args []*proto.RuntimeRemoteObject) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = describe(arg)
	}
	if len(texts) < 2 {
		return strings.Join(texts, "")
	}
	rest := texts[1:]
	first := placeholder().ReplaceAllStringFunc(texts[0], func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		if len(rest) == 0 {
			return verb
		}
		value := rest[0]
		if rest = rest[1:]; verb == "%c" {
			return "" // a style
		}
		return value
	})
	return strings.TrimSpace(first + " " + strings.Join(rest, " "))
}

// describe words a value of the page.
func describe(o *proto.RuntimeRemoteObject) string {
	switch {
	case o == nil || o.Type == proto.RuntimeRemoteObjectTypeUndefined:
		return "undefined"
	case o.Type == proto.RuntimeRemoteObjectTypeString:
		return o.Value.Str()
	case o.Preview != nil && len(o.Preview.Properties) > 0 && (o.Subtype == "" || o.Subtype == proto.RuntimeRemoteObjectSubtypeArray):
		properties := make([]string, len(o.Preview.Properties))
		for i, p := range o.Preview.Properties {
			properties[i] = p.Name + ": " + p.Value
		}
		return "{" + strings.Join(properties, ", ") + "}"
	case o.Description != "":
		return o.Description
	default:
		return o.Value.JSON("", "")
	}
}
