package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, whose processes Windows ends when verify's handle closes.
type tree struct {
	job windows.Handle
}

// shell falls back to the sh.exe of Git for Windows, whose installer leaves it off PATH.
func shell() string {
	if _, err := exec.LookPath("sh"); err == nil {
		return "sh"
	}
	git, _ := exec.LookPath("git")
	return filepath.Join(filepath.Dir(filepath.Dir(git)), "bin", "sh.exe")
}

func newSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func startTree(cmd *exec.Cmd, _ string) (tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return tree{}, err
	}
	t := tree{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if cmd.SysProcAttr = newSession(); lowPriority.Load() {
		cmd.SysProcAttr.CreationFlags |= windows.BELOW_NORMAL_PRIORITY_CLASS
	}
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = t.assign(cmd.Process)
	}
	if err != nil {
		t.release()
	}
	return t, err
}

func (t tree) assign(p *os.Process) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(p.Pid))
	if err == nil {
		defer windows.CloseHandle(handle)
		err = windows.AssignProcessToJobObject(t.job, handle)
	}
	if err != nil {
		_ = p.Kill()
	}
	return err
}

func (t tree) release() {
	_ = windows.CloseHandle(t.job)
}

func exitOf(state *os.ProcessState) Exit {
	return Exit{Code: state.ExitCode()}
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, which x/sys does not declare. Times are in 100 ns.
type accounting struct {
	user, kernel, _, _ int64
	_, _, active, _    uint32
}

func (t tree) accounting() (a accounting) {
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&a)), uint32(unsafe.Sizeof(a)), nil) // a closed job has no processes
	return a
}

func (t tree) alive() bool {
	return t.accounting().active > 0
}

func (tree) list() []Member {
	return nil
}

// EndMarked has nothing to do, because a job ends with the process that made it.
func EndMarked([]string) {}

func (t tree) cpuTime() time.Duration {
	a := t.accounting()
	return time.Duration(a.user+a.kernel) * 100
}

// endGroup terminates the whole job. Windows has no equivalent of SIGTERM for it.
func (t tree) endGroup(time.Duration) {
	_ = windows.TerminateJobObject(t.job, 1)
}

func endAll(trees []tree, grace time.Duration) {
	for _, t := range trees {
		t.endGroup(grace)
	}
}

func (t tree) withoutLeader() tree {
	return t
}
