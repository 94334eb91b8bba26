//go:build linux

package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// contest is verify and a peer, set up for the same work.
type contest struct {
	ours, peer command
	peerName   string
}

// command is a program, and the proof that it did its work.
type command struct {
	dir    string
	args   []string
	prints string
	fails  bool
}

func (c command) run() (output string, took time.Duration) {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	started := time.Now()
	out, err := cmd.CombinedOutput()
	took = time.Since(started)
	if (err != nil) != c.fails || !strings.Contains(string(out), c.prints) {
		log.Fatalf("%.200q: %v; want %q in:\n%s", strings.Join(c.args, " "), err, c.prints, out)
	}
	return string(out), took
}

// medians lets the two take turns, so that both meet the same load.
func (c contest) medians(rounds int) (ours, theirs time.Duration) {
	var times [2][]time.Duration
	for range rounds {
		for i, each := range []command{c.ours, c.peer} {
			var took time.Duration
			if each.args != nil {
				_, took = each.run()
			}
			times[i] = append(times[i], took)
		}
	}
	median := func(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }
	return median(times[0]), median(times[1])
}

// peakMegabytes is that of the largest process. GNU time measures it, because
// a child of this program would start out with this program's figure.
func (c command) peakMegabytes() int {
	report := filepath.Join(os.TempDir(), "verify-bench-memory-"+strconv.Itoa(os.Getpid()))
	defer os.Remove(report)
	c.args = append([]string{"time", "--quiet", "--format=%M", "--output=" + report}, c.args...)
	c.run()
	return must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(report)))))) >> 10
}

func write(dir, name, text string) {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}
