//go:build linux

package suite

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// Runner is a way to run a suite. Its reports are read here and not by internal/parse, which is what they test.
type Runner struct {
	// Command is what a user would write.
	Command string
	// reporting runs the same tests, and writes a report to $REPORT.
	reporting   string
	failedTests func(report []byte) ([]string, error)
}

var (
	goTest        = Runner{"go test ./...", `go test -json ./... >"$REPORT"`, failedInGoJSON}
	goTestVerbose = Runner{"go test -v ./...", goTest.reporting, failedInGoJSON}
	unittest      = Runner{"python3 -m unittest", `python3 -c '` + unittestResult + `' 3>"$REPORT"`, failedInUnittest}
	pytest        = Runner{"pytest", `pytest --tb=no --junitxml="$REPORT"`, failedInJUnit}
	mocha         = Runner{"npx mocha", `npx mocha --reporter xunit --reporter-option output="$REPORT"`, failedInJUnit}
	tape          = Runner{"npx tape 'test/*.js'", `npx tape 'test/*.js' >"$REPORT"`, failedInTAP}
	nodeTest      = Runner{"node --test", `node --test --test-reporter=junit >"$REPORT"`, failedInJUnit}
	jest          = Runner{"npx jest", `npx jest --json --outputFile="$REPORT"`, failedInJestJSON}
	vitest        = Runner{"npx vitest run", `npx vitest run --reporter=json --outputFile="$REPORT"`, failedInJestJSON}
)

// unittest has no report, so this lists the failures of its TestResult on descriptor 3. A subtest stands for its test.
const unittestResult = `import unittest; r = unittest.main(None, exit=False).result; ` +
	`print(*(getattr(t, "test_case", t).id() for t, _ in r.failures + r.errors), file=open(3, "w"), flush=True); exit(not r.wasSuccessful())`

func failedInUnittest(report []byte) ([]string, error) {
	var failed []string
	for id := range strings.FieldsSeq(string(report)) {
		failed = append(failed, id[strings.LastIndex(id, ".")+1:])
	}
	return failed, nil
}

func failedInGoJSON(report []byte) ([]string, error) {
	var failed []string
	for line := range bytes.Lines(report) {
		var event struct{ Action, Test string }
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, err
		}
		if event.Action == "fail" && event.Test != "" {
			failed = append(failed, event.Test)
		}
	}
	return failed, nil
}

func failedInJUnit(report []byte) ([]string, error) {
	var failed []string
	for decoder := xml.NewDecoder(bytes.NewReader(report)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return failed, nil
		} else if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var test struct {
				Name    string    `xml:"name,attr"`
				Failure *struct{} `xml:"failure"`
				Error   *struct{} `xml:"error"`
			}
			if err := decoder.DecodeElement(&test, &start); err != nil {
				return nil, err
			}
			if test.Failure != nil || test.Error != nil {
				failed = append(failed, test.Name)
			}
		}
	}
}

func failedInJestJSON(report []byte) ([]string, error) {
	var run struct {
		TestResults []struct {
			AssertionResults []struct{ Title, Status string }
		}
	}
	err := json.Unmarshal(report, &run)
	var failed []string
	for _, file := range run.TestResults {
		for _, test := range file.AssertionResults {
			if test.Status == "failed" {
				failed = append(failed, test.Title)
			}
		}
	}
	return failed, err
}

// failedInTAP reads tape's TAP, in which a comment names the test of the assertions that follow.
// An exception ends the run before the plan, and fails the test that had begun.
func failedInTAP(report []byte) ([]string, error) {
	var failed []string
	test := ""
	for line := range strings.SplitSeq(string(report), "\n") {
		switch {
		case strings.HasPrefix(line, "# "):
			test = line[2:]
		case strings.HasPrefix(line, "not ok ") && !strings.Contains(line, "# TODO"):
			failed = append(failed, test)
		case strings.HasPrefix(line, "1.."):
			return failed, nil
		}
	}
	if test != "" {
		failed = append(failed, test)
	}
	return failed, nil
}
