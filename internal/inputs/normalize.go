package inputs

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

const maxAlternatives = 1000

var (
	// A backslash is a Windows path separator, unless it escapes a bracket or another special character.
	windowsSeparator = lazyre.New(`\\+([^][{}(),!? \\]|$)`)
	// extglobChoice matches (a|b) and @(a|b), which bash and most JavaScript tools read as alternatives.
	extglobChoice = lazyre.New(`[@+]?\(([^()|]*\|[^()]*)\)|[@+]\(([^()]*)\)`)
)

// normalize converts a glob as people type it into clean, slash-separated globs without braces.
func normalize(glob string) []string {
	if strings.Contains(glob, `\`) {
		glob = windowsSeparator().ReplaceAllString(glob, "/$1")
	}
	if strings.Contains(glob, "(") {
		glob = extglobChoice().ReplaceAllStringFunc(glob, func(choice string) string {
			return "{" + strings.ReplaceAll(strings.Trim(strings.TrimLeft(choice, "@+"), "()"), "|", ",") + "}"
		})
	}
	forms := expandBraces(strings.TrimSpace(glob), nil)
	for i, form := range forms {
		if form = strings.TrimPrefix(path.Clean(form), "/"); form == "." || form == "" {
			form = "**"
		}
		forms[i] = strings.ReplaceAll(form, "**.", "**/*.") // as GitHub reads src/**.py
	}
	return forms
}

// descendantGlobs handles a glob such as ../**, which also covers the root. Files there are named
// without ../, so it returns the equivalent glob for each level down to the root.
func descendantGlobs(glob string) []string {
	rest := glob
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	first, after, _ := strings.Cut(rest, "/")
	if rest == ".." {
		return descendantGlobs(glob + "/**")
	}
	if rest == glob || !strings.ContainsAny(first, wildcards) || first != "**" && after == "" {
		return nil
	}
	if first == "**" {
		after = rest
	}
	shorter := glob[len("../"):len(glob)-len(rest)] + after
	return append([]string{shorter}, descendantGlobs(shorter)...)
}

// expandBraces appends a glob for each alternative, and stops just past maxAlternatives.
func expandBraces(glob string, forms []string) []string {
	var cuts []int // the offsets of the first brace, its commas and its closing brace
	for i, depth := 0, 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0, c == ',' && depth == 1:
			cuts, depth = append(cuts, i), 1
		case c == '{':
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			for j := 1; j < len(cuts) && len(forms) <= maxAlternatives; j++ {
				forms = expandBraces(glob[:cuts[0]]+strings.TrimSpace(glob[cuts[j-1]+1:cuts[j]])+glob[i+1:], forms)
			}
			return forms
		}
	}
	return append(forms, glob)
}

// Escape returns a glob that matches this name literally.
func Escape(name string) string {
	return specialCharacter().ReplaceAllString(name, `\$0`)
}

var specialCharacter = lazyre.New(`[][{}()?]|^!`)

// Widen adds the other plausible meanings of each glob. Watching too much costs a rerun, but watching
// too little gives a wrong pass. dir is the check's directory, relative to root.
func Widen(root, dir string, globs []string) []string {
	var wide []string
	for _, glob := range globs {
		if glob = strings.TrimSpace(glob); strings.HasPrefix(glob, "!") {
			wide = append(wide, glob)
			continue
		}
		var forms []string
		for _, form := range normalize(relativeToRoot(root, glob)) {
			forms = append(forms, form)
			if several := strings.FieldsFunc(form, func(r rune) bool { return r == ',' || r == ' ' }); len(several) > 1 {
				forms = append(forms, several...)
			}
		}
		for _, form := range forms {
			wide = append(wide, interpretations(dir, form)...)
		}
	}
	return wide
}

// relativeToRoot converts a glob that starts with ~/ or an existing absolute path. Any other leading
// slash means the root.
func relativeToRoot(root, glob string) string {
	location := glob
	if rest, ok := strings.CutPrefix(glob, "~/"); ok {
		home, _ := os.UserHomeDir()
		location = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(location) {
		return glob
	}
	base := pattern{glob: filepath.ToSlash(location)}.base()
	resolved, err := filepath.EvalSymlinks(base)
	if err != nil || strings.Count(base, "/") < 2 || exists(filepath.Join(root, base)) {
		return glob
	}
	relative, _ := filepath.Rel(root, resolved)
	return Escape(filepath.ToSlash(relative)) + strings.TrimPrefix(filepath.ToSlash(location), base)
}

func interpretations(dir, glob string) []string {
	all := []string{glob}
	if strings.Contains(glob, "[") && !strings.Contains(glob, `\`) {
		all = append(all, Escape(glob)) // app/[id]/**
	}
	if last := path.Base(glob); last != "**" && !strings.Contains(last, ".") && strings.ContainsAny(glob, wildcards) {
		for _, variant := range all {
			all = append(all, variant+"/**") // packages/* means the directories' contents
		}
	}
	switch {
	case strings.HasPrefix(glob, "*") && !strings.Contains(glob, "/") && path.Ext(glob) != "":
		all = append(all, "**/"+glob) // *.ts matches at any depth in .gitignore and lint-staged
	case dir != "." && (strings.HasPrefix(dir, "..") || !strings.HasPrefix(glob, "**") && !strings.HasPrefix(glob, dir+"/")):
		for _, variant := range all {
			if fromDir := path.Join(Escape(dir), variant); strings.HasPrefix(dir, "..") || !strings.HasPrefix(fromDir, "..") {
				all = append(all, fromDir)
			}
		}
	}
	return slices.Compact(all)
}

func exists(location string) bool {
	_, err := os.Lstat(location)
	return err == nil
}
