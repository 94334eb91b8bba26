package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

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
