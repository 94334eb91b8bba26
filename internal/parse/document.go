package parse

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// documents reads the JSON and XML reports that a tool prints or writes.
type documents struct {
	runner
	// retried holds the failures of tests that passed later in the same report.
	retried runner
	text    strings.Builder
	// root is the open XML document's first element, and depth the nesting of either kind.
	root  string
	depth int
	// fruitless counts the JSON values that were no report, such as a test's logs.
	fruitless int
	tooLarge  bool
}

// maxFruitless is how many such values are looked into before only large ones are.
const maxFruitless = 1000

var (
	xmlStart  = re(`^(?:<\?xml [^>]*\?>\s*)?<(testsuites|testsuite|checkstyle)[\s>/]`)
	jsonStart = re(`^(?:\{\s*(?:"|$)|\[\s*(?:\{|$))`)
)

func (d *documents) isOpen() bool {
	return d.depth > 0
}

// read claims the lines of XML. Those of JSON stay open to others, since a test may print a lone brace.
func (d *documents) read(l line) bool {
	if !d.isOpen() || d.root == "" && l.indent == 0 && l.text == "{" && d.depth > 1 {
		start := l.raw[:min(len(l.raw), 200)]
		if d.root = xmlStart.group(start); d.root == "" && (!strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") ||
			d.fruitless > maxFruitless && len(l.raw) < maxLine && len(l.text) > 1 || !jsonStart.matches(start)) {
			return false
		}
		d.text.Reset()
		d.depth = 0
	}
	if d.root != "" {
		d.depth += xmlDepth(l.raw, d.root)
	} else {
		d.depth += jsonDepth(l.raw)
	}
	if !d.isOpen() && d.text.Len() == 0 && len(l.raw) <= maxDocument {
		return d.interpret(l.raw)
	}
	if d.text.Len()+len(l.raw) > maxDocument {
		d.tooLarge = d.tooLarge || d.root != ""
		d.end()
		return false
	}
	d.text.Grow(len(l.raw) + 1) // doubles, which leaves less garbage than append does
	d.text.WriteString(l.raw)
	d.text.WriteByte('\n')
	isXML := d.root != ""
	if !d.isOpen() {
		d.end()
	}
	return isXML
}

func xmlDepth(text, element string) int {
	depth := 0
	for rest, found := text, true; found; {
		var before string
		if before, rest, found = strings.Cut(rest, element); !found || rest != "" && isLetter(rest[0]) {
			continue
		}
		tag, _, _ := strings.Cut(rest, ">")
		if strings.HasSuffix(before, "</") {
			depth--
		} else if strings.HasSuffix(before, "<") && !strings.HasSuffix(tag, "/") {
			depth++
		}
	}
	return depth
}

func jsonDepth(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth
}

func (d *documents) end() {
	if text := d.text.String(); text != "" {
		d.text.Reset()
		d.interpret(text)
	}
	d.depth = 0
}

func (d *documents) interpret(text string) bool {
	if d.root != "" {
		d.readXML(text)
		return true
	}
	if gjson.Valid(text) && d.readJSON(gjson.Parse(text)) {
		return true
	}
	d.fruitless++
	return false
}

// readFile is stricter than read, since the user has said that the file is a report.
func (d *documents) readFile(text string) error {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return errors.New("is empty")
	case text[0] == '<':
		known, whole := d.readXML(text)
		if known && !whole {
			return errors.New("is cut short")
		}
		if known {
			return nil
		}
	case text[0] == '{' || text[0] == '[':
		if !gjson.Valid(text) {
			return errors.New("is not valid JSON")
		}
		// A linter that found nothing may write any shape.
		if report := gjson.Parse(text); d.readJSON(report) || d.findings.lint {
			return nil
		}
	}
	return errors.New("is not JUnit, SARIF or checkstyle")
}
