package web

import (
	"context"
	"net/http"

	"github.com/verify/verify/checks"
)

// Response is what a server answered.
type Response struct {
	Status      int
	ContentType string
	Body        []byte
}

// ErrorPage reports whether a response is an error page whatever its status
// says, and gives the cause with the project's place.
func ErrorPage(r Response, target checks.Target) (checks.Failure, bool) {
	return checks.Failure{}, false
}

// Explain says why a response has a bad status. followed is the result of
// Log.Follow from before the request, or nil.
func Explain(ctx context.Context, r Response, path string, followed func() string, target checks.Target) checks.Failure {
	return checks.Failure{Message: http.StatusText(r.Status)}
}
