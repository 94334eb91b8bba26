package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/web"
)

// This file finds the addresses that a server's code names.

// maxScanned limits the files that are searched for one server's addresses.
const maxScanned = 3000

const loopbackHost = `(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])`

var (
	loopbackURL = lazyre.New(`\b(?:https?|wss?)://` + loopbackHost + `:(\d{2,5})\b`)
	quotedURL   = lazyre.New("[\"'`=]((?:https?|wss?)://[\\w.:\\[\\]-]+(?:/[\\w/.-]*)?)")
	// addressParts leaves out the user, the query and any path segment that is long enough to be a secret.
	addressParts = lazyre.New(`^(?:(https?|wss?)://(?:[^/@\s]*@)?)?(\[::1\]|[\w.-]+)(?::(\d{2,5}))?((?:/[\w.-]{0,15})*)(?:$|[?#])`)

	variableRead = lazyre.New(`\b(?:env\??\.|env\[["'])([A-Z][A-Z\d_]*)|\b((?:VITE|NEXT_PUBLIC|REACT_APP|PUBLIC)_[A-Z\d_]+)`)
	// defaultValue matches what follows a variable in `A || B || "value"`.
	defaultValue = lazyre.New("^(?:[\"']\\]|[!)]| as [\\w |]+|\\??\\.\\w+\\([^)\\n]*\\))*\\s*(?:(?:\\|\\||\\?\\?)\\s*[\\w.?]+\\s*)*(?:\\|\\||\\?\\?)\\s*(?:[\"'`]([^\"'`\\n]*)[\"'`]|(\\d+))")
	// ownAPIName matches variables such as VITE_API_BASE_URL, but not VITE_WEATHER_API_URL.
	ownAPIName = lazyre.New(`^(?:(?:VITE|NEXT|NUXT|REACT|APP|PUBLIC|DEV|LOCAL|INTERNAL|BASE|REST|HTTP|PROXY)_)*` +
		`(?:API|BACK_?END|SERVER|PROXY|DJANGO|FLASK|FASTAPI|RAILS|EXPRESS)(?:_?(?:API|SERVER|BASE|ROOT|PROXY|TARGET|URL|URI|ORIGIN|ENDPOINT|HOST|DOMAIN|ADDRESS|PORT))*$` +
		`|^(?:VITE|REACT_APP)_(?:APP_)?BASE_?URL$`)
	addressName  = lazyre.New(`(?:URL|URI|ORIGIN|ENDPOINT|TARGET|BASE|ROOT|API|BACK_?END|SERVER)$`)
	proxyKey     = lazyre.New(`(?i)\b(?:target|destination|proxy)["']?\s*:\s*$|["']\^?/[\w/.*-]*["']\s*:\s*$`)
	apiConstant  = lazyre.New(`(?i)\b(?:api|backend|server)_?(?:base)?_?(?:url)?\s*[:=]\s*$`)
	baseConstant = lazyre.New(`(?i)\bbase_?url\s*[:=]\s*$`)
	portSetting  = lazyre.New(`(?i)(?:\b|_)port\b[^\n\d]{0,60}?\b(\d{4,5})\b|\.listen\(\s*(\d{4,5})\b|["'][\w.]*:(\d{4,5})["']|\s-p[ =]?(\d{4,5})\b|\brunserver\s+(?:[\d.]+:)?(\d{4,5})\b`)
	digits       = lazyre.New(`^\d{2,5}$`)
)

// address is a place that a front end sends requests to.
type address struct {
	// variable sets it. Without one it is written out in file.
	variable, file string
	// All are empty if the variable has no known value. scheme is empty in "localhost:8000", and host too in "8000".
	scheme, host, port, path string
	// isProxy is set when the dev server forwards to it, so that the browser sees one origin.
	isProxy bool
}

func parseAddress(value string) (a address, ok bool) {
	if digits().MatchString(value) {
		return address{port: value}, true
	}
	m := addressParts().FindStringSubmatch(value)
	if m == nil || m[1] == "" && m[3] == "" {
		return address{}, false
	}
	return address{scheme: m[1], host: m[2], port: m[3], path: m[4]}, true
}

func (a address) isLocal() bool {
	return a.port != "" && (a.host == "" || a.host == "0.0.0.0" || web.IsLocal(strings.Trim(a.host, "[]")))
}

// isRequested tells the address of an API from a link, where both may be the server's own.
func (a address) isRequested() bool {
	return a.isOfOwnAPI() || a.path == "/api" || strings.HasPrefix(a.path, "/api/")
}

// isOfOwnAPI reports whether the address is evidently that of the app's own back end.
func (a address) isOfOwnAPI() bool {
	return a.isProxy && a.variable == "" || ownAPIName().MatchString(a.variable)
}

func (a address) String() string {
	place := cmp.Or(a.host, "localhost")
	if a.port != "" {
		place += ":" + a.port
	}
	return place + " (" + cmp.Or(a.variable, a.file) + ")"
}

