// Package chrome finds and starts Chromium, and speaks the DevTools protocol to it.
package chrome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/web"
)

const (
	startTimeout      = 60 * time.Second
	noSandboxVariable = "VERIFY_NO_SANDBOX"
	profilePrefix     = "verify-browser-"
	// DownloadPrefix starts the name of a scratch folder for downloads, so that SweepProfiles finds it too.
	DownloadPrefix = profilePrefix + "downloads-"
)

// Options say which browser to use. With the zero value, Start runs an installed one.
type Options struct {
	URL       string // of a running browser, to connect to instead
	Path      string // see Find
	NoSandbox bool
	Args      []string
}

// Browser is a connected browser.
type Browser struct {
	*Conn
	process *proc.Process // nil for a remote browser
	profile scratch.Folder
	output  proc.Tail
}

// Start starts a browser or connects to one, and returns once it responds.
func Start(ctx context.Context, o Options) (*Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	switch {
	case o.URL != "":
		return connect(ctx, o.URL)
	case runtime.GOOS == "windows": // where os/exec cannot pass extra file descriptors
		return launch(ctx, o, (*Browser).startWithPort)
	default:
		return launch(ctx, o, (*Browser).startWithPipe)
	}
}

func launch(ctx context.Context, o Options, start func(*Browser, context.Context, proc.Command) error) (*Browser, error) {
	program, err := Find(o.Path)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		b := new(Browser)
		if b.profile, err = scratch.New(profilePrefix); err != nil {
			return nil, fmt.Errorf("cannot make the browser's profile: %w; free some space, or set TMPDIR", err)
		}
		if err = start(b, ctx, b.command(program, o)); err == nil {
			_, err = proto.BrowserGetVersion{}.Call(b.Client(ctx, ""))
		}
		if err == nil {
			return b, nil
		}
		// Chromium 156 crashes in about one of 350 starts, so it gets a second try.
		if b.Stop(); attempt == 2 || !errors.Is(err, ErrGone) {
			return nil, b.explainStartError(program, err)
		}
	}
}

func connect(ctx context.Context, address string) (*Browser, error) {
	conn, err := dial(ctx, address)
	if err == nil {
		if _, err = (proto.BrowserGetVersion{}).Call(conn.Client(ctx, "")); err == nil {
			return &Browser{Conn: conn}, nil
		}
		conn.Close()
	}
	shown := userInfo().ReplaceAllString(urls.StripQuery(address), "//") // both may hold a token
	return nil, fmt.Errorf("no browser answers at %s (%w); start it, or drop [browser] url", shown, web.WithoutURL(err))
}

var userInfo = lazyre.New(`//[^/]*@`)

func (b *Browser) command(program string, o Options) proc.Command {
	return proc.Command{
		Args: append([]string{program, "--user-data-dir=" + b.profile.Data()}, browserArgs(o, os.Geteuid())...),
		Dir:  b.profile.Dir, NotACheck: true, Stdout: &b.output,
		Env: map[string]string{
			// Keep sockets and crash reports in the profile. TMPDIR is relative because a socket's path must be short.
			"TMPDIR": ".", "BREAKPAD_DUMP_LOCATION": b.profile.Dir, "CHROME_CONFIG_HOME": b.profile.Dir,
			// Chromium 156 bypasses the proxy for loopback hosts, but not for 0.0.0.0.
			"no_proxy": "0.0.0.0," + cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")),
		},
	}
}

// browserArgs turns the sandbox off on request, and for root, whom Chromium cannot sandbox.
func browserArgs(o Options, uid int) []string {
	args := strings.Fields(flags)
	if requested, _ := strconv.ParseBool(os.Getenv(noSandboxVariable)); requested || uid == 0 || o.NoSandbox {
		// Without a sandbox, the GPU and network services need no separate processes, nor the one that would fork them.
		args = append(args, "--no-sandbox", "--in-process-gpu", "--no-unsandboxed-zygote", "--enable-features=NetworkServiceInProcess2")
	}
	return append(args, o.Args...)
}

// flags turn off background work, the throttling of tabs, and lazy loading, so that
// images below the fold are checked too. In Chromium 156, RenderDocument (a new frame
// for each page) costs a fifth of the work and has no effect that a page can see.
// The hover and pointer types are a mouse's, which a machine without one would not report.
// --disable-threaded-compositing would be faster, but it stops animation frames.
const flags = `--headless --no-startup-window --no-first-run --no-default-browser-check
	--disable-gpu --window-size=1280,800 --disable-dev-shm-usage --hide-scrollbars --mute-audio
	--disable-background-networking --disable-component-update --disable-sync --disable-breakpad
	--disable-extensions --disable-default-apps --disable-component-extensions-with-background-pages
	--disable-field-trial-config --disable-client-side-phishing-detection --no-pings
	--password-store=basic --use-mock-keychain
	--disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding
	--disable-hang-monitor --disable-ipc-flooding-protection --disable-back-forward-cache
	--blink-settings=lazyLoadEnabled=false,primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4
	--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,PaintHolding,RenderDocument`

// startWithPipe opens no port, and the browser exits when the pipe closes.
func (b *Browser) startWithPipe(_ context.Context, command proc.Command) error {
	p, childFiles, err := newPipe()
	if err != nil {
		return err
	}
	defer closeAll(childFiles...)
	b.Conn = newConn(p)
	command.Args, command.ExtraFiles = append(command.Args, "--remote-debugging-pipe"), childFiles
	b.process, err = proc.Start(command)
	return err
}

// startWithPort lets the browser choose a port, which it writes to a file in its profile.
func (b *Browser) startWithPort(ctx context.Context, command proc.Command) (err error) {
	command.Args = append(command.Args, "--remote-debugging-port=0")
	if b.process, err = proc.Start(command); err != nil {
		return err
	}
	for {
		content, _ := os.ReadFile(filepath.Join(b.profile.Data(), "DevToolsActivePort"))
		if parts := strings.Fields(string(content)); len(parts) == 2 {
			b.Conn, err = dial(ctx, "ws://127.0.0.1:"+parts[0]+parts[1])
			return err
		}
		select {
		case <-b.process.Done():
			return ErrGone
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (b *Browser) explainStartError(program string, err error) error {
	switch {
	case strings.Contains(strings.ToLower(b.output.String()), "sandbox"):
		return fmt.Errorf("%s cannot use its sandbox here; if you trust the pages, set sandbox = false under [browser], or %s=1", program, noSandboxVariable)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %.0fs; check that it is a Chromium or Chrome", program, startTimeout.Seconds())
	case errors.Is(err, ErrGone):
		return fmt.Errorf("%s ended as it started (%s); check that it is a working Chromium or Chrome", program, cmp.Or(b.output.LastLine(), "no output"))
	default:
		return fmt.Errorf("cannot start %s: %w", program, err)
	}
}

// Stop kills the browser and removes its profile. A remote browser only closes our tabs.
func (b *Browser) Stop() {
	if b.process != nil {
		b.process.Kill()
	}
	if b.Conn != nil {
		b.Close()
	}
	b.profile.Remove()
}

// SweepProfiles removes the profiles of runs that were killed.
func SweepProfiles() {
	scratch.RemoveAbandoned(profilePrefix)
}
