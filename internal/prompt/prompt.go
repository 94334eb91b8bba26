// Package prompt builds the text that an agent gets before it works: its task,
// the relevant context packs, and the state of the checks.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/markdown"
)

// Request is what a prompt is built from.
type Request struct {
	Task Task
	Role Role
	// Touched lists more files to match against the packs' `when`, besides those that git reports as changed.
	Touched []string
	// Progress is a loop's section of the prompt. Paths in it select packs, like those in the task.
	Progress string
	Results  []checks.Result
}

// Task is what the agent is asked to do. File is empty if it did not come from one.
type Task struct {
	File, Text string
}

// Build returns the prompt, and warnings about its files. The parts that change
// least come first, because prompt caches match prefixes.
func Build(ctx context.Context, cfg *config.Config, request Request) (text string, problems []string) {
	packs, problems := relevantPacks(ctx, cfg, request)
	if request.Task.File != "" && strings.TrimSpace(request.Task.Text) == "" {
		problems = append(problems, request.Task.File+" is empty, so the prompt has no task")
	}
	return join(request.Task.Text, request.Role.directives(), packs, request.Progress, Briefing(request.Results)), problems
}

// ReadTask reads the file that holds a task.
func ReadTask(file string) (Task, error) {
	text, err := markdown.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist\nhint: name the file that holds the agent's task, such as PROMPT.md", file)
	}
	return Task{File: file, Text: text}, err
}

// join separates the non-blank blocks by one empty line.
func join(blocks ...string) string {
	var kept []string
	for _, block := range blocks {
		if strings.TrimSpace(block) != "" {
			kept = append(kept, strings.Trim(block, "\n")+"\n")
		}
	}
	return strings.Join(kept, "\n")
}