// codeFiles lists a server's own source files, shallowest first.
func codeFiles(f *source.Folder, globs ...string) []string {
	files := slices.DeleteFunc(source.SortByDepth(f.Glob(globs...)), func(file string) bool {
		return source.MatchesAny(notServed, file) || source.MatchesAny(source.JSTestFiles, file) || source.MatchesAny(pythonTestFiles, file)
	})
	return files[:min(len(files), maxScanned)]
}

var notServed = []string{
	"{dist,build,out,public,static,scripts,coverage,tmp,test,tests,spec,docs,example,examples}/**", "**/{e2e,cypress,mocks,__mocks__}/**",
	"**/*.{cy,stories,d,min}.*", "{playwright,cypress,vitest,jest,orval,openapi-ts}.{config,setup}.*", "**/*_test.go",
}

// texts yields each file of a server's code without its comments, after the script that starts it.
func (s *site) texts(yield func(file, text string) bool) {
	if !yield("package.json", s.script) {
		return
	}
	for _, file := range codeFiles(s.folder, s.code...) {
		if !source.MatchesAny(s.notCode, file) && !yield(file, source.StripComments(s.folder.Text(file), "//", "/*", "*", "#")) {
			return
		}
	}
}

// addresses returns the variables that may hold an address, and then those that are written out:
// all of this machine, and the others if they are an API's.
func (s *site) addresses() []address {
	var literals []address
	defaults, inSource := map[string]string{}, map[string]bool{}
	for file, text := range s.texts {
		isConfig := source.MatchesAny(devServerConfigs, file)
		replaced := map[int]bool{} // where the variables' defaults start
		for _, at := range variableRead().FindAllStringSubmatchIndex(text, -1) {
			name := text[max(at[2], at[4]):at[1]]
			if m := defaultValue().FindStringSubmatchIndex(text[at[1]:min(at[1]+300, len(text))]); m != nil {
				start := at[1] + max(m[2], m[4])
				defaults[name], replaced[start] = cmp.Or(defaults[name], text[start:at[1]+max(m[3], m[5])], "/"), true
			}
			inSource[name] = inSource[name] || !isConfig
		}
		for _, at := range quotedURL().FindAllStringSubmatchIndex(text, -1) {
			a, ok := parseAddress(text[at[2]:at[3]])
			before := text[max(at[0]-100, 0):at[0]]
			a.file, a.isProxy = file, isConfig && proxyKey().MatchString(before)
			isAPI := a.isProxy || apiConstant().MatchString(before) || baseConstant().MatchString(before) && sendsRequests().MatchString(text)
			if ok && !replaced[at[2]] && !inLineComment(before) && (a.isLocal() || isAPI) {
				literals = append(literals, a)
			}
		}
	}
	return append(s.variableAddresses(defaults, inSource), literals...)
}

var devServerConfigs = []string{"{vite,next,nuxt,astro,svelte}.config.*", "{,src/}{proxy.conf*,setupProxy.js}", "package.json"}

func inLineComment(before string) bool {
	return strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], " //")
}

// variableAddresses gives each variable that the code reads the value that it has for the developer.
func (s *site) variableAddresses(defaults map[string]string, inSource map[string]bool) (found []address) {
	env, examples := s.folder.Env(), s.folder.EnvExamples()
	for name := range env {
		if strings.HasPrefix(name, "NUXT_") { // Nuxt reads these itself
			inSource[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inSource)) {
		value := cmp.Or(s.env[name], env[name], defaults[name], examples[name])
		a, ok := parseAddress(value)
		isUnset := value == "" && addressName().MatchString(name) && ownAPIName().MatchString(name)
		if isUnset || ok && (a.host != "" || strings.HasSuffix(name, "_PORT")) {
			a.variable, a.isProxy = name, !inSource[name]
			found = append(found, a)
		}
	}
	return found
}

// usualPorts lists the ports on which the developer may run the server, the likeliest first.
func (s *site) usualPorts() []string {
	if s.ports != nil {
		return s.ports
	}
	ports := []string{s.procfilePort, s.fixedPort}
	if s.role == api {
		for _, env := range []map[string]string{s.folder.Env(), s.folder.EnvExamples()} {
			ports = append(ports, env["PORT"], env["API_PORT"], env["SERVER_PORT"], env["BACKEND_PORT"], env["FLASK_RUN_PORT"])
		}
	}
	for file, text := range s.texts {
		if s.role == api || source.MatchesAny(devServerConfigs, file) {
			for _, m := range portSetting().FindAllStringSubmatch(text, -1) {
				ports = append(ports, cmp.Or(m[1:]...))
			}
		}
	}
	s.ports = slices.DeleteFunc(append(ports, s.defaultPort), func(port string) bool { return !digits().MatchString(port) })
	return s.ports
}
