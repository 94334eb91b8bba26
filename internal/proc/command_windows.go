package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const scriptShell = "sh"

// ownGroup keeps a console's Ctrl-C from the child, and opens no window for it.
const ownGroup = windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW

// NewCmd is exec.Command. On Windows it also finds the sh of Git for Windows, and quotes arguments as that expects.
func NewCmd(args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	if args[0] == scriptShell {
		cmd.Path, cmd.Err = findShell()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if cmd.Err == nil && usesMSYS(cmd.Path) {
		cmd.SysProcAttr.CmdLine = msysCommandLine(cmd.Path, args[1:])
	}
	return cmd
}

// withShellTools puts the folder of Git's own sh on PATH, since MinGit has no launcher that does. It goes
// first, because Windows has other programs called find and sort.
func withShellTools(program string, env []string) []string {
	if !hasMSYS(filepath.Dir(program)) {
		return env
	}
	for _, assignment := range slices.Backward(env) { // os/exec uses the last value of a name
		if name, value, _ := strings.Cut(assignment, "="); strings.EqualFold(name, "PATH") {
			if dir := filepath.Dir(program); !slices.Contains(filepath.SplitList(value), dir) {
				return append(env, name+"="+dir+";"+value)
			}
			break
		}
	}
	return env
}

// newPipe makes a named pipe, because a read from an anonymous one cannot have a deadline.
func newPipe() (reader, writer *os.File, err error) {
	name := pipeName(rand.Text())
	readEnd, err := createPipe(name, windows.PIPE_ACCESS_INBOUND|windows.FILE_FLAG_FIRST_PIPE_INSTANCE, nil)
	if err != nil {
		return nil, nil, err
	}
	writeEnd, err := windows.CreateFile(windows.StringToUTF16Ptr(name), windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		_ = windows.CloseHandle(readEnd)
		return nil, nil, os.NewSyscallError("CreateFile", err)
	}
	return os.NewFile(uintptr(readEnd), name), os.NewFile(uintptr(writeEnd), name), nil
}

func createPipe(name string, mode uint32, security *windows.SecurityAttributes) (windows.Handle, error) {
	const size = 64 << 10
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(name), mode|windows.FILE_FLAG_OVERLAPPED,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, size, size, 0, security)
	return handle, os.NewSyscallError("CreateNamedPipe", err)
}

// startDetached leaves the caller's job, which an agent may end with its hook, unless the job forbids that.
func startDetached(build func() *exec.Cmd) (cmd *exec.Cmd, err error) {
	for _, flags := range []uint32{ownGroup | windows.CREATE_BREAKAWAY_FROM_JOB, ownGroup} {
		cmd = build()
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
		if err = startUnmarked(cmd); err == nil {
			break
		}
	}
	return cmd, err
}
