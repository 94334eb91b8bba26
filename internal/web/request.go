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
	Body        []byte
}

// MaxBody is the size of the largest body that is read, after decoding.
const MaxBody = 32 << 20

// ErrTooLarge is the error for a body past MaxBody.
var ErrTooLarge = fmt.Errorf("the body is larger than the limit of %d MiB", MaxBody>>20)

// Read reads and decodes a response's body into buffer. With an error it returns what had come.
func Read(response *http.Response, buffer *bytes.Buffer) (Response, error) {
	read := Response{Status: response.StatusCode, ContentType: response.Header.Get("Content-Type")}
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return read, nil
	}
	if response.ContentLength > MaxBody {
		return read, ErrTooLarge
	}
	body, err := decoded(response)
	if err != nil {
		return read, err
	}
	buffer.Reset()
	buffer.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	_, err = buffer.ReadFrom(io.LimitReader(body, MaxBody+1))
	if read.Body = buffer.Bytes(); len(read.Body) > MaxBody {
		err = ErrTooLarge
	}
	return read, err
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

// get fetches a page, through redirects within its origin.
func get(ctx context.Context, client *http.Client, address *url.URL, session checks.Session) (Response, error) {
	for hop := 0; ; hop++ {
		response, err := client.Do(NewRequest(ctx, http.MethodGet, address, "", session))
		if err != nil {
			return Response{}, err
		}
		read, err := Read(response, new(bytes.Buffer))
		response.Body.Close()
		next, _ := response.Location()
		if read.Status/100 != 3 || next == nil || !SameOrigin(address, next) || hop == MaxRedirects {
			return read, err
		}
		address = next
	}
}

// MaxRedirects is how many are followed before they count as a loop.
const MaxRedirects = 5
