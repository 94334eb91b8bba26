package lint

import (
	"path"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
)

var (
	// blockingRule matches the linters' names for a file that does not parse or compile. TypeScript
	// checks no types while there is an error of syntax or of its settings.
	blockingRule = pattern.New(`^(?:typecheck|compile|syntax|syntax-error|invalid-syntax|parse|clang-diagnostic-error|Lint/Syntax|CssSyntaxError|` +
		`E902|E999|[EF]0001(?: \S+)?|SC107[23]|TS(?:10\d\d|11[0-6]\d|138[12]|143[4-9]|170(?:0[28]|1[45])|50\d\d|6053|1800[23]))$`)
	blockingMessage = pattern.New(`^(?:Parsing error|Parse error|(?i:syntax ?error)|[Cc]annot parse|Failed to parse)\b`)
	// goTypeError matches the commonest messages of Go's type checker, which go vet prints like its own findings.
	goTypeError = pattern.New(`^(?:undefined: |cannot |invalid (?:operation|argument|use)|declared and not used|missing (?:return|function body)|assignment mismatch|` +
		`(?:not enough|too many) (?:arguments|return values)|unknown field|could not import|no required module|package \S+ is not in|expected )|` +
		` (?:imported (?:as \w+ )?and not used|redeclared in this block|undefined \(type )|\) is not used$`)
	compilerCode = pattern.New(`^(?:E\d{4}|CS\d{4}|C\d{4}|-Werror\S*)$`)
)

// isBlocking reports whether a finding is an error of syntax or of a build, which hides the findings in other code.
func isBlocking(f checks.Failure, file string, isStatedError bool) bool {
	switch ext := path.Ext(file); {
	case blockingRule.Matches(f.Rule), blockingMessage.Matches(f.Message):
		return true
	case ext == ".go":
		return f.Rule == "" && goTypeError.Matches(f.Message)
	default:
		return isStatedError && (f.Rule == "" || compilerCode.Matches(f.Rule)) &&
			slices.Contains([]string{".c", ".cc", ".cpp", ".cs", ".h", ".hs", ".hpp", ".java", ".kt", ".rs", ".scala", ".swift"}, ext)
	}
}
