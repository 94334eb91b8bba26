package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// proc(5): the name in parentheses may hold anything; then come state, parent and group.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		p, state := process{id: id}, ""
		_, err = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &p.group)
		if err == nil && state != "Z" && state != "X" {
			all = append(all, p)
		}
	}
	return all
}

func environmentOf(id int) string {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/environ")
	return string(env)
}
