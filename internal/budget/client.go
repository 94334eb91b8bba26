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
	// initializeProtocol is the last MCP version that starts with an initialize request.
	// Older servers may hang or exit on the first request of a later version.
	initializeProtocol = "2025-11-25"
	maxTools           = 10_000
	maxMessage         = 64 << 20
)

// fetchTools asks the server for its tools, and then stops all its processes.
func (s server) fetchTools(ctx context.Context, options Options) listing {
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	l := s.connect(ctx, options, initializeProtocol)
	if _, refused := errors.AsType[*jsonrpc.Error](l.err); refused && ctx.Err() == nil {
		if latest := s.connect(ctx, options, ""); latest.err == nil {
			return latest
		}
	}
	switch {
	case l.err == nil:
	case ctx.Err() != nil:
		l.err = fmt.Errorf("timed out after %s; raise --timeout", options.Timeout)
	default:
		l.err = errors.New(s.redactSecrets(l.err.Error(), options.Dir))
	}
	return l
}

func (s server) connect(ctx context.Context, options Options, protocol string) listing {
	client := mcp.NewClient(&mcp.Implementation{Name: "verify", Version: options.Version}, nil)
	if len(s.Command) == 0 {
		if s.URL == "" {
			return listing{err: errors.New("it has neither a command nor a url")}
		}
		return s.listTools(ctx, client, s.httpTransport(ctx), protocol)
	}
	if _, err := os.Stat(proc.Command{Root: options.Dir, Dir: s.Dir}.WorkDir()); err != nil {
		return listing{err: fmt.Errorf("its folder %s does not exist", s.Dir)}
	}
	var stderr proc.Tail
	transport, stop, err := s.start(ctx, options.Dir, &stderr)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = errors.New(proc.NotFoundMessage(s.Command[0]))
	}
	if err != nil {
		return listing{err: err}
	}
	l := s.listTools(ctx, client, transport, protocol)
	if exit, exitedEarly := stop(); l.err != nil && exitedEarly {
		cause, _ := web.Cause(stderr.String(), checks.Target{Root: options.Dir, Dir: options.Dir}) // Node's last line is its version, not the error
		l.err = errors.New(strings.TrimSuffix(fmt.Sprintf("it exited with %d: %s", exit.Code, cmp.Or(cause.Message, stderr.LastLine())), ": "))
	}
	return l
}

func (s server) listTools(ctx context.Context, client *mcp.Client, transport mcp.Transport, protocol string) listing {
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return listing{err: err}
	}
	defer session.Close()
	initialized := session.InitializeResult()
	l, listed := listing{instructions: initialized.Instructions}, 0
	for tool, err := range session.Tools(ctx, nil) {
		switch listed++; {
		case err != nil && (initialized.Capabilities == nil || initialized.Capabilities.Tools == nil) && ctx.Err() == nil:
			return l // it offers only prompts or resources
		case err != nil:
			return listing{err: err}
		case listed > maxTools:
			return listing{err: fmt.Errorf("it lists more than %d tools", maxTools)}
		case s.isEnabled(tool.Name):
			l.tools = append(l.tools, tool)
		}
	}
	return l
}

func (s server) isEnabled(tool string) bool {
	return !slices.Contains(s.Exclude, tool) && (len(s.Include) == 0 || slices.Contains(s.Include, "*") || slices.Contains(s.Include, tool))
}

// start runs the server through proc, because the CommandTransport of go-sdk v1.8.0 stops
// only the first process, often just npx. stop reports whether the server had already exited.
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
		exitedEarly := ctx.Err() == nil
		process.Stop()
		stdout.Close()
		requests.Close()
		exited <- exitedEarly
	}()
	return &mcp.IOTransport{Reader: onlyJSONRPC(replies), Writer: nopCloser{requests}}, func() (proc.Exit, bool) {
		cancel()
		replies.Close()
		exitedEarly := <-exited
		return process.Exit(), exitedEarly
	}, nil
}

// nopCloser keeps the SDK from closing the server's stdin, which would look like an early exit.
type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// onlyJSONRPC drops the banners and log lines that many servers print to stdout.
// Agents ignore them, but go-sdk v1.8.0 ends the session.
func onlyJSONRPC(output io.Reader) io.ReadCloser {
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

func (s server) httpTransport(ctx context.Context) mcp.Transport {
	client := web.NewClient()
	client.CheckRedirect = checkRedirect
	client.Transport = headerTransport{ctx, client.Transport, s.Headers}
	if s.SSE {
		return &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}
	}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
}

// checkRedirect follows only a redirect with the same origin and method, such as
// /mcp to /mcp/. Another origin must not get the headers, which may hold a key.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0]; !web.SameOrigin(first.URL, next.URL) || next.Method != first.Method || len(earlier) > web.MaxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// headerTransport adds the headers, and applies the timeout even to the request that ends the session.
type headerTransport struct {
	ctx     context.Context
	next    http.RoundTripper
	headers map[string]string
}

func (t headerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	return t.next.RoundTrip(request)
}

// redactSecrets also cuts the server's URL to its host, because the path or query may hold a key.
func (s server) redactSecrets(message, dir string) string {
	if address, err := url.Parse(s.URL); err == nil && s.URL != "" {
		message = strings.ReplaceAll(message, s.URL, address.Scheme+"://"+address.Host)
	}
	return redact.String(message, slices.AppendSeq(redact.Secrets(dir, s.Env), maps.Values(s.Headers)))
}
