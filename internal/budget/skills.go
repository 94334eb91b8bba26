package budget

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/tokens"
)

// topLevelKey matches a YAML key, and its value with any indented lines that continue it.
var topLevelKey = lazyre.New(`(?m)^([\w-]+):[ \t]*(?:[>|][+-]?)?(.*(?:\n+[ \t]+.*)*)`)

// addSkills counts each skill's entry in the agent's list. A skill's body loads only when it is used.
func (r *Report) addSkills(dirs agents.Dirs, setup agents.Setup) {
	seen := map[string]bool{}
	for _, file := range setup.SkillFiles {
		fields := map[string]string{}
		for _, m := range topLevelKey().FindAllStringSubmatch(agents.FrontMatter(file), -1) {
			fields[m[1]] = strings.Trim(strings.Join(strings.Fields(m[2]), " "), `"'`)
		}
		fields["name"], fields["path"] = cmp.Or(fields["name"], filepath.Base(filepath.Dir(file))), file
		if seen[fields["name"]] {
			continue
		}
		seen[fields["name"]] = true
		var entry []string
		for _, field := range setup.SkillFields {
			entry = append(entry, fields[field])
		}
		name, _ := dirs.Shorten(file)
		r.Rows = append(r.Rows, Row{
			Group: groupSkills, Name: name, Tokens: tokens.Count(strings.Join(entry, " ")),
			Note: "only its " + strings.Join(setup.SkillFields, ", "),
		})
	}
}
