package errorpage

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/place"
)

var (
	// exceptionTitle matches the titles that name the exception, for a page of which a runner kept only the ends.
	exceptionTitle = lazyre.New(`^(.+) // Werkzeug Debugger$|^(\w*(?:Error|Exception|DoesNotExist)) at /`)
	// cutFrame matches a frame of Python whose start pytest has cut off.
	cutFrame = lazyre.New(`\.\.\.[File ]*"?([^\s"]+)(", line \d+)`)
	// unittestCut matches the gap in a value that unittest has shortened, and the few bytes after it.
	unittestCut = lazyre.New(`(?s)\[\d+ chars\].{0,40}$`)
)

// pytestWidth is the length to which pytest shortens a value, by putting three dots in its middle.
const pytestWidth = 240

// QuotedReader returns the reader of the response bodies that a project's tests quote.
func QuotedReader(root, dir string) place.PageReader {
	target := checks.Target{Root: root, Dir: dir}
	return func(quoted, wanted string) (checks.Failure, bool) {
		body, contentType := []byte(completeFrames(unittestCut().ReplaceAllString(quoted, ""), root)), "text/plain"
		if isMarkup(body) {
			contentType = "text/html"
		} else if strings.HasPrefix(quoted, "{") {
			contentType = "application/json"
		}
		if found, isError := quotedError(body, contentType, target); isError {
			return found.Failure, found.Path != "" || exceptionName().MatchString(found.Message)
		}
		f := checks.Failure{Message: GistOf(body, contentType, nil).Text}
		if nearest, match := Nearest(body, contentType, wanted, nil); !strings.Contains(f.Message, match) {
			f.Detail = []string{"nearest: " + nearest}
		}
		if n := len(quoted); f.Message != "" && n <= pytestWidth && strings.Contains(quoted[n/3:n*2/3], "...") {
			f.Message += " (cut short; pytest -vv prints it all)"
		}
		return f, false
	}
}

// quotedError has no status to go by, so only a page's structure or a stack trace shows that it reports an error.
func quotedError(body []byte, contentType string, target checks.Target) (Finding, bool) {
	if found, ok := Detect(body, contentType, target); ok {
		return found, true
	}
	p := newPage(body, contentType, target)
	if m := exceptionTitle().FindStringSubmatch(p.title); m != nil {
		frames := pythonFrames(string(body))
		slices.Reverse(frames)
		return p.sanitize(p.exception("", m[1]+m[2], frames)), true
	}
	found := Explain(body, contentType, target)
	return found, found.Line > 0
}

// completeFrames restores a frame that was cut within the project's root, or before it.
func completeFrames(body, root string) string {
	root = filepath.ToSlash(root) + "/"
	return cutFrame().ReplaceAllStringFunc(body, func(cut string) string {
		m := cutFrame().FindStringSubmatch(cut)
		for i := range len(root) - 1 {
			if file, ok := strings.CutPrefix(m[1], root[i:]); ok {
				return "\n  File \"" + root + file + m[2]
			}
		}
		return cut
	})
}
