package route

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// Runner checks routes over one pool of connections, from any number of goroutines.
type Runner struct {
	client *http.Client
	slots  chan struct{}
}

// NewRunner returns a Runner, which should be closed.
func NewRunner() *Runner {
	return &Runner{client: web.NewClient(), slots: make(chan struct{}, web.Parallel)}
}

// Close drops the pool's connections.
func (r *Runner) Close() {
	r.client.CloseIdleConnections()
}

// Run checks one path.
func (r *Runner) Run(ctx context.Context, s Settings, path string, target checks.Target) checks.Result {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	ctx, cancel := context.WithTimeout(ctx, web.Timeout(s.Timeout, 10*time.Second, target))
	defer cancel()
	status, size, err := r.fetch(ctx, s, target.BaseURL, path)
	if err != nil {
		return checks.Result{Status: checks.Fail, Failures: []checks.Failure{{Message: err.Error()}}}
	}
	result := checks.Result{Note: fmt.Sprintf("%d (%dB)", status, size)}
	if status/100 != 2 {
		result.Failures = []checks.Failure{{Message: http.StatusText(status)}}
	}
	result.Status = checks.Verdict(checks.Evidence{Failures: len(result.Failures)})
	return result
}

func (r *Runner) fetch(ctx context.Context, s Settings, base, path string) (int, int64, error) {
	address, err := web.Address(base, path)
	if err != nil {
		return 0, 0, err
	}
	request, err := http.NewRequestWithContext(ctx, s.Method, address.String(), strings.NewReader(s.Body))
	if err != nil {
		return 0, 0, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	return response.StatusCode, size, err
}
