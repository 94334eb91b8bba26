package proc

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, whose processes Windows ends when verify's handle closes.
type tree struct {
	job windows.Handle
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
	// Suspended, because a child that it started before joining the job would stay outside.
	if cmd.SysProcAttr.CreationFlags = ownGroup | windows.CREATE_SUSPENDED; lowPriority.Load() {
		cmd.SysProcAttr.CreationFlags |= windows.BELOW_NORMAL_PRIORITY_CLASS
	}
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = t.assignAndResume(cmd.Process)
	}
	if err != nil {
		t.release()
	}
	return t, err
}

// resumeProcess stands in for ResumeThread, because os/exec closes the thread's handle.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func (t tree) assignAndResume(p *os.Process) (err error) {
	handleErr := p.WithHandle(func(handle uintptr) {
		if err = windows.AssignProcessToJobObject(t.job, windows.Handle(handle)); err != nil {
			return
		}
		if status, _, _ := resumeProcess.Call(handle); status != 0 {
			err = windows.NTStatus(status)
		}
	})
	if err = cmp.Or(handleErr, err); err != nil {
		_ = p.Kill()
		_, _ = p.Wait()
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

// processList is JOBOBJECT_BASIC_PROCESS_ID_LIST.
type processList struct {
	_, count uint32
	ids      [1024]uintptr
}

func (t tree) list() (all []Member) {
	var list processList
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil) // a longer list is cut
	for _, id := range list.ids[:min(int(list.count), len(list.ids))] {
		handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
		if err != nil {
			continue
		}
		var created, unused windows.Filetime
		if windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) == nil {
			all = append(all, Member{int(id), time.Unix(0, created.Nanoseconds())})
		}
		_ = windows.CloseHandle(handle)
	}
	return all
}

// EndMarked has nothing to do, because a job ends with the process that made it.
func EndMarked([]string) {}

func (t tree) cpuTime() time.Duration {
	a := t.accounting()
	return time.Duration(a.user+a.kernel) * 100
}

// endGroup ends nothing. A job does not tell a daemon from other children, so all live as long as daemons do.
func (tree) endGroup(time.Duration) {}

// endAll has no grace period, because Windows has no SIGTERM. It waits, so that ports and files are free.
func endAll(trees []tree, _ time.Duration) {
	for _, t := range trees {
		_ = windows.TerminateJobObject(t.job, 1)
	}
	for start := time.Now(); slices.ContainsFunc(trees, tree.alive) && time.Since(start) < killTimeout; {
		time.Sleep(time.Millisecond)
	}
}

func (t tree) withoutLeader() tree {
	return t
}
