package dom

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

	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/scratch"
)

const (
	startTimeout      = 60 * time.Second
	noSandboxVariable = "VERIFY_NO_SANDBOX"
)

// hasPipe is false where Go cannot hand a process further descriptors.
const hasPipe = runtime.GOOS != "windows"

// chromium is a connected browser: one that we started, or one that runs elsewhere.
type chromium struct {
	*connection
	// process is nil for a browser that runs elsewhere.
	process *proc.Process
	profile scratch.Folder
	output  proc.Tail
}

// startChromium starts a browser or joins one, and returns once it answers.
func startChromium(ctx context.Context, s BrowserSettings, overPipe bool) (*chromium, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.URL != "" {
		return join(ctx, s.URL)
	}
	program, err := findBrowser(s.Path)
	if err != nil {
		return nil, err
	}
	c := new(chromium)
	if c.profile, err = scratch.New(profilePrefix); err != nil {
		return nil, fmt.Errorf("cannot make the browser's profile: %w; free some space, or set TMPDIR", err)
	}
	start := c.startWithPort
	if overPipe {
		start = c.startWithPipe
	}
	if err = start(ctx, c.command(program, s)); err == nil {
		err = c.greet(ctx)
	}
	if err != nil {
		c.stop()
		return nil, c.whyNotStarted(program, err)
	}
	return c, nil
}

func join(ctx context.Context, address string) (*chromium, error) {
	socket, err := dialDevTools(ctx, address)
	c := new(chromium)
	if err == nil {
		c.connection = newConnection(socket)
		err = c.greet(ctx)
	}
	if err != nil {
		c.stop()
		return nil, fmt.Errorf("no browser answers at %s (%w); start it, or drop [browser] url", withoutQuery(address), err)
	}
	return c, nil
}

func (c *chromium) greet(ctx context.Context) error {
	_, err := proto.BrowserGetVersion{}.Call(c.caller(ctx, ""))
	return err
}

func (c *chromium) command(program string, s BrowserSettings) proc.Command {
	return proc.Command{
		Args: append([]string{program, "--user-data-dir=" + c.profile.Data()}, browserArgs(s, os.Geteuid())...),
		Dir:  c.profile.Dir, NotACheck: true, Stdout: &c.output,
		Env: map[string]string{
			// Its sockets and crash reports go with the profile. A socket's path must be short.
			"TMPDIR": ".", "BREAKPAD_DUMP_LOCATION": c.profile.Dir, "CHROME_CONFIG_HOME": c.profile.Dir,
			// Chromium's own rule covers every other name of this machine.
			"no_proxy": "0.0.0.0," + cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")),
		},
	}
}

// browserArgs turns the sandbox off for root, for whom Chromium has none, or on request.
func browserArgs(s BrowserSettings, user int) []string {
	args := strings.Fields(flags)
	if asked, _ := strconv.ParseBool(os.Getenv(noSandboxVariable)); asked || user == 0 || s.Sandbox != nil && !*s.Sandbox {
		// Without a sandbox, these two gain nothing by processes of their own.
		args = append(args, "--no-sandbox", "--in-process-gpu", "--enable-features=NetworkServiceInProcess2")
	}
	return append(args, s.Args...)
}

// flags keep the browser from doing anything but show our pages, at full speed
// in every tab. Without lazy loading, images below the fold are checked too.
// RenderDocument, a new frame for each page, is a fifth of the work and changes nothing that a page sees.
// --disable-threaded-compositing would be quicker, but pages then get no frames.
const flags = `--headless --no-startup-window --no-first-run --no-default-browser-check
	--disable-gpu --window-size=1280,800 --disable-dev-shm-usage --hide-scrollbars --mute-audio
	--disable-background-networking --disable-component-update --disable-sync --disable-breakpad
	--disable-extensions --disable-default-apps --disable-component-extensions-with-background-pages
	--disable-field-trial-config --disable-client-side-phishing-detection --no-pings
	--password-store=basic --use-mock-keychain
	--disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding
	--disable-hang-monitor --disable-ipc-flooding-protection --disable-back-forward-cache
	--blink-settings=lazyLoadEnabled=false
	--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,PaintHolding,RenderDocument`

// startWithPipe opens no port, and the browser ends when the pipe closes.
func (c *chromium) startWithPipe(_ context.Context, command proc.Command) error {
	ours, theirs, err := newPipe()
	if err != nil {
		return err
	}
	defer closeAll(theirs...)
	c.connection = newConnection(ours)
	command.Args, command.ExtraFiles = append(command.Args, "--remote-debugging-pipe"), theirs
	c.process, err = proc.Start(command)
	return err
}

// startWithPort lets the browser choose a port, which it notes in its profile.
func (c *chromium) startWithPort(ctx context.Context, command proc.Command) (err error) {
	command.Args = append(command.Args, "--remote-debugging-port=0")
	if c.process, err = proc.Start(command); err != nil {
		return err
	}
	for {
		noted, _ := os.ReadFile(filepath.Join(c.profile.Data(), "DevToolsActivePort"))
		if parts := strings.Fields(string(noted)); len(parts) == 2 {
			socket, err := dialDevTools(ctx, "ws://127.0.0.1:"+parts[0]+parts[1])
			if err == nil {
				c.connection = newConnection(socket)
			}
			return err
		}
		select {
		case <-c.process.Done():
			return errBrowserGone
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (c *chromium) whyNotStarted(program string, err error) error {
	switch {
	case strings.Contains(strings.ToLower(c.output.String()), "sandbox"):
		return fmt.Errorf("%s cannot use its sandbox here; if you trust the pages, set sandbox = false under [browser], or %s=1", program, noSandboxVariable)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %.0fs; check that it is a Chromium or Chrome", program, startTimeout.Seconds())
	case errors.Is(err, errBrowserGone):
		return fmt.Errorf("%s ended as it started (%s); check that it is a working Chromium or Chrome", program, cmp.Or(c.output.LastLine(), "no output"))
	default:
		return fmt.Errorf("cannot start %s: %w", program, err)
	}
}

// stop ends a browser of ours. One that runs elsewhere closes our tabs, and lives on.
func (c *chromium) stop() {
	if c.process != nil {
		c.process.Kill()
	}
	if c.connection != nil {
		c.close()
	}
	c.profile.Remove()
}

const profilePrefix = "verify-browser-"

// sweepProfiles removes the profiles of runs that were killed.
func sweepProfiles() {
	scratch.Sweep(profilePrefix)
}
