package reports

import (
	"cmp"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
)

type checkstyleReport struct {
	*lint.Findings
	file string
	// entries is used as the column, so that identical entries are not merged.
	entries int
}

func (r *checkstyleReport) start(e *element) bool {
	if e.name == "file" {
		r.file = e.attributes["name"]
	}
	return e.name == "exception"
}

func (r *checkstyleReport) end(e *element) {
	r.entries++
	f := lint.Finding{At: place.At(r.file, e.attributes["line"]), Column: r.entries, Severity: cmp.Or(e.attributes["severity"], "error")}
	switch {
	case e.name == "file":
		r.file = ""
	case e.name == "error" && f.Severity != "ignore":
		f.Rule = rulePackage.Replace(e.attributes["source"], "")
		f.Message = strings.TrimSuffix(e.attributes["message"], " ("+f.Rule+")")
		r.Report(f)
	case e.name == "exception":
		f.Message, f.Detail = explain.Message(string(e.text))
		f.Message = cmp.Or(f.Message, "the file could not be checked")
		r.Report(f)
	}
}

var rulePackage = pattern.New(`^(?:(?:com|org|net)\.(?:[a-z]\w*\.)*|ShellCheck\.|eslint\.rules\.)`) // the qualifier before a rule's name
