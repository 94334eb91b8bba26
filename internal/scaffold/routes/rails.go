package routes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	railsCall       = lazyre.New(`^(\w+)[ (]*(?::(\w+)|["']([^"']*)["'])?(.*)`)
	railsOpensBlock = lazyre.New(`\bdo(?:\s*\|[^|]*\|)?\s*(?:#.*)?$|^(?:if|unless|case|begin)\b`)
	railsTarget     = lazyre.New(`["']/?([\w/]+)#(\w+)["']`)
	railsOption     = lazyre.New(`\b(path|module|controller|on|only|except)(?::|\s*=>)\s*(%[iw][\[(][^\])]*|\[[^\]]*|:\w+|["'][^"']*)`)
	optionalPart    = lazyre.New(`\([^()]*\)`)
	rubyWord        = lazyre.New(`\w+`)
)

// railsScope is a block of config/routes.rb.
type railsScope struct {
	Route
	module string
	// controller and collection come from the enclosing resources block.
	controller, collection string
}

// Rails reads config/routes.rb.
func Rails(f *source.Folder) []Route {
	var routes []Route
	scopes := []railsScope{{}}
	text := strings.NewReplacer(",\n", ", ").Replace(source.StripComments(f.Text("config/routes.rb"), "#"))
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		m := railsCall().FindStringSubmatch(line)
		if m == nil {
			m = make([]string, 5)
		}
		scope := scopes[len(scopes)-1]
		call := railsStatement{verb: m[1], name: optionalPart().ReplaceAllString(m[2]+m[3], ""), rest: m[4], options: railsOptions(m[4])}
		routes = append(routes, scope.routes(f, call)...)
		if railsOpensBlock().MatchString(line) {
			scopes = append(scopes, scope.enter(call))
		} else if call.verb == "end" && len(scopes) > 1 {
			scopes = scopes[:len(scopes)-1]
		}
	}
	hasRoot := slices.ContainsFunc(routes, func(r Route) bool { return r.path == "/" })
	if !hasRoot && !strings.Contains(text, "root ") && !strings.Contains(f.Text("config/application.rb"), "api_only = true") {
		routes = append(routes, Route{path: "/"}) // the welcome page
	}
	return routes
}

// railsStatement is a line such as `resources :posts, only: :index`.
type railsStatement struct {
	verb, name, rest string
	options          map[string]string
}

func railsOptions(text string) map[string]string {
	options := map[string]string{}
	for _, m := range railsOption().FindAllStringSubmatch(text, -1) {
		options[m[1]] = strings.TrimLeft(m[2], `:"'`)
	}
	return options
}

func allowsAction(options map[string]string, action string) bool {
	only, limited := options["only"]
	return (!limited || slices.Contains(rubyWord().FindAllString(only, -1), action)) &&
		!slices.Contains(rubyWord().FindAllString(options["except"], -1), action)
}

func (s railsScope) enter(call railsStatement) railsScope {
	switch call.verb {
	case "Rails":
	case "namespace":
		s.Route, s.module = s.join(call.path(), false), path.Join(s.module, cmp.Or(call.options["module"], call.name))
	case "scope":
		s.Route, s.module = s.join(call.path(), false), path.Join(s.module, call.options["module"])
	case "resources":
		s.controller, s.collection = call.controller(), s.join(call.path(), false).path
		s.Route = Route{s.collection, s.needsLogin}.join(dynamicPart, false)
	case "collection":
		s.path = s.collection
	case "authenticate", "authenticated":
		s.needsLogin = true
	default:
		s.Route = s.join(dynamicPart, false)
	}
	return s
}

func (c railsStatement) path() string {
	if path, given := c.options["path"]; given {
		return path
	}
	return c.name
}

func (c railsStatement) controller() string {
	if c.verb == "resource" {
		return cmp.Or(c.options["controller"], strings.TrimSuffix(c.name, "s")+"s")
	}
	return cmp.Or(c.options["controller"], c.name)
}

func (s railsScope) routes(f *source.Folder, call railsStatement) []Route {
	switch call.verb {
	case "root", "get":
		return s.singleRoute(f, call)
	case "resources", "resource":
		var routes []Route
		first := map[string]string{"resources": "index", "resource": "show"}[call.verb]
		for _, action := range [][2]string{{first, ""}, {"new", "new"}} {
			if allowsAction(call.options, action[0]) {
				at := s.join(call.path(), false).join(action[1], false)
				routes = append(routes, railsAction(f, at, path.Join(s.module, call.controller()), action[0])...)
			}
		}
		return routes
	default:
		return nil
	}
}

func (s railsScope) singleRoute(f *source.Folder, call railsStatement) []Route {
	if call.options["on"] == "collection" {
		s.path = s.collection
	}
	at, target := s.join(call.name, false), railsTarget().FindStringSubmatch(call.rest)
	if call.verb == "root" {
		at, target = s.join("", false), railsTarget().FindStringSubmatch(`"`+call.name+`"`+call.rest)
	}
	switch {
	case strings.Contains(call.rest, "redirect"), strings.Contains(call.rest, "constraints"):
		return nil
	case target != nil && target[1] == "rails/health":
		return []Route{at}
	case target != nil:
		return railsAction(f, at, path.Join(s.module, target[1]), target[2])
	default:
		return railsAction(f, at, path.Join(s.module, cmp.Or(s.controller, source.Parent(call.name))), path.Base(call.name))
	}
}

var (
	railsFilter   = lazyre.New(`(?m)^\s*(before_action|skip_before_action|allow_unauthenticated_access|include Authentication|http_basic_authenticate_with)\b(?:[ (]*:(\w+))?(.*)`)
	railsParent   = lazyre.New(`class [\w:]+ < (?:::)?([\w:]+)Controller`)
	camelBoundary = lazyre.New(`([a-z\d])([A-Z])`)
)

// railsAction returns the route if the action has a method or a view. `resources` declares seven
// actions whether they exist or not.
func railsAction(f *source.Folder, at Route, controller, action string) []Route {
	text := f.Text("app/controllers/" + controller + "_controller.rb")
	defined := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		words := rubyWord().FindAllString(line, 3)
		return len(words) > 1 && words[0] == "def" && words[1] == action
	})
	if text == "" || !defined && !f.Has("app/views/"+controller+"/"+action+".*") {
		return nil
	}
	at.needsLogin = at.needsLogin || railsNeedsLogin(f, controller, action, 0)
	return []Route{at}
}

// railsNeedsLogin applies the filters of a controller and its superclasses to one action.
func railsNeedsLogin(f *source.Folder, controller, action string, depth int) bool {
	text := source.StripComments(f.Text("app/controllers/"+controller+"_controller.rb"), "#")
	needsLogin := false
	if name := source.FirstGroup(railsParent(), text); name != "" && depth < maxNesting {
		name = strings.ToLower(camelBoundary().ReplaceAllString(strings.ReplaceAll(name, "::", "/"), "${1}_$2"))
		if sibling := path.Join(source.Parent(controller), name); sibling != controller && f.HasFile("app/controllers/"+sibling+"_controller.rb") {
			name = sibling
		}
		needsLogin = railsNeedsLogin(f, name, action, depth+1)
	}
	for _, m := range railsFilter().FindAllStringSubmatch(text, -1) {
		named := strings.HasSuffix(m[1], "before_action")
		if allowsAction(railsOptions(m[3]), action) && (!named || authCheck().MatchString(m[2]) && !strings.Contains(m[2], "authenticity")) {
			needsLogin = m[1] != "skip_before_action" && m[1] != "allow_unauthenticated_access"
		}
	}
	return needsLogin
}
