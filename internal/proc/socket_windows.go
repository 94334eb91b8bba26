package proc

import (
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/verify/verify/internal/digest"
)

// On Windows the socket is a named pipe. Wine 8 has no Unix sockets, and go-winio's listener does not work there.

func pipeName(path string) string {
	return `\\.\pipe\verify-` + digest.Of(path)
}

type pipeConn struct{ *os.File }

func (c pipeConn) LocalAddr() net.Addr  { return &net.UnixAddr{Net: "pipe", Name: c.Name()} }
func (c pipeConn) RemoteAddr() net.Addr { return c.LocalAddr() }

type pipeListener struct {
	name     string
	security *windows.SecurityAttributes
	// marker is a file that ends with the listener or its process, because any user may take the name of a pipe that has gone.
	marker *os.File
	// closing is an event that interrupts Accept.
	closing windows.Handle

	mu sync.Mutex
	// next is the instance of the pipe that the next client gets.
	next windows.Handle
}

// Listen accepts connections from this user on this machine, and makes a file at path.
func Listen(path string) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	onlyUser, err := windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil, err
	}
	l := &pipeListener{name: pipeName(path), security: &windows.SecurityAttributes{SecurityDescriptor: onlyUser}}
	l.security.Length = uint32(unsafe.Sizeof(*l.security))
	if l.next, err = createPipe(l.name, windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_FIRST_PIPE_INSTANCE, l.security); err != nil {
		return nil, err
	}
	if l.closing, err = windows.CreateEvent(nil, 1, 0, nil); err == nil {
		l.marker, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == windows.InvalidHandle {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	following, err := createPipe(l.name, windows.PIPE_ACCESS_DUPLEX, l.security)
	if err != nil {
		return nil, err
	}
	conn := pipeConn{os.NewFile(uintptr(l.next), l.name)}
	l.next = following
	return conn, nil
}

// awaitClient also succeeds for a client that came earlier, even if it has left.
func (l *pipeListener) awaitClient() (err error) {
	call := new(windows.Overlapped)
	var pinner runtime.Pinner // Windows writes to it after the call has returned
	pinner.Pin(call)
	defer pinner.Unpin()
	if call.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	defer windows.CloseHandle(call.HEvent)
	if err = windows.ConnectNamedPipe(l.next, call); errors.Is(err, windows.ERROR_IO_PENDING) {
		_, _ = windows.WaitForMultipleObjects([]windows.Handle{call.HEvent, l.closing}, false, windows.INFINITE)
		_ = windows.CancelIoEx(l.next, call) // does nothing if a client has come
		err = windows.GetOverlappedResult(l.next, call, new(uint32), true)
	}
	if errors.Is(err, windows.ERROR_PIPE_CONNECTED) || errors.Is(err, windows.ERROR_NO_DATA) {
		return nil
	}
	return err
}

func (l *pipeListener) Close() error {
	if err := l.marker.Close(); errors.Is(err, os.ErrClosed) {
		return net.ErrClosed
	}
	_ = windows.SetEvent(l.closing)
	l.mu.Lock()
	defer l.mu.Unlock()
	err := errors.Join(windows.CloseHandle(l.next), windows.CloseHandle(l.closing))
	l.next = windows.InvalidHandle
	return err
}

func (l *pipeListener) Addr() net.Addr {
	return &net.UnixAddr{Net: "pipe", Name: l.name}
}

// Dial connects to the process that listens at path.
func Dial(path string) (net.Conn, error) {
	if _, err := os.Lstat(path); err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		file, err := os.OpenFile(pipeName(path), os.O_RDWR|windows.O_FILE_FLAG_OVERLAPPED, 0)
		if err == nil {
			return pipeConn{file}, nil
		}
		if !errors.Is(err, windows.ERROR_PIPE_BUSY) || time.Since(start) > time.Second { // busy until Accept has made the next instance
			return nil, err
		}
	}
}
