package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// minRetryDelay keeps "Retry-After: 0" from causing a flood of requests.
const minRetryDelay = 100 * time.Millisecond

// RetryAfter returns the delay that a 429 response asks for, or else zero.
func RetryAfter(status int, header http.Header) time.Duration {
	if status != http.StatusTooManyRequests {
		return 0
	}
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return max(time.Duration(seconds)*time.Second, minRetryDelay)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), minRetryDelay)
}

// AwaitRetry sleeps for a Retry-After delay, and reports whether to send the request again. It returns
// false at once if the delay would leave no time for the response.
func AwaitRetry(ctx context.Context, wait time.Duration) bool {
	const responseTime = 250 * time.Millisecond
	if deadline, ok := ctx.Deadline(); wait == 0 || ok && time.Until(deadline)-responseTime < wait {
		return false
	}
	return Sleep(ctx, wait) == nil
}

// RateLimitMessage describes a 429 whose delay did not fit in the timeout.
func RateLimitMessage(wait time.Duration) string {
	return "rate limited: Retry-After asks for " + max(wait.Round(time.Second), time.Second).String() + ", more than is left of the time-out"
}
