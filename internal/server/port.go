package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/verify/verify/internal/web"
)

// Port is a port that other runs of verify stay off. Without the lock, two runs could both find it free,
// and the slower one would then check the other's server.
type Port struct {
	Number string
	unlock func()
}

// Release gives up the lock. It does nothing for the zero Port.
func (p Port) Release() {
	if p.unlock != nil {
		p.unlock()
	}
}

// lockPort fails only if another run holds the lock. A system on which locking does not work must not stop a run.
func lockPort(port string) (Port, bool) {
	name := "verify-port-" + port
	if runtime.GOOS == "linux" { // an abstract socket leaves no file, even after SIGKILL
		socket, err := net.Listen("unix", "@"+name)
		if err != nil {
			return Port{Number: port}, !errors.Is(err, syscall.EADDRINUSE)
		}
		return Port{port, func() { socket.Close() }}, true
	}
	lock := flock.New(filepath.Join(os.TempDir(), name+".lock"))
	locked, err := lock.TryLock()
	return Port{port, func() {
		if locked {
			_ = os.Remove(lock.Path()) // Windows cannot remove an open file, so an empty one stays
			_ = lock.Unlock()
		}
	}}, locked || err != nil
}

// ReservePort finds a port that is unused on both IPv4 and IPv6. It takes the preferred one if it can.
func ReservePort(ctx context.Context, preferred string) (Port, error) {
	if preferred != "" && !isListening(ctx, &url.URL{Host: "localhost:" + preferred}) {
		if lock, ok := lockPort(preferred); ok {
			return lock, nil
		}
	}
	for range 20 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return Port{}, fmt.Errorf("no port is free: %w", err)
		}
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		listener.Close()
		if isListening(ctx, &url.URL{Host: "[::1]:" + port}) {
			continue
		}
		if lock, ok := lockPort(port); ok {
			return lock, nil
		}
	}
	return Port{}, errors.New("no port is free")
}

// isListening reports whether something accepts connections at the URL's host and port.
func isListening(ctx context.Context, address *url.URL) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	conn, err := web.Dial(ctx, "tcp", net.JoinHostPort(address.Hostname(), web.Port(address)))
	if err == nil {
		conn.Close()
	}
	return err == nil
}
