package parse

import (
	"cmp"
	"net/url"
	"strings"
)

// annotations reads the commands that linters print for GitHub Actions and Azure Pipelines.
type annotations struct {
	*findings
}

var (
	githubCommand = re(`^::(error|warning|notice) (.*?)::(.*)`)
	azureCommand  = re(`^##vso\[task\.logissue type=(\w+);(.*?)\](.*)`)
)

func (a *annotations) read(l line, spent bool) bool {
	m := githubCommand.find(l.text)
	if m == nil {
		m = azureCommand.find(l.text)
	}
	if spent || m == nil {
		return false
	}
	values := map[string]string{}
	for property := range strings.FieldsFuncSeq(m[2], func(r rune) bool { return r == ',' || r == ';' }) {
		key, value, _ := strings.Cut(property, "=")
		values[key] = unescaped(value)
	}
	message, detail := digest(dissect(linesOf(unescaped(m[3]))).said)
	if _, _, rest, ok := cutPlace(message); ok {
		message = rest
	}
	f := finding{severity: m[1], column: number(values["col"] + values["columnnumber"]), detail: detail}
	f.at = place{path: values["file"] + values["sourcepath"], line: number(values["line"] + values["linenumber"])}
	f.describe(message)
	f.rule = cmp.Or(f.rule, values["title"], values["code"])
	a.report(f)
	return true
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
