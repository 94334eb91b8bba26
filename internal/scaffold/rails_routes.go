package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	railsCall       = lazyre.New(`^(\w+)[ (]*(?::(\w+)|["']([^"']*)["'])?(.*)`)
	railsOpensBlock = lazyre.New(`\bdo(?:\s*\|[^|]*\|)?\s*(?:#.*)?$|^(?:if|unless|case|begin)\b`)
	railsTarget     = lazyre.New(`["']/?([\w/]+)#(\w+)["']`)
	railsOption     = lazyre.New(`\b(path|module|controller|on|only|except)(?::|\s*=>)\s*(%[iw][\[(][^\])]*|\[[^\]]*|:\w+|["'][^"']*)`)
	optionalPart    = lazyre.New(`\([^()]*\)`)
	word            = lazyre.New(`\w+`)
)

// railsScope is a block of config/routes.rb.
type railsScope struct {
	route
	module string
	// controller and collection are those of the resources block around.
	controller, collection string
}

func railsRoutes(f *folder) []route {
	var routes []route
	scopes := []railsScope{{}}
	text := strings.NewReplacer(",\n", ", ").Replace(withoutComments(f.text("config/routes.rb"), "#"))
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
	hasRoot := slices.ContainsFunc(routes, func(r route) bool { return r.path == "/" })
	if !hasRoot && !strings.Contains(text, "root ") && !strings.Contains(f.text("config/application.rb"), "api_only = true") {
		routes = append(routes, route{path: "/"}) // the welcome page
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

// allows reports whether only: and except: leave the action in.
func allows(options map[string]string, action string) bool {
	only, limited := options["only"]
	return (!limited || slices.Contains(word().FindAllString(only, -1), action)) &&
		!slices.Contains(word().FindAllString(options["except"], -1), action)
}

func (s railsScope) enter(call railsStatement) railsScope {
	switch call.verb {
	case "Rails":
	case "namespace":
		s.route, s.module = s.below(call.path(), false), path.Join(s.module, cmp.Or(call.options["module"], call.name))
	case "scope":
		s.route, s.module = s.below(call.path(), false), path.Join(s.module, call.options["module"])
	case "resources":
		s.controller, s.collection = call.controller(), s.below(call.path(), false).path
		s.route = route{s.collection, s.guarded}.below(unknowable, false)
	case "collection":
		s.path = s.collection
	case "authenticate", "authenticated":
		s.guarded = true
	default:
		s.route = s.below(unknowable, false)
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

func (s railsScope) routes(f *folder, call railsStatement) []route {
	switch call.verb {
	case "root", "get":
		return s.single(f, call)
	case "resources", "resource":
		var routes []route
		first := map[string]string{"resources": "index", "resource": "show"}[call.verb]
		for _, action := range [][2]string{{first, ""}, {"new", "new"}} {
			if allows(call.options, action[0]) {
				at := s.below(call.path(), false).below(action[1], false)
				routes = append(routes, railsAction(f, at, path.Join(s.module, call.controller()), action[0])...)
			}
		}
		return routes
	default:
		return nil
	}
}

func (s railsScope) single(f *folder, call railsStatement) []route {
	if call.options["on"] == "collection" {
		s.path = s.collection
	}
	at, target := s.below(call.name, false), railsTarget().FindStringSubmatch(call.rest)
	if call.verb == "root" {
		at, target = s.below("", false), railsTarget().FindStringSubmatch(`"`+call.name+`"`+call.rest)
	}
	switch {
	case strings.Contains(call.rest, "redirect"), strings.Contains(call.rest, "constraints"):
		return nil
	case target != nil && target[1] == "rails/health":
		return []route{at}
	case target != nil:
		return railsAction(f, at, path.Join(s.module, target[1]), target[2])
	default:
		return railsAction(f, at, path.Join(s.module, cmp.Or(s.controller, parent(call.name))), path.Base(call.name))
	}
}

var (
	railsFilter = lazyre.New(`(?m)^\s*(before_action|skip_before_action|allow_unauthenticated_access|include Authentication|http_basic_authenticate_with)\b(?:[ (]*:(\w+))?(.*)`)
	railsParent = lazyre.New(`class [\w:]+ < (?:::)?([\w:]+)Controller`)
	wordStart   = lazyre.New(`([a-z\d])([A-Z])`)
)

// railsAction returns the route if its controller has the action, or a view for it.
// `resources` declares seven, whether they exist or not.
func railsAction(f *folder, at route, controller, action string) []route {
	text := f.text("app/controllers/" + controller + "_controller.rb")
	defined := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		words := word().FindAllString(line, 3)
		return len(words) > 1 && words[0] == "def" && words[1] == action
	})
	if text == "" || !defined && !f.has("app/views/"+controller+"/"+action+".*") {
		return nil
	}
	at.guarded = at.guarded || railsGuards(f, controller, action, 0)
	return []route{at}
}

// railsGuards follows the controller's filters, and its parents', for one action.
func railsGuards(f *folder, controller, action string, depth int) bool {
	text := withoutComments(f.text("app/controllers/"+controller+"_controller.rb"), "#")
	guarded := false
	if name := capture(railsParent(), text); name != "" && depth < maxNesting {
		name = strings.ToLower(wordStart().ReplaceAllString(strings.ReplaceAll(name, "::", "/"), "${1}_$2"))
		if sibling := path.Join(parent(controller), name); sibling != controller && f.lists("app/controllers/"+sibling+"_controller.rb") {
			name = sibling
		}
		guarded = railsGuards(f, name, action, depth+1)
	}
	for _, m := range railsFilter().FindAllStringSubmatch(text, -1) {
		named := strings.HasSuffix(m[1], "before_action")
		if allows(railsOptions(m[3]), action) && (!named || guard().MatchString(m[2]) && !strings.Contains(m[2], "authenticity")) {
			guarded = m[1] != "skip_before_action" && m[1] != "allow_unauthenticated_access"
		}
	}
	return guarded
}
