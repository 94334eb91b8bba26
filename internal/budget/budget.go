// Package budget measures what fills an agent's context before it does any work.
package budget

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/tokens"
	"github.com/verify/verify/reporters"
)

// limitPercent is the largest share of the context window that passes.
const limitPercent = 40

// Options says whose context to measure.
type Options struct {
	// Agent, if empty, is chosen by the files in the project.
	Agent  string
	Window int
	// Dir is the absolute directory where the agent starts, and Home the user's home.
	Dir, Home string
	// Config is nil without a checks.toml. Results are the stored results.
	Config  *config.Config
	Results []checks.Result
	// StartServers starts each MCP server, which has Timeout to list its tools.
	StartServers bool
	Timeout      time.Duration
	Version      string
}

// Report is a measured budget.
type Report struct {
	Agent     string   `json:"agent"`
	Tokenizer string   `json:"tokenizer"`
	Window    int      `json:"window"`
	Total     int      `json:"total"`
	Passed    bool     `json:"passed"`
	Rows      []Row    `json:"rows"`
	Warnings  []string `json:"warnings,omitempty"`
	Hints     []string `json:"hints,omitempty"`
}

// Row is one thing that an agent loads.
type Row struct {
	Group  string `json:"group"`
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	// Deferred tokens load only on demand, and are not in the total.
	Deferred bool `json:"deferred,omitempty"`
	// Unmeasured marks a row whose size is unknown.
	Unmeasured bool   `json:"unmeasured,omitempty"`
	Note       string `json:"note,omitempty"`
}

const (
	groupBuiltIn      = "built-in"
	groupInstructions = "instructions"
	groupSkills       = "skill"
	groupPacks        = "pack"
	groupSummaries    = "summary"
	groupMCP          = "mcp"
)

// Measure counts the tokens. It runs no check, and starts servers only with StartServers.
func Measure(ctx context.Context, options Options) (Report, error) {
	dirs := findDirs(ctx, options)
	agent, err := chooseAgent(options.Agent, dirs.Repo)
	if err != nil {
		return Report{}, err
	}
	setup, err := agent.ReadSetup(dirs)
	if err != nil {
		return Report{}, err
	}
	r := Report{Agent: agent.Name, Tokenizer: tokens.Tokenizer, Window: options.Window}
	r.Rows = []Row{{Group: groupBuiltIn, Name: "prompt and tools", Tokens: setup.BuiltInTokens, Note: agent.MeasuredWith}}
	if agent.MeasuredWith == "" {
		r.Rows[0].Unmeasured, r.Rows[0].Note = true, "not measured"
	}
	r.addInstructions(dirs, setup)
	r.addSkills(dirs, setup)
	if options.Config != nil {
		r.addPacks(ctx, options.Config)
		r.addSummaries(options.Results)
	}
	r.addServers(ctx, options, setup.Servers)
	for _, row := range r.Rows {
		if !row.Deferred {
			r.Total += row.Tokens
		}
	}
	r.Passed = float64(r.Total)*100 <= float64(r.Window)*limitPercent
	return r, ctx.Err()
}

func findDirs(ctx context.Context, options Options) agents.Dirs {
	dirs := agents.Dirs{Repo: options.Dir, Start: options.Dir, Home: options.Home}
	if top, err := git.TopLevel(ctx, dirs.Start); err == nil {
		dirs.Repo = filepath.Clean(top)
	} else if options.Config != nil {
		dirs.Repo = options.Config.Root
	}
	if _, inRepo := dirs.Shorten(dirs.Start); !inRepo {
		dirs.Start = dirs.Repo
	}
	return dirs
}

// chooseAgent returns the named agent, or else the first that has files in the repository.
func chooseAgent(name, repo string) (agents.Agent, error) {
	exists := func(file string) bool {
		_, err := os.Stat(filepath.Join(repo, file))
		return err == nil
	}
	for _, agent := range agents.All() {
		if agent.Name == name || name == "" && slices.ContainsFunc(agent.MarkerFiles, exists) {
			return agent, nil
		}
	}
	if name != "" {
		return agents.Agent{}, fmt.Errorf("--agent: unknown agent %q\nhint: choose from %s", name, strings.Join(agents.Names(), ", "))
	}
	return agents.All()[0], nil
}

// addPacks also counts conditional packs, so that the verdict does not depend on which files are changed.
func (r *Report) addPacks(ctx context.Context, cfg *config.Config) {
	packs, problems := prompt.AllPacks(ctx, cfg)
	r.Warnings = append(r.Warnings, problems...)
	for _, pack := range packs {
		var notes []string
		if len(pack.When) > 0 {
			notes = append(notes, "only when "+strings.Join(pack.When, ", "))
		}
		if len(pack.Roles) > 0 {
			notes = append(notes, "only for "+strings.Join(pack.Roles, ", "))
		}
		if pack.Cut {
			notes = append(notes, fmt.Sprintf("cut at max_tokens = %d", pack.MaxTokens))
		}
		r.Rows = append(r.Rows, Row{Group: groupPacks, Name: strings.Join(pack.Files, ", "), Tokens: tokens.Count(pack.Text), Note: strings.Join(notes, "; ")})
	}
}

func (r *Report) addSummaries(results []checks.Result) {
	for _, kind := range checks.Kinds() {
		if summary := reporters.Summary(checks.OfKind(results, kind)); summary != "" {
			r.Rows = append(r.Rows, Row{Group: groupSummaries, Name: store.Dotfile(kind), Tokens: tokens.Count(summary)})
		}
	}
}
