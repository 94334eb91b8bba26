//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"slices"
)

const (
	mostPaddedPercent = 5
	mostMedianBytes   = 700
)

const tableHead = "| Project | Mutants | Killed | Wrong verdict | No failed test | No place | Padded | Median bytes | 90th percentile |\n" +
	"| --- | --: | --: | --: | --: | --: | --: | --: | --: |"

// tally is one row of the table. A mutant is killed if the runner names a failed test. One that
// survives, hangs or does not compile counts for the verdict only.
type tally struct {
	mutants int
	faults  []string
	// sizes has the bytes of each killed mutant's summary.
	sizes []int
}

// add judges a trial, and returns its faults.
func (t *tally) add(one trial, project fs.FS) []string {
	faults := one.faults(project)
	t.mutants++
	t.faults = append(t.faults, faults...)
	if len(one.truth.Failed) > 0 {
		t.sizes = append(t.sizes, len(one.summary))
	}
	return faults
}

func (t *tally) merge(other tally) {
	t.mutants += other.mutants
	t.faults = append(t.faults, other.faults...)
	t.sizes = append(t.sizes, other.sizes...)
}

func (t *tally) killed() int { return len(t.sizes) }

func (t *tally) count(fault string) int {
	return len(slices.DeleteFunc(slices.Clone(t.faults), func(f string) bool { return f != fault }))
}

// size returns the least size that percent of the summaries do not exceed.
func (t *tally) size(percent int) int {
	if len(t.sizes) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(t.sizes))[(len(t.sizes)*percent-1)/100]
}

func (t *tally) row(name string) string {
	return fmt.Sprintf("| %s | %d | %d | %d | %d | %d | %d | %d | %d |", name, t.mutants, t.killed(),
		t.count(wrongVerdict), t.count(noTest), t.count(noPlace), t.count(padded), t.size(50), t.size(90))
}

func (t *tally) missedGoals() []string {
	var missed []string
	if t.killed() == 0 {
		missed = append(missed, "no mutant was killed")
	}
	if t.count(wrongVerdict) > 0 {
		missed = append(missed, "a verdict is wrong")
	}
	if t.count(padded)*100 > t.killed()*mostPaddedPercent {
		missed = append(missed, fmt.Sprintf("over %d%% of the summaries are padded", mostPaddedPercent))
	}
	if t.size(50) > mostMedianBytes {
		missed = append(missed, fmt.Sprintf("the median is over %d bytes", mostMedianBytes))
	}
	return missed
}
