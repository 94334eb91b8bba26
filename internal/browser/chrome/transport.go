package chrome

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/web"
)

// transport carries whole protocol messages. Any goroutine may send or close, but only one may read.
type transport interface {
	send(message []byte) error
	read() ([]byte, error)
	close()
}

// sendTimeout keeps a browser that has stopped reading from blocking a check.
const sendTimeout = 10 * time.Second

// pipe is the transport of --remote-debugging-pipe, whose messages end in a NUL.
type pipe struct {
	in, out *os.File
	reader  *bufio.Reader
}

// newPipe also returns the files for the browser's descriptors 3 and 4.
func newPipe() (*pipe, []*os.File, error) {
	childIn, out, errOut := os.Pipe()
	in, childOut, errIn := os.Pipe()
	if err := errors.Join(errOut, errIn); err != nil {
		closeAll(childIn, out, in, childOut)
		return nil, nil, err
	}
	return &pipe{in, out, bufio.NewReaderSize(in, 64<<10)}, []*os.File{childIn, childOut}, nil
}

func (p *pipe) send(message []byte) error {
	_ = p.out.SetWriteDeadline(time.Now().Add(sendTimeout))
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p *pipe) read() ([]byte, error) {
	message, err := p.reader.ReadBytes(0)
	return bytes.TrimSuffix(message, []byte{0}), err
}

func (p *pipe) close() { closeAll(p.in, p.out) }

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// socket is the transport of --remote-debugging-port.
type socket struct{ conn *websocket.Conn }

func (s socket) send(message []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, message)
}

func (s socket) read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

func (s socket) close() { _ = s.conn.CloseNow() }

// dial connects to a WebSocket URL, or to the one that an HTTP URL's /json/version names.
func dial(ctx context.Context, address string) (*Conn, error) {
	if base, err := url.Parse(address); err == nil && strings.HasPrefix(base.Scheme, "http") {
		body, status, err := urls.Get(ctx, base.JoinPath("json", "version").String(), nil, 1<<20)
		if err != nil {
			return nil, err
		}
		var version struct{ WebSocketDebuggerURL string }
		if json.NewDecoder(bytes.NewReader(body)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
			return nil, fmt.Errorf("/json/version answered %d and named no socket", status)
		}
		address = version.WebSocketDebuggerURL
	}
	direct := web.NewClient()
	direct.Transport = &http.Transport{DisableKeepAlives: true} // ignores the proxy variables
	// Dial sends no Origin header, which Chromium would reject without --remote-allow-origins.
	conn, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial closes it
	if err != nil && response != nil && response.Body != nil {
		body, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("websocket bad handshake: %s. %s", response.Status, body)
	} else if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1) // the default is 32 KiB, and one reply may hold a whole page
	return newConn(socket{conn}), nil
}
