//go:build unix

package proc

import (
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the limit of macOS. Linux allows four bytes more.
const maxSocketPath = 103

// Listen accepts connections from this machine, and makes a file at path. The caller keeps other users
// out of that folder, and removes it.
func Listen(path string) (net.Listener, error) {
	listener, err := atShortPath(path, net.Listen)
	if err == nil {
		listener.(*net.UnixListener).SetUnlinkOnClose(false) // its address may lead through a link that is gone
	}
	return listener, err
}

// Dial connects to the process that listens at path.
func Dial(path string) (net.Conn, error) {
	return atShortPath(path, net.Dial)
}

// atShortPath reaches a socket whose path is too long through a link, which is gone when it returns.
func atShortPath[T any](path string, open func(network, address string) (T, error)) (none T, err error) {
	if len(path) <= maxSocketPath {
		return open("unix", path)
	}
	dir, err := os.MkdirTemp("/tmp", "verify-link-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, "to")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return open("unix", filepath.Join(link, filepath.Base(path)))
}
