package command

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/toolchain"
)

var (
	callsGolangci = lazyre.New(`golangci-lint\S* run\b`)
	golangciFile  = lazyre.New(` (?:-c|--config)[ =](\S+)`)
	// golangciLimit matches a comment, or a limit as a flag or as a key of YAML, TOML or JSON.
	golangciLimit = lazyre.New(`#.*|max-(issues-per-linter|same-issues)"?[ :=]+(\d+)`)
)

// golangciLimits returns the limits under which one of the calls runs golangci-lint, or nil if none does.
func golangciLimits(calls []toolchain.Call) *lint.Limits {
	i := slices.IndexFunc(calls, matching(callsGolangci().MatchString))
	if i < 0 {
		return nil
	}
	limits, line := lint.DefaultLimits(), textOf(calls[i])
	for _, m := range golangciLimit().FindAllStringSubmatch(golangciSettings(line, calls[i].Dir)+"\n"+line, -1) {
		if n, _ := strconv.Atoi(m[2]); m[1] == "same-issues" {
			limits.PerText = n
		} else if m[1] != "" {
			limits.PerLinter = n
		}
	}
	return &limits
}

// golangciSettings returns the file that the call names, or else the nearest one at or above dir.
func golangciSettings(line, dir string) string {
	if m := golangciFile().FindStringSubmatch(line); m != nil {
		return textfile.ReadRegular(filepath.Join(dir, m[1]))
	}
	for last := ""; dir != last && !strings.Contains(line, " --no-config"); last, dir = dir, filepath.Dir(dir) {
		for _, ext := range []string{"json", "toml", "yaml", "yml"} {
			if text := textfile.ReadRegular(filepath.Join(dir, ".golangci."+ext)); text != "" {
				return text
			}
		}
	}
	return ""
}
