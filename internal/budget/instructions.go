package budget

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/markdown"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/tokens"
)

// instructionReader counts each instruction file once, however often it is imported or linked.
type instructionReader struct {
	setup
	at     places
	report *Report
	seen   map[string]bool
	used   int
}

func (r *Report) addInstructions(at places, s setup) {
	reader := instructionReader{setup: s, at: at, report: r, seen: map[string]bool{}}
	for _, file := range s.instructions {
		reader.add(file, "", 0)
	}
}

func (r *instructionReader) add(file, importer string, hops int) {
	target, err := filepath.EvalSymlinks(file)
	if err != nil || r.seen[target] || !isFile(target) { // most words after an @ are no file
		return
	}
	r.seen[target] = true
	row := Row{Group: groupInstructions, Name: r.at.short(file)}
	if importer != "" {
		row.Note = "imported by " + importer
	}
	text, err := prompt.ReadText(file)
	if err != nil {
		row.Unmeasured, row.Note = true, "not measured: "+err.Error()
	}
	if r.dropsComments {
		text = markdown.WithoutComments(text)
	}
	if _, inProject := below(r.at.root, file); inProject && r.maxBytes > 0 {
		if left := max(0, r.maxBytes-r.used); len(text) > left {
			text, row.Note = text[:left], fmt.Sprintf("the agent cuts off %d of its %d bytes", len(text)-left, len(text))
		}
		r.used += len(text)
	}
	row.Tokens = tokens.Count(text)
	r.report.Rows = append(r.report.Rows, row)
	if hops < r.importHops && (hops > 0 || r.importers == nil || slices.Contains(r.importers, filepath.Base(file))) {
		for _, name := range imports(text) {
			r.add(r.at.resolve(filepath.Dir(file), name), row.Name, hops+1)
		}
	}
}

var (
	codeSpan    = lazyre.New("``.*?``|`[^`\n]*`")
	importMark  = lazyre.New(`(?:^|[\s\p{Zs}])@((?:\\ |[^\s\p{Zs}#])+)`)
	frontMatter = lazyre.New(`(?s)\A---[ \t]*\n(.*?)\n---`)
	pathsKey    = lazyre.New(`(?m)^paths:`)
	appliesAll  = lazyre.New(`(?m)^applyTo:.*[\s"',]\*\*(/\*)?(["',\s]|$)`)
)

// imports finds the paths written as @path, outside code.
func imports(text string) []string {
	var names []string
	for _, m := range importMark().FindAllStringSubmatch(codeSpan().ReplaceAllString(markdown.Prose(text), ""), -1) {
		names = append(names, strings.TrimRight(strings.ReplaceAll(m[1], `\ `, " "), ".,;:!?)"))
	}
	return names
}

// unscoped keeps the rules that load at the start, not only with certain paths.
func unscoped(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return pathsKey().MatchString(header(file)) })
}

// appliedToAll keeps the instructions whose applyTo is every file.
func appliedToAll(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return !appliesAll().MatchString(header(file)) })
}

func header(file string) string {
	text, _ := prompt.ReadText(file) // its row says why it cannot be read
	return frontMatter().FindString(text)
}
