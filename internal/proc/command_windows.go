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
	name := `\\.\pipe\verify-` + rand.Text()
	wide := windows.StringToUTF16Ptr(name)
	const mode = windows.PIPE_ACCESS_INBOUND | windows.FILE_FLAG_OVERLAPPED | windows.FILE_FLAG_FIRST_PIPE_INSTANCE
	readEnd, err := windows.CreateNamedPipe(wide, mode, windows.PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 64<<10, 0, nil)
	if err != nil {
		return nil, nil, os.NewSyscallError("CreateNamedPipe", err)
	}
	writeEnd, err := windows.CreateFile(wide, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		_ = windows.CloseHandle(readEnd)
		return nil, nil, os.NewSyscallError("CreateFile", err)
	}
	return os.NewFile(uintptr(readEnd), name), os.NewFile(uintptr(writeEnd), name), nil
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
