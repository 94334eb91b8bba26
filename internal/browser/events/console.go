package events

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
)

func (j *Journal) onException(e proto.RuntimeExceptionThrown) {
	details := e.ExceptionDetails
	if details == nil {
		return
	}
	message, stack := SplitStack(tab.DescribeException(details))
	stack = append(stack, framesOf(details.StackTrace)...)
	// A promise that the browser itself rejected has no position, and is reported at 0:0.
	if details.URL != "" && details.LineNumber+details.ColumnNumber > 0 {
		stack = append(stack, Frame{URL: details.URL, Line: details.LineNumber + 1, Column: details.ColumnNumber + 1})
	}
	if strings.Contains(message, "Unexpected token '<'") && j.htmlResponse != "" {
		message += "\n" + j.htmlResponse + " answered with a page"
	}
	if changed := hydrationDiff().FindAllString(message, -1); strings.Contains(message, "Hydration failed") && changed != nil {
		message = tab.FirstLine(message) + "\n" + strings.Join(changed, "\n")
	}
	j.addScriptFault(&Fault{Rule: Exceptions, Prefix: "uncaught ", Message: message, Stack: stack, exceptionID: details.ExceptionID})
}

// hydrationDiff matches a changed line in the diff that React 19 prints after its general advice.
var hydrationDiff = lazyre.New(`(?m)^[+-] {2,}\S.*`)

// onExceptionRevoked removes a rejected promise that got a handler late.
func (j *Journal) onExceptionRevoked(e proto.RuntimeExceptionRevoked) {
	isRevoked := func(f *Fault) bool { return f.exceptionID == e.ExceptionID }
	before := len(j.state.Faults)
	j.state.Faults, j.spare = slices.DeleteFunc(j.state.Faults, isRevoked), slices.DeleteFunc(j.spare, isRevoked)
	if len(j.state.Faults) == before {
		return
	}
	if i := slices.IndexFunc(j.spare, j.tryAppend); i >= 0 {
		j.spare = slices.Delete(j.spare, i, i+1)
	}
}

func (j *Journal) onConsole(e proto.RuntimeConsoleAPICalled) {
	if e.Type != proto.RuntimeConsoleAPICalledTypeError && e.Type != proto.RuntimeConsoleAPICalledTypeAssert {
		return
	}
	message, stack := SplitStack(formatConsole(e.Args))
	if m := buildError().FindStringSubmatch(message); m != nil {
		message, stack = CodeFrameLine().ReplaceAllString(m[3], ""), []Frame{{URL: m[1], Line: text.Number(m[2])}}
	}
	callers := framesOf(e.StackTrace)
	f := &Fault{Rule: Console, Prefix: "console.error: ", Message: cmp.Or(message, "(no message)"), Stack: append(stack, callers...)}
	switch {
	case consoleNoise().MatchString(message):
		return
	case isReactWarning(e.Args, callers):
		// Drop the stack, which is inside React. Only the text names the component.
		advice := strings.Join(strings.Fields(reactLink().ReplaceAllString(message, "")), " ")
		f.Prefix, f.Message, f.Stack, f.IsWarning = "React: ", tab.Truncate(strings.TrimPrefix(advice, "Warning: "), 200), nil, true
	}
	j.addScriptFault(f)
}

// buildError matches what Next.js 16.5 logs for a file that does not compile: the location, then the message.
var buildError = lazyre.New(`(?s)^\./(\S+):(\d+):\d+\n(.+)`)

// consoleNoise matches hot-reload messages, and the note that React logs after an exception.
var consoleNoise = lazyre.New(`^\[(?:vite|HMR|Fast Refresh|webpack-dev-server|WDS)\]|^The above error occurred in `)

// isReactWarning tells React's warnings from the errors that it caught and logs.
func isReactWarning(args []*proto.RuntimeRemoteObject, callers []Frame) bool {
	if len(args) == 0 || slices.ContainsFunc(args, isError) {
		return false
	}
	format := tab.Describe(args[0])
	if strings.Contains(format, "Maximum update depth exceeded") {
		return false // an endless render loop is an error
	}
	// Dev servers wrap console.error.
	callers = slices.DeleteFunc(slices.Clone(callers), func(f Frame) bool { return wrappedConsole().MatchString(f.function + " " + f.URL) })
	return reactFormat().MatchString(format) || len(callers) > 0 && reactScript().MatchString(callers[0].URL)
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

// onBrowserLog records the browser's own errors, such as a refused script. It skips
// network errors, which network.go records, and a sandboxed frame's blocking of our page script.
func (j *Journal) onBrowserLog(e proto.LogEntryAdded) {
	entry := e.Entry
	if entry == nil || entry.Level != proto.LogLogEntryLevelError || entry.Source == proto.LogLogEntrySourceNetwork ||
		text.ContainsAny(entry.Text, "blocked by CORS policy", "because a 404 HTTP response", "Blocked script execution in") {
		return
	}
	f := &Fault{Rule: Console, Message: entry.Text, URL: entry.URL, Stack: framesOf(entry.StackTrace)}
	if thrown, isThrown := strings.CutPrefix(entry.Text, "Uncaught "); isThrown && entry.Source == proto.LogLogEntrySourceWorker {
		f.Rule, f.Prefix, f.Message = Exceptions, "uncaught ", thrown
	}
	if entry.Source == proto.LogLogEntrySourceWorker && entry.LineNumber != nil {
		f.Stack = append(f.Stack, Frame{URL: entry.URL, Line: *entry.LineNumber + 1, Column: 1})
	}
	if refused := wrongType().FindStringSubmatch(entry.Text); refused != nil {
		f.Rule, f.URL, f.Stack = Requests, cmp.Or(refused[2], entry.URL), nil
		kind := strings.Replace(cmp.Or(refused[1], "script"), "style", "stylesheet", 1)
		f.Message = wrongTypeMessage(kind+" "+urls.StripQuery(j.App.Short(f.URL)), cmp.Or(refused[3]+refused[4], "no type"))
	}
	j.addScriptFault(f)
}

// wrongType matches Chromium's errors for a script or stylesheet with the wrong MIME type.
var wrongType = lazyre.New(`^Refused to \w+ (style|script) from '(.*?)' because its MIME type \('(.*?)'\)|^Failed to load module script: .* MIME type of "(.*?)"`)

// addScriptFault blames a third party if none of the URLs involved is the app's.
func (j *Journal) addScriptFault(f *Fault) {
	addresses := []string{f.URL}
	for _, frame := range f.Stack {
		addresses = append(addresses, frame.URL)
	}
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
	f.IsThirdParty = len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address string) bool { return !urls.IsHTTP(address) || j.App.IsFirstParty(address) })
	f.IsWarning, f.Session = f.IsWarning || f.IsThirdParty, j.event.SessionID
	j.add(f)
}

var placeholder = lazyre.New(`%[sdifoOc%]`)

// formatConsole joins the arguments of a console call as the DevTools console does.
func formatConsole(args []*proto.RuntimeRemoteObject) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = tab.Describe(arg)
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
			return "" // the argument is CSS
		}
		return value
	})
	return strings.TrimSpace(first + " " + strings.Join(rest, " "))
}
