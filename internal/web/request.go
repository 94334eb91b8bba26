package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/verify/verify/checks"
)

// A browser's, since frameworks choose by it what to render, and whether a missing template is an error.
const accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

// NewRequest returns a request with the session's cookies for the address. The method must be valid.
func NewRequest(ctx context.Context, method string, address *url.URL, body string, session checks.Session) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, method, "", strings.NewReader(body))
	request.URL = address
	request.Header = http.Header{"Accept": {accept}, "User-Agent": {"verify"}}
	if cookies := cookieHeader(session.Cookies, address); cookies != "" {
		request.Header.Set("Cookie", cookies)
	}
	return request
}

// Response is what a server answered.
type Response struct {
	Status      int
	ContentType string
	// Body is in UTF-8 if it is text, and Size is its length before that conversion.
	Body []byte
	Size int
	// RetryAfter is how long a 429 asks to wait, or zero.
	RetryAfter time.Duration
}

// MaxBody is the size of the largest body that is read, after unzipping.
const MaxBody = 32 << 20

// TooLarge is the error for a body past this many bytes.
type TooLarge int

func (limit TooLarge) Error() string {
	return fmt.Sprintf("the body is larger than the limit of %d MiB", int(limit)>>20)
}

// ErrTooLarge is the error for a body past MaxBody.
const ErrTooLarge = TooLarge(MaxBody)

// Read reads and decodes a response's body into buffer. With an error it returns what had come.
func Read(response *http.Response, buffer *bytes.Buffer) (Response, error) {
	return read(response, buffer, MaxBody)
}

func read(response *http.Response, buffer *bytes.Buffer, limit int) (Response, error) {
	r := Response{
		Status: response.StatusCode, ContentType: response.Header.Get("Content-Type"),
		RetryAfter: RetryAfter(response.StatusCode, response.Header),
	}
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return r, nil
	}
	if response.ContentLength > int64(limit) {
		return r, TooLarge(limit)
	}
	body, err := decoded(response)
	if err != nil {
		return r, err
	}
	buffer.Reset()
	buffer.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	r.Body, err = readUpTo(body, buffer, limit)
	if r.Size = len(r.Body); err == nil && !bytes.HasPrefix(r.Body, []byte(gzipMark)) {
		r.Body, err = asUTF8(r.Body, r.ContentType)
	}
	return r, err
}

// gzipMark starts a zipped file, whose header may name the character set of its content.
const gzipMark = "\x1f\x8b"

// readUpTo fills the buffer. A body that outgrows it by much gets memory of its
// own size, since a buffer would double.
func readUpTo(body io.Reader, buffer *bytes.Buffer, limit int) ([]byte, error) {
	body = io.LimitReader(body, int64(limit)+1)
	room := int64(max(buffer.Cap(), 1<<19))
	n, err := buffer.ReadFrom(io.LimitReader(body, room))
	data := buffer.Bytes()
	if n == room && err == nil {
		data, err = io.ReadAll(io.MultiReader(buffer, body))
	}
	if len(data) > limit {
		err = TooLarge(limit)
	}
	return data, err
}

// decoded has work only when a check set Accept-Encoding itself, or the server ignored it.
func decoded(response *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "gzip":
		return gzip.NewReader(response.Body)
	case "br", "zstd", "deflate":
		return nil, fmt.Errorf("the body is encoded as %s, and only gzip can be read", encoding)
	default:
		return response.Body, nil
	}
}

// get fetches a page of up to limit bytes, through rate limits and redirects within
// its origin. The session takes the cookies that are set on the way.
func get(ctx context.Context, client *http.Client, address *url.URL, session *checks.Session, limit int) (Response, error) {
	for hop := 0; ; {
		response, err := client.Do(NewRequest(ctx, http.MethodGet, address, "", *session))
		if err != nil {
			return Response{}, err
		}
		r, err := read(response, new(bytes.Buffer), limit)
		response.Body.Close()
		*session = WithCookies(*session, response)
		if AwaitRetry(ctx, r.RetryAfter) {
			continue
		}
		next, _ := response.Location()
		if r.Status/100 != 3 || next == nil || !SameOrigin(address, next) || hop == MaxRedirects {
			return r, err
		}
		address, hop = next, hop+1
	}
}

// MaxRedirects is how many are followed before they count as a loop.
const MaxRedirects = 5
