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
	// A backslash separates folders, as on Windows, unless it escapes a bracket or the like.
	windowsSeparator = lazyre.New(`\\+([^][{}(),!? \\]|$)`)
	// shellChoice is (a|b) or @(a|b), as bash and most JavaScript tools read it.
	shellChoice = lazyre.New(`[@+]?\(([^()|]*\|[^()]*)\)|[@+]\(([^()]*)\)`)
)

// plainForms rewrites a glob as people type it into globs without braces.
func plainForms(glob string) []string {
	if strings.Contains(glob, `\`) {
		glob = windowsSeparator().ReplaceAllString(glob, "/$1")
	}
	if strings.Contains(glob, "(") {
		glob = shellChoice().ReplaceAllStringFunc(glob, func(choice string) string {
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

// backDown gives the forms of a glob such as ../** for the files on the way back
// to the root, whose names have fewer dots.
func backDown(glob string) []string {
	rest := glob
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	first, after, _ := strings.Cut(rest, "/")
	if rest == ".." {
		return backDown(glob + "/**")
	}
	if rest == glob || !strings.ContainsAny(first, wildcards) || first != "**" && after == "" {
		return nil
	}
	if first == "**" {
		after = rest
	}
	nearer := glob[len("../"):len(glob)-len(rest)] + after
	return append([]string{nearer}, backDown(nearer)...)
}

// expandBraces appends a glob for each alternative, and stops just past maxAlternatives.
func expandBraces(glob string, forms []string) []string {
	var cuts []int // the first brace, the commas in it, and its end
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

// Escape gives the glob that matches just this name.
func Escape(name string) string {
	return escaping().ReplaceAllString(name, `\$0`)
}

var escaping = lazyre.New(`[][{}()?]|^!`)

func unescape(glob string) string {
	return strings.ReplaceAll(glob, `\`, "")
}

// Widen adds to each glob what else its author may have meant. To watch too much
// costs a run, but to watch too little gives a wrong pass. The check runs in dir,
// which is relative to root.
func Widen(root, dir string, globs []string) []string {
	var wide []string
	for _, glob := range globs {
		if glob = strings.TrimSpace(glob); strings.HasPrefix(glob, "!") {
			wide = append(wide, glob)
			continue
		}
		var forms []string
		for _, form := range plainForms(fromRoot(root, glob)) {
			forms = append(forms, form)
			if several := strings.FieldsFunc(form, func(r rune) bool { return r == ',' || r == ' ' }); len(several) > 1 {
				forms = append(forms, several...)
			}
		}
		for _, form := range forms {
			wide = append(wide, readings(dir, form)...)
		}
	}
	return wide
}

// fromRoot rewrites a path from the home folder, or an absolute one. Any other leading slash stands for the root.
func fromRoot(root, glob string) string {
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

func readings(dir, glob string) []string {
	all := []string{glob}
	if strings.Contains(glob, "[") && !strings.Contains(glob, `\`) {
		all = append(all, Escape(glob)) // app/[id]/**
	}
	if last := path.Base(glob); last != "**" && !strings.Contains(last, ".") && strings.ContainsAny(glob, wildcards) {
		for _, reading := range all {
			all = append(all, reading+"/**") // packages/* names folders
		}
	}
	switch {
	case strings.HasPrefix(glob, "*") && !strings.Contains(glob, "/") && path.Ext(glob) != "":
		all = append(all, "**/"+glob) // *.ts holds at any depth in .gitignore and lint-staged
	case dir != "." && (strings.HasPrefix(dir, "..") || !strings.HasPrefix(glob, "**") && !strings.HasPrefix(glob, dir+"/")):
		for _, reading := range all {
			if fromDir := path.Join(Escape(dir), reading); strings.HasPrefix(dir, "..") || !strings.HasPrefix(fromDir, "..") {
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
