package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// shortestRetry keeps "Retry-After: 0" from becoming a flood of requests.
const shortestRetry = 100 * time.Millisecond

// RetryAfter is how long a 429 asks its client to wait, or else zero.
func RetryAfter(status int, header http.Header) time.Duration {
	if status != http.StatusTooManyRequests {
		return 0
	}
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return max(time.Duration(seconds)*time.Second, shortestRetry)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), shortestRetry)
}

// AwaitRetry waits as long as a 429 asks, and reports whether to send the request
// again. It does not begin a wait that would leave no time for the answer.
func AwaitRetry(ctx context.Context, wait time.Duration) bool {
	const forTheAnswer = 250 * time.Millisecond
	if deadline, ok := ctx.Deadline(); wait == 0 || ok && time.Until(deadline)-forTheAnswer < wait {
		return false
	}
	Pause(ctx, wait)
	return ctx.Err() == nil
}

// RateLimited words a 429 whose wait did not fit in the time-out.
func RateLimited(wait time.Duration) string {
	return "rate limited: Retry-After asks for " + max(wait.Round(time.Second), time.Second).String() + ", more than is left of the time-out"
}
