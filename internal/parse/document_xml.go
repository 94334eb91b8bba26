package parse

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/verify/verify/checks"
)

// element is an XML element with its attributes and, for a failure, its text.
type element struct {
	name       string
	attributes map[string]string
	text       string
}

// xmlReport is the state of a JUnit or checkstyle document being read.
type xmlReport struct {
	*documents
	counts      checks.Counts
	suite, test element
	// outcomes are the failure, error and skipped elements of the test.
	outcomes []element
	// root is the document's first element, and inText is set within an outcome.
	root   string
	inText bool
}

// readXML uses the HTML tokenizer, because reports quote control characters that XML forbids.
func (d *documents) readXML(text string) (known, whole bool) {
	r := xmlReport{documents: d, counts: checks.Counts{Unit: unitTests}}
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.AllowCDATA(true)
	depth := 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			if r.inText {
				r.outcomes[len(r.outcomes)-1].text += string(tokens.Text())
			}
			continue
		}
		token := tokens.Token()
		if kind == html.StartTagToken || kind == html.SelfClosingTagToken {
			tokens.NextIsNotRawText()
			r.start(token)
			depth++
		}
		if kind == html.EndTagToken || kind == html.SelfClosingTagToken {
			r.finish(token.Data)
			depth--
		}
	}
	if strings.HasPrefix(r.root, "testsuite") && !d.findings.lint {
		d.count(r.counts)
	}
	return slices.Contains([]string{"testsuites", "testsuite", "checkstyle"}, r.root), depth <= 0
}

func (r *xmlReport) start(token html.Token) {
	e := element{name: token.Data, attributes: map[string]string{}}
	for _, attribute := range token.Attr {
		e.attributes[attribute.Key] = attribute.Val
	}
	switch r.root = cmp.Or(r.root, e.name); {
	case e.name == "testsuite" || e.name == "file":
		r.suite = e
	case e.name == "testcase":
		r.test, r.outcomes, r.inText = e, nil, false
	case e.name == "error" && r.root == "checkstyle":
		at := place{path: r.suite.attributes["name"], line: number(e.attributes["line"])}
		rule := shortRule(e.attributes["source"])
		message := strings.TrimSuffix(e.attributes["message"], " ("+rule+")")
		r.findings.report(finding{at: at, column: number(e.attributes["column"]), severity: e.attributes["severity"], rule: rule, message: message})
	case e.name == "failure" || e.name == "error" || e.name == "skipped":
		r.outcomes, r.inText = append(r.outcomes, e), true
	}
}

var rulePackage = re(`^(?:(?:com|org|net)\.(?:[a-z]\w*\.)*|ShellCheck\.|eslint\.rules\.)`)

func shortRule(source string) string {
	return rulePackage.replace(source, "")
}

func (r *xmlReport) finish(name string) {
	if r.inText = r.inText && name != r.outcomes[len(r.outcomes)-1].name; name != "testcase" && (name != "testsuite" || len(r.outcomes) == 0) {
		return
	}
	failures := slices.DeleteFunc(slices.Clone(r.outcomes), func(e element) bool { return e.name == "skipped" })
	switch {
	case len(failures) > 0 && r.findings.lint:
		r.reportFindings(failures)
	case len(failures) > 0:
		r.counts.Failed++
		r.reportTest(failures)
	case len(r.outcomes) > 0 || r.test.attributes["status"] == "notrun":
		r.counts.Skipped++
	default:
		r.counts.Passed++
	}
	r.test, r.outcomes, r.inText = element{}, nil, false
}

// nodeWrapper is the error in which Node's reporter wraps a test's own.
var nodeWrapper = re(`(?s)^\s*\[?Error(?: \[ERR_TEST_FAILURE\])?: .*?\n *cause: `)

func (r *xmlReport) reportTest(failures []element) {
	test := r.test.attributes
	name, class := cmp.Or(test["name"], r.suite.attributes["name"]), test["classname"]
	if class = class[strings.LastIndexByte(class, '.')+1:]; class != "" && class[0] >= 'A' && class[0] <= 'Z' && !strings.Contains(name, class) {
		name = class + "." + name
	}
	var lines []line
	for _, e := range failures {
		lines = append(lines, linesOf(nodeWrapper.replace(e.text, ""))...)
	}
	// PHPUnit starts with the test's name.
	lines = slices.DeleteFunc(lines, func(l line) bool { return strings.HasSuffix(l.text, "::"+test["name"]) })
	r.failWith(name, lines, func() checks.Failure {
		a := dissectTAP(lines)
		if slices.ContainsFunc(lines, func(l line) bool { return strings.HasPrefix(l.raw, "E ") }) {
			a = dissectPytest(lines)
		}
		if len(a.said) == 0 {
			a.said = dissect(linesOf(cmp.Or(failures[0].attributes["message"], failures[0].attributes["type"]))).said
		}
		f := r.failure(a)
		if file := cmp.Or(test["file"], r.suite.attributes["file"]); f.Path == "" && file != "" {
			at := r.locate(place{path: file, line: number(test["line"])})
			f.Path, f.Line = at.path, at.line
		}
		return f
	})
}

var lineInText = re(`\b[Ll]ine:? (\d+)`)

// reportFindings reads JUnit as linters write it: a suite for each file and a test for each rule.
func (r *xmlReport) reportFindings(failures []element) {
	test := r.test.attributes
	for _, e := range failures {
		at, ok := placeIn(shorten(test["classname"]+" "+e.attributes["message"]+" "+e.text, maxText))
		if !ok {
			at = place{path: cmp.Or(test["file"], r.suite.attributes["name"]), line: number(cmp.Or(test["line"], lineInText.group(e.text)))}
		}
		message := cmp.Or(e.attributes["message"], strings.TrimSpace(e.text))
		r.findings.report(finding{at: at, column: number(test["column"]), rule: shortRule(test["name"]), message: message})
	}
}
