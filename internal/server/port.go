package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/verify/verify/internal/web"
)

// claim keeps other runs of verify off a port. Without it, two could both find
// the port free, and the slower would then check the other's server.
type claim struct {
	port string
	lock *flock.Flock
}

func claimPort(port string) (claim, bool) {
	c := claim{port, flock.New(filepath.Join(os.TempDir(), "verify-port-"+port+".lock"))}
	locked, err := c.lock.TryLock()
	return c, locked || err != nil // a folder that takes no lock must not stop a run
}

func (c claim) release() {
	if c.lock != nil && c.lock.Locked() {
		_ = os.Remove(c.lock.Path()) // Windows refuses, and an empty file stays
		_ = c.lock.Unlock()
	}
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
