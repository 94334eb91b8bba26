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

// comparison is verify and a peer, set up for the same work.
type comparison struct {
	ours, peer command
	peerName   string
}

// command is a program to run, with the output and exit status that show that it did the work.
type command struct {
	dir         string
	args        []string
	wantOutput  string
	wantFailure bool
	input       string
	wantSilence bool
	// before prepares each run, untimed. after is called once the row is measured.
	before, after func()
}

func (c command) run() (output string, took time.Duration) {
	if c.before != nil {
		c.before()
	}
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	started := time.Now()
	out, err := cmd.CombinedOutput()
	took = time.Since(started)
	if (err != nil) != c.wantFailure || !strings.Contains(string(out), c.wantOutput) || c.wantSilence && len(out) > 0 {
		log.Fatalf("%.200q: %v; want %q in:\n%s", strings.Join(c.args, " "), err, c.wantOutput, out)
	}
	return string(out), took
}

// medians alternates between the two commands, so that both run under the same load.
func (c comparison) medians(rounds int) (ours, theirs time.Duration) {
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

// peakMegabytes returns the peak memory of the largest process. GNU time measures it, because a direct
// child would inherit this program's own peak.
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
