package proc

import "golang.org/x/sys/unix"

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

func processes() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []process
	for _, info := range infos {
		if info.Proc.P_stat != zombie {
			all = append(all, process{id: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid)})
		}
	}
	return all
}

// environmentOf gives the arguments too, which kern.procargs2 holds before it.
func environmentOf(id int) string {
	raw, _ := unix.SysctlRaw("kern.procargs2", id)
	return string(raw)
}
