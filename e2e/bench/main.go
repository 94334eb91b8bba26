//go:build linux

// Command bench times verify against comparable tools, its peers, and prints the tables of
// docs/performance.md. `make bench` sets it up.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/verify/verify/e2e/quick"
)

var (
	verify   = flag.String("verify", "verify", "the binary to measure")
	peers    = flag.String("peers", "", "the folder in which package.json was installed")
	only     = flag.String("only", "", "measure only the rows whose name holds this; \"tokens\" and \"quick\" select those tables")
	suites   = flag.String("suites", "", "the folder in which e2e/quick/package.json was installed")
	seed     = flag.Uint64("seed", 2, "decides which bugs are planted for quick runs")
	bugs     = flag.Int("bugs", 20, "how many bugs to count in each suite")
	peerBugs = flag.Int("peer-bugs", 5, "on how many of them to try the runner's own choice of tests")
	verbose  = flag.Bool("v", false, "print each bug and what became of it")
	scale    = flag.Int("scale", 10, "also run each row at this many times its size; 1 for none")
)

// row is one benchmark, and one row of the table.
type row struct {
	name string
	size int
	// goal is the highest acceptable ratio of verify's time to the peer's, and scaledGoal that at a larger size.
	goal, scaledGoal float64
	rounds           int
	prepare          func(dir string, size int) comparison
}

var rows = []row{
	{"routes, 50 ms each", 10, 1.05, 1.05, 31, slowRoutes},
	{"routes, no latency", 1000, 1.3, 1.3, 15, quickRoutes},
	{"pages from cold", 10, 0.45, 0.5, 21, coldPages},
	{"elements in one page", 5000, 0, 0, 9, largePage},
	{"routes after an edit, Next.js kept", 2, 0.33, 0.33, 9, keptNext},
	{"files, hook prompt", 10_000, 1.2, 1.0, 41, promptHook},
	{"files, hook edit", 10_000, 1.2, 1.0, 41, editHook},
	{"files, hook pre-commit", 10_000, 0.9, 1.0, 41, commitHook},
	{"known findings, a run", 5000, 1.1, 1.1, 41, knownFindings},
	{"known findings, hook prompt", 5000, 1.0, 1.0, 201, knownFindingsHook},
	{"MB of test output", 300, 0, 0, 3, hugeOutput},
}

func main() {
	log.SetFlags(log.Lshortfile)
	flag.Parse()
	head := "| Work | verify | Peer | Its time | Ratio | Goal | verify's memory |\n| --- | --: | --- | --: | --: | --: | --: |\n"
	for _, r := range rows {
		if !strings.Contains(r.name, *only) {
			continue
		}
		fmt.Print(head)
		head = ""
		r.print(r.size, r.rounds, r.goal)
		if *scale > 1 {
			r.print(r.size**scale, r.rounds/4|1, r.scaledGoal)
		}
	}
	if *only == "" || *only == "tokens" {
		printTokens()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	check(quick.PrintTable(ctx, quick.Options{Verify: *verify, Tools: *suites, Only: *only, Seed: *seed, Bugs: *bugs, PeerBugs: *peerBugs, Verbose: *verbose}))
}

func (r row) print(size, rounds int, goal float64) {
	dir := must(os.MkdirTemp("", "verify-bench-"))
	defer os.RemoveAll(dir)
	c := r.prepare(dir, size)
	if c.ours.after != nil {
		defer c.ours.after()
	}
	ours, theirs := c.medians(rounds)
	peerColumns := "| | |"
	if c.peer.args != nil {
		peerColumns = fmt.Sprintf("%s | %d ms | %.2f | %.3g", c.peerName, theirs.Milliseconds(), float64(ours)/float64(theirs), goal)
	}
	fmt.Printf("| %d %s | %d ms | %s | %d MB |\n", size, r.name, ours.Milliseconds(), peerColumns, c.ours.peakMegabytes())
}

func check(err error) {
	if err != nil {
		_ = log.Output(2, err.Error())
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
