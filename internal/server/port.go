package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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

// LockPort fails only if another run holds the lock. A system on which locking does not work must not stop a run.
func LockPort(port string) (Port, bool) {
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

// Ports are picked from below those that a system hands to any program that listens on port 0 or connects, because
// such a program could take one before the server binds it. Those start at 16000 in gVisor, at 32768 on Linux,
// and at 49152 on macOS and Windows. Browsers refuse some ports, up to 10080.
const firstPort, lastPort = 10100, 15999

// ReservePort finds an unused port. It takes the preferred one if it can.
func ReservePort(ctx context.Context, preferred string) (Port, error) {
	const attempts = 100
	err := error(syscall.EADDRINUSE)
	for range attempts {
		port, locked := LockPort(cmp.Or(preferred, strconv.Itoa(firstPort+rand.IntN(lastPort-firstPort+1))))
		if preferred = ""; locked {
			if err = checkUnused(ctx, port.Number); err == nil {
				return port, nil
			}
		}
		port.Release()
	}
	return Port{}, fmt.Errorf("no port from %d to %d is free: %w", firstPort, lastPort, err)
}

// checkUnused also connects, because listening on 127.0.0.1 succeeds beside a server on ::1, and on
// macOS and Windows beside one on all addresses.
func checkUnused(ctx context.Context, port string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	if listener.Close(); isListening(ctx, &url.URL{Host: "localhost:" + port}) {
		return syscall.EADDRINUSE
	}
	return nil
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
