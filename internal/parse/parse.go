// Package parse turns what test runners, linters and servers print into failures.
//
// Output is recognised, not declared. Every line is offered to a reader for each
// test runner (testReaders) and, unless one claims it, for each layout of
// findings (lintReaders). A reader only finds where a failure starts and ends;
// what it says is worked out by shared pieces: dissect for stack traces, digest
// for values and diffs, project for paths. What nothing understood goes to diagnose.
package parse

import (
	"io/fs"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Options say where the output was made and how to judge it.
type Options struct {
	// Root is the project's folder, and Dir the command's. Both are absolute.
	Root, Dir string
	// Files, if set, is the folder Root. With it, a file that a tool names
	// without its folder, as Go and Java do, gets its whole path.
	Files fs.FS
	// Lint is set for a linter or a build, whose exit status alone is its verdict.
	Lint bool
	// AllowEmpty accepts a run without tests, and FailOnOutput no output at all.
	AllowEmpty, FailOnOutput bool
}

// Ending is how a command ended.
type Ending struct {
	// Failure is empty for exit 0, and else a few words, such as "exit 2".
	Failure string
	// Stopped is set when the command did not end by itself.
	Stopped bool
	// Idle is set when it was stopped for hanging after its report.
	Idle bool
	// Hidden is set when Failure names one command of a script that exited 0.
	Hidden bool
}

// Report is what the output came to. It has failures exactly when the run failed.
type Report struct {
	Counts   checks.Counts
	Failures []checks.Failure
	Warnings []string
	// Note sums up a linter's run, such as "3 errors".
	Note string
	// Understood is set when the failures are tests or findings, rather than an excerpt.
	Understood bool
}

// Parser reads a command's output as it comes, in bounded memory.
type Parser struct {
	project *place.Project
	// writing lets Stage be asked while output arrives.
	mu      sync.Mutex
	options Options
	lines   text.Splitter
	// The first lane takes the lines that have no prefix.
	lanes    []*lane
	byPrefix map[string]*lane
	// packages are those that go test -json is running, and idle what finished ones left.
	packages map[string]*goPackage
	idle     []*goPackage
	// reports reads the files that the command wrote.
	files   *lane
	printed bool
}

// New returns a parser for one check.
func New(o Options) *Parser {
	p := &Parser{project: place.NewProject(o.Root, o.Dir, o.Files), options: o, byPrefix: map[string]*lane{}, packages: map[string]*goPackage{}}
	p.lanes, p.files = []*lane{newLane(p.project, o.Lint)}, newLane(p.project, o.Lint)
	p.lines.Emit, p.lanes[0].Rest.Long = p.route, true
	return p
}

// Write takes output in pieces of any size. It never fails.
func (p *Parser) Write(output []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lines.Write(output)
	return len(output), nil
}

// AddReport reads a JUnit, SARIF or checkstyle file that the command wrote.
func (p *Parser) AddReport(s string) error {
	p.files.Number++
	return p.files.reports.ReadFile(s)
}

// Tail returns the last lines that no test runner claimed.
func (p *Parser) Tail() []string {
	lines := p.lanes[0].Rest.Lines()
	return text.Texts(lines[max(0, len(lines)-20):])
}
