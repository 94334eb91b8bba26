package dom

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"

	"github.com/verify/verify/internal/web"
)

// transport carries whole protocol messages.
type transport interface {
	cdp.WebSocketable
	io.Closer
}

// pipe is the transport of --remote-debugging-pipe, whose messages end in a NUL.
type pipe struct {
	in, out  *os.File
	messages *bufio.Reader
}

// A browser that has stopped reading must not hold up a check for ever.
const sendTimeout = 10 * time.Second

// newPipe also returns the browser's descriptors 3 and 4.
func newPipe() (*pipe, []*os.File, error) {
	theirIn, out, errOut := os.Pipe()
	in, theirOut, errIn := os.Pipe()
	if err := errors.Join(errOut, errIn); err != nil {
		closeAll(theirIn, out, in, theirOut)
		return nil, nil, err
	}
	return &pipe{in, out, bufio.NewReaderSize(in, 64<<10)}, []*os.File{theirIn, theirOut}, nil
}

func (p *pipe) Send(message []byte) error {
	_ = p.out.SetWriteDeadline(time.Now().Add(sendTimeout))
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p *pipe) Read() ([]byte, error) {
	message, err := p.messages.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p *pipe) Close() error {
	closeAll(p.in, p.out)
	return nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// dialDevTools connects to a WebSocket address, or to the one that an HTTP address names.
func dialDevTools(ctx context.Context, address string) (transport, error) {
	endpoint, err := url.Parse(address)
	if err == nil && strings.HasPrefix(endpoint.Scheme, "http") {
		endpoint, err = askForSocket(ctx, *endpoint)
	}
	if err != nil {
		return nil, err
	}
	dialer := &socketDialer{secure: endpoint.Scheme == "wss", connected: func() bool { return true }}
	defer func() { dialer.connected() }()
	socket := &cdp.WebSocket{Dialer: dialer}
	// rod's own key is not the 16 bytes that servers other than Chromium insist on.
	key := base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16]))
	if err := socket.Connect(ctx, endpoint.String(), http.Header{"Sec-WebSocket-Key": {key}}); err != nil {
		return nil, err
	}
	return socket, nil
}

func askForSocket(ctx context.Context, base url.URL) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("json", "version").String(), nil)
	if err != nil {
		return nil, err
	}
	client := web.NewClient()
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which may hold a token
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return nil, fmt.Errorf("/json/version answered %d and named no socket", response.StatusCode)
	}
	return url.Parse(version.WebSocketDebuggerURL)
}

// socketDialer ends the connection with ctx until connected is called, because
// rod's handshake has no deadline.
type socketDialer struct {
	secure    bool
	connected func() bool
}

func (d *socketDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer cdp.Dialer = new(net.Dialer)
	port := ":80"
	if d.secure {
		dialer, port = new(tls.Dialer), ":443"
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		address += port
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err == nil {
		d.connected = context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}
