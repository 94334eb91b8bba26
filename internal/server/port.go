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

// portLock keeps other runs of verify off a port. Without it, two runs could both find the port free,
// and the slower one would then check the other's server.
type portLock struct {
	port    string
	release func()
}

// lockPort fails only if another run holds the lock. A system on which locking does not work must not stop a run.
func lockPort(port string) (portLock, bool) {
	name := "verify-port-" + port
	if runtime.GOOS == "linux" { // an abstract socket leaves no file, even after SIGKILL
		socket, err := net.Listen("unix", "@"+name)
		if err != nil {
			return portLock{port, func() {}}, !errors.Is(err, syscall.EADDRINUSE)
		}
		return portLock{port, func() { socket.Close() }}, true
	}
	lock := flock.New(filepath.Join(os.TempDir(), name+".lock"))
	locked, err := lock.TryLock()
	return portLock{port, func() {
		if locked {
			_ = os.Remove(lock.Path()) // Windows cannot remove an open file, so an empty one stays
			_ = lock.Unlock()
		}
	}}, locked || err != nil
}

// lockFreePort finds a port that is unused on both IPv4 and IPv6.
func lockFreePort(ctx context.Context) (portLock, error) {
	for range 20 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return portLock{}, fmt.Errorf("no port is free: %w", err)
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
	return portLock{}, errors.New("no port is free")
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
