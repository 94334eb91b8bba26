package baseline

import (
	"cmp"
	"os"
	"strings"
	"unicode"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
)

// entry is a failure as the file lists it: without what changes from run to run.
type entry struct {
	// place is a finding's file, a test's file or package, or a route's path.
	place string
	// name is a finding's rule, a test's name, or a route's status.
	name string
	// message is empty for a test, which is known however it fails.
	message string
}

func (e entry) compare(other entry) int {
	return cmp.Or(cmp.Compare(e.place, other.place), cmp.Compare(e.name, other.name), cmp.Compare(e.message, other.message))
}

func subjectOf(check string, r checks.Result) subject {
	s := subject{kind: r.Kind, check: asField(check)}
	if !isCommand(r.Kind) {
		s.path = asField(r.Name)
	}
	return s
}

// responseNoise matches a response's size, and what a page says after the fault has been named.
var responseNoise = pattern.New(` \(\d+B\)|; (?:the page says: |it reads: |it shows |the page has |nearest: |\S+ holds |\S+ is empty).*`)

var (
	// overLimit matches a finding whose numbers are a measure, which changes with any edit to that code.
	overLimit = pattern.New(`(?i)\btoo (?:many|few|long|high|large|big|deep|complex)|\b(?:maximum|complexity|exceeds)\b|\bline is \d`)
	measure   = pattern.New(`(^|[ (\[</])\d[\d.]*\b`)
	// ofWholeProject matches the rules that Pylint reports in whichever file it read last.
	ofWholeProject = pattern.New(`^(?:R0801|R0401|duplicate-code|cyclic-import)\b`)
	testFile       = pattern.New(`(?:[._-](?:test|spec)|(?:^|/)test_[^/]*)\.\w+$`)
)

func entryOf(r checks.Result, f checks.Failure) entry {
	switch r.Kind {
	case checks.Tests:
		if f.Scope == "" && testFile.Matches(f.Path) {
			f.Scope = f.Path // Mocha prints no file but in the stack
		}
		return entry{place: asField(masked(f.Scope, inNames)), name: asField(masked(f.Name, inNames))}
	case checks.Lint:
		message := masked(f.Message, inMessages)
		if overLimit.Matches(message) {
			message = measure.Replace(message, "$1<n>")
		}
		if ofWholeProject.Matches(f.Rule) {
			f.Path = ""
		}
		return entry{asField(masked(f.Path, inPaths)), asField(f.Rule), asField(message)}
	default:
		message := responseNoise.Replace(f.Message, "")
		if f.Path != "" {
			message = f.Path + ": " + message
		}
		return entry{asField(r.Name), asField(masked(responseNoise.Replace(r.Note, ""), inMessages)), asField(masked(message, inMessages))}
	}
}

// Each level masks more. A test's name keeps most numbers, because they tell the rows of a table apart.
const (
	inPaths = iota
	inNames
	inMessages
)

const (
	restOfPath = `[^\s'"` + "`" + `\])>,:]*`
	timeOfDay  = `\d{4}-\d\d-\d\d[T _]\d\d:\d\d:\d\d`
)

var masks = []struct {
	level   int
	pattern *pattern.Pattern
	with    string
}{
	{inPaths, pattern.New(`(^|[^\w.-])(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm|[A-Z]:\S*[\\/]Temp)[\\/]` + restOfPath), "$1<tmp>"},
	{inNames, pattern.New(`(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+`), "$1:<port>"},
	{inNames, pattern.New(`([Pp]ort[ =_:]+)\d{5}\b`), "$1<port>"},
	{inNames, pattern.New(`0x[0-9a-fA-F]{9,}|(\bat[ _])0x[0-9a-fA-F]+`), "$1<address>"},
	{inNames, pattern.New(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "<id>"},
	{inNames, pattern.New(timeOfDay + `[.,]\d*[1-9]\d*|\(\d[\d.]* ?[µm]?s\)$|\b\d+\.\d{3,} ?[nµum]?s\b`), "<time>"},
	{inNames, pattern.New(`#test_\d{4}_`), "#test_"}, // minitest numbers its specs
	{inNames, pattern.New(`(\w\.[A-Za-z]{1,6})(?::\d+(?:[:-]\d+)*|\(\d+,\d+\))`), "$1:<line>"},
	{inNames, pattern.New(`\(line \d+\)`), "(line <line>)"},
	{inMessages, pattern.New(`\b([Ll]ines?|[Cc]ol(?:umn)?|[Rr]ow) ?\d+(?:(?:[:-]|, ?| and | to )\d+)*\b`), "$1 <line>"},
	{inMessages, pattern.New(`(\(|:\[|\b(?:at|on) )\d+:\d+(?:-\d+:\d+)?|^()\d+-\d+( lines)`), "$1<line>$3"},
	{inMessages, pattern.New(`(\b\d{1,3}(?:\.\d{1,3}){3}:|\b[Pp]ort[ =:]+)\d{4,5}\b`), "$1<port>"},
	{inMessages, pattern.New(timeOfDay + `\S*|\b\d\d:\d\d:\d\d\b|\b(?:\d+m)?\d[\d.]* ?(?:[nµum]?s|seconds?)\b|\b1\d{9}(?:\d{3})?\b`), "<time>"},
	{inMessages, pattern.New(`\b[0-9a-f]{16,}\b|-[\w-]{8}(\.(?:js|css))\b`), "<id>$1"},
}

func masked(s string, level int) string {
	if temp := os.TempDir(); len(temp) > len("/tmp") && strings.Contains(s, temp) {
		s = strings.ReplaceAll(s, strings.TrimRight(temp, `/\`), "/tmp")
	}
	hasDigit := strings.ContainsAny(s, "0123456789")
	for _, m := range masks {
		if m.level <= level && (hasDigit || m.level == inPaths) {
			s = m.pattern.Replace(s, m.with)
		}
	}
	return s
}

// asField puts text on one line, with no bar that could end its field and nothing that a reviewer cannot see.
func asField(s string) string {
	isPlain := true
	for i := 0; i < len(s) && isPlain; i++ {
		isPlain = s[i] > ' ' && s[i] < 0x7f && s[i] != '|' || s[i] == ' ' && i > 0 && i < len(s)-1 && s[i-1] != ' '
	}
	if isPlain {
		return s
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(strings.Join(strings.Fields(s), " "), "|", `\|`))
}
