// Package parse turns what test runners, linters and servers print into failures.
//
// The format is recognised, not configured. Each line is offered to the readers in packages tests and
// reports and, unless one claims it, to those in package lint. A reader only finds where a failure starts
// and ends. Package explain works out its place and message, and handles output that no reader understood.
//
// Before adding a reader, see whether that fallback is enough. A runner has a row in newReaders, a lint layout
// in lint.Readers, and a report in xmlFormats or jsonFormats. Each needs a recording in testdata/recordings. A runner
// that names its passing tests gives each to Runner.List, and gets a pair of runs in testdata/rosters.txtar.
package parse

import (
	"io/fs"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/parse/transcript"
)

// Options say where the command ran and how to judge its output.
type Options struct {
	// Root is the project directory and Dir the command's working directory. Both are absolute.
	Root, Dir string
	// Files, if set, holds the files under Root. It is used to complete bare file names, which Go and Java print.
	Files fs.FS
	// ReadPage, if set, reads the pages that failures quote.
	ReadPage place.PageReader
	// Lint is set for a linter or a build, whose exit code decides the verdict whatever it prints.
	Lint bool
	// AllowEmpty lets a run without tests pass. FailOnOutput fails a command that prints anything.
	AllowEmpty, FailOnOutput bool
	// KeepAll is that of checks.Target.
	KeepAll bool
}

// Ending is how a command ended.
type Ending struct {
	// Failure is empty for exit code 0, and otherwise a few words, such as "exit 2".
	Failure string
	// Stopped is set when the command was killed or timed out.
	Stopped bool
	// Idle is set when the command was stopped because it hung after reporting its failures.
	Idle bool
	// Hidden is set when a script exited 0 although the command that Failure names failed.
	Hidden bool
	// Programs names those that the command calls. Make prints such calls.
	Programs []string
	// Limits, unless nil, are those with which golangci-lint ran.
	Limits *lint.Limits
}

// Report is the result of parsing. It has failures if and only if the run failed.
type Report struct {
	Counts   checks.Counts
	Failures []checks.Failure
	Warnings []string
	// Note summarises a linter's run, such as "3 errors".
	Note string
	// Formatter is the command of a formatter that was recognised by its output, as in "black --check {files}".
	Formatter string
	// Understood is set when the failures are tests or findings, rather than an excerpt.
	Understood bool
	// Completion and Roster are those of checks.Result, as far as the output shows them.
	Completion checks.Completion
	Roster     checks.Roster
	// Doubt and HasTotal are those of checks.Result, as far as the output shows them.
	Doubt    string
	HasTotal bool
	// Stray is a linter's first line that belongs to no finding.
	Stray string
	// Runs is how many times a test runner was started, at least.
	Runs int
}

// Parser reads a command's output as a stream, in bounded memory.
type Parser struct {
	project *place.Project
	// mu lets Stage run concurrently with Write.
	mu      sync.Mutex
	options Options
	lines   text.Splitter
	// The first lane takes the lines that have no prefix.
	lanes    []*lane
	byPrefix map[string]*lane
	// packages are those that go test -json is running. idle holds finished ones for reuse.
	packages map[string]*goPackage
	idle     []*goPackage
	// reportFiles reads the report files that the command wrote.
	reportFiles *lane
	hasOutput   bool
	// transcript is nil, except in Quote.
	transcript *transcript.Log
}

// New returns a parser for one check.
func New(o Options) *Parser {
	p := &Parser{project: place.NewProject(o.Root, o.Dir, o.Files), options: o, byPrefix: map[string]*lane{}, packages: map[string]*goPackage{}}
	p.project.ReadPage = o.ReadPage
	p.lanes, p.reportFiles = []*lane{newLane(p.project, o)}, newLane(p.project, o)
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
	p.reportFiles.Number++
	return p.reportFiles.reports.ReadFile(s)
}

// Tail returns the last lines that no test runner claimed.
func (p *Parser) Tail() []string {
	lines := p.lanes[0].Rest.Lines()
	return text.Texts(lines[max(0, len(lines)-20):])
}
