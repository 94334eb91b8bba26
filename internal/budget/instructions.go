package budget

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/markdown"
	"github.com/verify/verify/internal/tokens"
)

// instructionReader counts each instruction file once, however often it is imported or linked.
type instructionReader struct {
	agents.Setup
	dirs      agents.Dirs
	report    *Report
	seen      map[string]bool
	usedBytes int
}

func (r *Report) addInstructions(dirs agents.Dirs, setup agents.Setup) {
	reader := instructionReader{Setup: setup, dirs: dirs, report: r, seen: map[string]bool{}}
	for _, file := range setup.InstructionFiles {
		reader.add(file, "", 0)
	}
}

func (r *instructionReader) add(file, importer string, depth int) {
	target, _ := filepath.EvalSymlinks(file)
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || r.seen[target] {
		return // most words after an @ are not files
	}
	r.seen[target] = true
	name, inRepo := r.dirs.Shorten(file)
	row := Row{Group: groupInstructions, Name: name}
	if importer != "" {
		row.Note = "imported by " + importer
	}
	text, err := markdown.ReadFile(file)
	if err != nil {
		row.Unmeasured, row.Note = true, "not measured: "+err.Error()
	}
	if r.DropsComments {
		text = markdown.WithoutComments(text)
	}
	if inRepo && r.MaxBytes > 0 {
		if left := max(0, r.MaxBytes-r.usedBytes); len(text) > left {
			text, row.Note = text[:left], fmt.Sprintf("the agent cuts off %d of its %d bytes", len(text)-left, len(text))
		}
		r.usedBytes += len(text)
	}
	row.Tokens = tokens.Count(text)
	r.report.Rows = append(r.report.Rows, row)
	if depth < r.ImportDepth && (depth > 0 || r.ImportsFrom == nil || slices.Contains(r.ImportsFrom, filepath.Base(file))) {
		for _, name := range findImports(text) {
			r.add(r.dirs.Resolve(filepath.Dir(file), name), row.Name, depth+1)
		}
	}
}

var (
	codeSpan   = lazyre.New("``.*?``|`[^`\n]*`")
	importPath = lazyre.New(`(?:^|[\s\p{Zs}])@((?:\\ |[^\s\p{Zs}#])+)`)
)

// findImports returns the paths written as @path outside code.
func findImports(text string) []string {
	var names []string
	for _, m := range importPath().FindAllStringSubmatch(codeSpan().ReplaceAllString(markdown.Prose(text), ""), -1) {
		names = append(names, strings.TrimRight(strings.ReplaceAll(m[1], `\ `, " "), ".,;:!?)"))
	}
	return names
}
