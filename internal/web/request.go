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

// accept is a browser's Accept header. Frameworks use it to choose the format, and Rails 6.1 answers
// 204 to */* when a template is missing.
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

// Response is a response whose body has been read.
type Response struct {
	Status      int
	ContentType string
	// Body is in UTF-8 if it is text, and Size is its length before that conversion.
	Body []byte
	Size int
	// RetryAfter is the delay that a 429 asks for, or zero.
	RetryAfter time.Duration
}

// MaxBody is the largest body that is read, measured after decompression.
const MaxBody = 32 << 20

// tooLargeError is the size limit, in bytes, that a body exceeded.
type tooLargeError int

func (limit tooLargeError) Error() string {
	return fmt.Sprintf("the body is larger than the limit of %d MiB", int(limit)>>20)
}

// ErrTooLarge is the error for a body larger than MaxBody.
const ErrTooLarge = tooLargeError(MaxBody)

// Read reads and decodes a body of up to limit bytes into buffer. On an error it returns the part that was read.
func Read(response *http.Response, buffer *bytes.Buffer, limit int) (Response, error) {
	r := Response{
		Status: response.StatusCode, ContentType: response.Header.Get("Content-Type"),
		RetryAfter: RetryAfter(response.StatusCode, response.Header),
	}
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return r, nil
	}
	if response.ContentLength > int64(limit) {
		return r, tooLargeError(limit)
	}
	body, err := decompress(response)
	if err != nil {
		return r, err
	}
	buffer.Reset()
	buffer.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	r.Body, err = readUpTo(body, buffer, limit)
	if r.Size = len(r.Body); err == nil && !bytes.HasPrefix(r.Body, []byte(gzipMagic)) {
		r.Body, err = toUTF8(r.Body, r.ContentType)
	}
	return r, err
}

// gzipMagic identifies a .gz file. It must not be transcoded, even if its Content-Type names a charset.
const gzipMagic = "\x1f\x8b"

// readUpTo reads into buffer. A much larger body gets an allocation of its exact size, because a
// growing buffer doubles.
func readUpTo(body io.Reader, buffer *bytes.Buffer, limit int) ([]byte, error) {
	body = io.LimitReader(body, int64(limit)+1)
	room := int64(max(buffer.Cap(), 1<<19))
	n, err := buffer.ReadFrom(io.LimitReader(body, room))
	data := buffer.Bytes()
	if n == room && err == nil {
		data, err = io.ReadAll(io.MultiReader(buffer, body))
	}
	if len(data) > limit {
		err = tooLargeError(limit)
	}
	return data, err
}

// decompress handles what net/http leaves compressed: the check set Accept-Encoding, or the server ignored it.
func decompress(response *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "gzip":
		return gzip.NewReader(response.Body)
	case "br", "zstd", "deflate":
		return nil, fmt.Errorf("the body is encoded as %s, and only gzip can be read", encoding)
	default:
		return response.Body, nil
	}
}

// get fetches up to limit bytes. It waits out rate limits, follows same-origin redirects, and stores
// the cookies that they set in the target's session.
func get(ctx context.Context, client *http.Client, address *url.URL, target *checks.Target, limit int) (Response, error) {
	for hop := 0; ; {
		response, err := Send(client, NewRequest(ctx, http.MethodGet, address, "", target.Session), target.Origins, nil)
		if err != nil {
			return Response{}, err
		}
		r, err := Read(response, new(bytes.Buffer), limit)
		response.Body.Close()
		target.Session = WithCookies(target.Session, response)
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

// MaxRedirects is how many redirects are followed before they count as a loop.
const MaxRedirects = 5
