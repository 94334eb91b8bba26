package errorpage

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// exceptionTitle matches the titles that name the exception, for a page of which a test runner kept only the ends.
var exceptionTitle = lazyre.New(`^(.+) // Werkzeug Debugger$|^(\w*(?:Error|Exception|DoesNotExist)) at /`)

// QuotedReader returns the reader of the response bodies that a project's tests quote.
func QuotedReader(root, dir string) place.PageReader {
	target := checks.Target{Root: root, Dir: dir}
	return func(quoted, wanted string) (checks.Failure, bool) {
		body, contentType := []byte(quoted), "text/plain"
		if isMarkup(body) {
			contentType = "text/html"
		} else if strings.HasPrefix(quoted, "{") {
			contentType = "application/json"
		}
		// A test gives no status, so only a page's structure or a stack trace shows that it reports an error.
		found, isError := Detect(body, contentType, target)
		if !isError && (!isMarkup(body) || mayHoldTrace(body)) {
			found = Explain(body, contentType, target)
			isError = found.Line > 0
		}
		if m := exceptionTitle().FindStringSubmatch(titleOf(body)); m != nil && !isError {
			return checks.Failure{Message: m[1] + m[2]}, true
		}
		if isError {
			return found.Failure, found.Path != "" || exceptionName().MatchString(found.Message)
		}
		gist := GistOf(body, contentType, nil)
		if wanted == "" {
			return checks.Failure{Message: gist.Text}, false
		}
		if nearest := Nearest(body, contentType, wanted, nil); nearest != "" && strings.Contains(nearest, text.Ellipsis) {
			return checks.Failure{Message: gist.Text, Detail: []string{"nearest: " + nearest}}, false
		}
		return checks.Failure{Message: gist.Text}, false
	}
}
