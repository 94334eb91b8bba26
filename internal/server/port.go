package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/verify/verify/internal/web"
)

// claim keeps other runs of verify off a port. Without it, two could both find
// the port free, and the slower would then check the other's server.
type claim struct {
	port    string
	release func()
}

// claimPort succeeds where no claim can be made at all, which must not stop a run.
func claimPort(port string) (claim, bool) {
	name := "verify-port-" + port
	if runtime.GOOS == "linux" { // an abstract socket leaves no file, even after SIGKILL
		socket, err := net.Listen("unix", "@"+name)
		if err != nil {
			return claim{port, func() {}}, !errors.Is(err, syscall.EADDRINUSE)
		}
		return claim{port, func() { socket.Close() }}, true
	}
	lock := flock.New(filepath.Join(os.TempDir(), name+".lock"))
	locked, err := lock.TryLock()
	return claim{port, func() {
		if locked {
			_ = os.Remove(lock.Path()) // Windows refuses, and an empty file stays
			_ = lock.Unlock()
		}
	}}, locked || err != nil
}

// claimFreePort finds a port that nothing uses, on either address family.
func claimFreePort(ctx context.Context) (claim, error) {
	for range 20 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return claim{}, fmt.Errorf("no port is free: %w", err)
		}
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		listener.Close()
		if accepts(ctx, net.JoinHostPort("::1", port)) {
			continue
		}
		if c, ok := claimPort(port); ok {
			return c, nil
		}
	}
	return claim{}, errors.New("no port is free")
}

// accepts reports whether something listens at host:port.
func accepts(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	conn, err := web.Dial(ctx, "tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
