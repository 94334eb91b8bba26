package lint

import (
	"cmp"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// annotations reads the commands that linters print for GitHub Actions and Azure Pipelines.
type annotations struct {
	*Findings
}

var (
	githubCommand = pattern.New(`^::(error|warning|notice) (.*?)::(.*)`)
	azureCommand  = pattern.New(`^##vso\[task\.logissue type=(\w+);(.*?)\](.*)`)
)

func (a *annotations) Read(l text.Line, claimed bool) bool {
	m := githubCommand.Find(l.Text)
	if m == nil {
		m = azureCommand.Find(l.Text)
	}
	if claimed || m == nil {
		return false
	}
	values := map[string]string{}
	for property := range strings.FieldsFuncSeq(m[2], func(r rune) bool { return r == ',' || r == ';' }) {
		key, value, _ := strings.Cut(property, "=")
		values[key] = text.Unescape(value)
	}
	message, detail := explain.Message(text.Unescape(m[3]))
	if _, _, rest, ok := place.Cut(message); ok {
		message = rest
	}
	f := Finding{Severity: m[1], Column: text.Number(values["col"] + values["columnnumber"]), Detail: detail}
	f.At = place.At(values["file"]+values["sourcepath"], values["line"]+values["linenumber"])
	f.parseText(message)
	f.Rule = cmp.Or(f.Rule, values["title"], values["code"])
	a.Report(f)
	return true
}
