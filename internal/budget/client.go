package budget

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

const (
	// The last protocol that opens with initialize. Older servers may hang or
	// exit on the request with which later ones open.
	initializeProtocol = "2025-11-25"
	maxTools           = 10_000
	maxMessage         = 64 << 20
)

// ask has the server list its tools, and leaves none of its processes behind.
func (s server) ask(ctx context.Context, options Options) listing {
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	l := s.list(ctx, options, initializeProtocol)
	if _, refused := errors.AsType[*jsonrpc.Error](l.err); refused && ctx.Err() == nil {
		if latest := s.list(ctx, options, ""); latest.err == nil {
			return latest
		}
	}
	switch {
	case l.err == nil:
	case ctx.Err() != nil:
		l.err = fmt.Errorf("timed out after %s; raise --timeout", options.Timeout)
	default:
		l.err = errors.New(s.withoutSecrets(l.err.Error(), options.Dir))
	}
	return l
}

func (s server) list(ctx context.Context, options Options, protocol string) listing {
	client := mcp.NewClient(&mcp.Implementation{Name: "verify", Version: options.Version}, nil)
	if len(s.Command) == 0 {
		if s.URL == "" {
			return listing{err: errors.New("it has neither a command nor a url")}
		}
		return s.converse(ctx, client, s.remote(ctx), protocol)
	}
	if _, err := os.Stat(proc.Command{Root: options.Dir, Dir: s.Dir}.Folder()); err != nil {
		return listing{err: fmt.Errorf("its folder %s does not exist", s.Dir)}
	}
	var complaints proc.Tail
	transport, stop, err := s.start(ctx, options.Dir, &complaints)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = errors.New(proc.NotFound(s.Command[0]))
	}
	if err != nil {
		return listing{err: err}
	}
	l := s.converse(ctx, client, transport, protocol)
	if exit, early := stop(); l.err != nil && early {
		cause, _ := web.Cause(complaints.String(), checks.Target{Root: options.Dir, Dir: options.Dir}) // Node's last line is only its version
		l.err = errors.New(strings.TrimSuffix(fmt.Sprintf("it exited with %d: %s", exit.Code, cmp.Or(cause.Message, complaints.LastLine())), ": "))
	}
	return l
}

func (s server) converse(ctx context.Context, client *mcp.Client, transport mcp.Transport, protocol string) listing {
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return listing{err: err}
	}
	defer session.Close()
	greeting := session.InitializeResult()
	l, listed := listing{instructions: greeting.Instructions}, 0
	for tool, err := range session.Tools(ctx, nil) {
		switch listed++; {
		case err != nil && (greeting.Capabilities == nil || greeting.Capabilities.Tools == nil) && ctx.Err() == nil:
			return l // it offers only prompts or resources
		case err != nil:
			return listing{err: err}
		case listed > maxTools:
			return listing{err: fmt.Errorf("it lists more than %d tools", maxTools)}
		case s.offers(tool.Name):
			l.tools = append(l.tools, tool)
		}
	}
	return l
}

func (s server) offers(tool string) bool {
	return !slices.Contains(s.Exclude, tool) && (len(s.Include) == 0 || slices.Contains(s.Include, "*") || slices.Contains(s.Include, tool))
}

// start runs the server under our supervision, since the SDK's own transport
// ends only the first process, which is often just npx. stop tells whether the
// server had exited by itself.
func (s server) start(ctx context.Context, dir string, stderr io.Writer) (transport mcp.Transport, stop func() (proc.Exit, bool), err error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	replies, stdout := io.Pipe()
	process, err := proc.Start(proc.Command{
		Args: s.Command, Root: dir, Dir: s.Dir, Env: s.Env, NotACheck: true, Stdin: stdin, Stdout: stdout, Stderr: stderr,
	})
	if err != nil {
		return nil, nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	exited := make(chan bool)
	go func() {
		defer stdin.Close()
		select {
		case <-process.Done():
		case <-ctx.Done():
			replies.Close()
		}
		early := ctx.Err() == nil
		process.Stop()
		stdout.Close()
		requests.Close()
		exited <- early
	}()
	return &mcp.IOTransport{Reader: messagesOf(replies), Writer: keptOpen{requests}}, func() (proc.Exit, bool) {
		cancel()
		replies.Close()
		early := <-exited
		return process.Exit(), early
	}, nil
}

// keptOpen leaves closing to the supervisor, lest the end of its input make the
// server exit as if by itself.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// messagesOf drops the banners and log lines that many servers print among their
// messages. Agents pass over them; the SDK would give up.
func messagesOf(output io.Reader) io.ReadCloser {
	messages, filtered := io.Pipe()
	go func() {
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, maxMessage)
		for lines.Scan() {
			if bytes.HasPrefix(lines.Bytes(), []byte("{")) && bytes.Contains(lines.Bytes(), []byte(`"jsonrpc"`)) {
				_, _ = io.WriteString(filtered, lines.Text()+"\n") // the session may be over
			}
		}
		filtered.CloseWithError(lines.Err())
	}()
	return messages
}

func (s server) remote(ctx context.Context) mcp.Transport {
	client := web.NewClient()
	client.CheckRedirect = withinOrigin
	client.Transport = withHeaders{ctx, client.Transport, s.Headers}
	if s.SSE {
		return &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}
	}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
}

// withinOrigin follows a redirect that keeps the request as it was, as one from /mcp
// to /mcp/ does. Another origin must not get the headers, which may hold a key.
func withinOrigin(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0]; !web.SameOrigin(first.URL, next.URL) || next.Method != first.Method || len(earlier) > web.MaxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// withHeaders also holds every request to the time-out, even the one that ends the session.
type withHeaders struct {
	ctx     context.Context
	next    http.RoundTripper
	headers map[string]string
}

func (t withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	return t.next.RoundTrip(request)
}

// withoutSecrets also shortens the server's URL, whose path or query may be its key.
func (s server) withoutSecrets(message, dir string) string {
	if address, err := url.Parse(s.URL); err == nil && s.URL != "" {
		message = strings.ReplaceAll(message, s.URL, address.Scheme+"://"+address.Host)
	}
	return redact.String(message, slices.AppendSeq(redact.Secrets(dir, s.Env), maps.Values(s.Headers)))
}
