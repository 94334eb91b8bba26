package programs

import (
	"path"
	"slices"
	"strings"
)

// Formats reports whether the tool is a formatter of the file, going by its extension.
func (t Tool) Formats(file string) bool {
	extension := strings.TrimPrefix(path.Ext(file), ".")
	return slices.Contains(strings.Fields(t.formats), extension) || extension == "" && strings.HasSuffix(t.formats, " .")
}

// Fix turns the words of a formatter's check into those of the call that formats the files. It returns the
// program with the flag that makes it write, and the arguments that remain. The name is nil for any other call.
func Fix(words []string) (t Tool, name, args []string) {
	t, length := Find(words)
	if t.formats == "" {
		return t, nil, nil
	}
	reporting := strings.Fields(t.CheckFlags + " " + t.reportFlags)
	args = slices.DeleteFunc(slices.Clone(words[length:]), func(word string) bool {
		return slices.Contains(reporting, strings.TrimSuffix(word, "=true"))
	})
	if len(args) == len(words[length:]) && t.CheckFlags != "" {
		return t, nil, nil
	}
	name = slices.Clone(words[:length])
	if t.fixSubcommand != "" {
		name[length-1] = t.fixSubcommand
	}
	if t.fixFlag != "" && !slices.Contains(args, t.fixFlag) {
		name = append(name, t.fixFlag)
	}
	if last := len(args) - 1; last >= 0 && args[last] == "--" { // cargo fmt -- --check
		args = args[:last]
	}
	return t, name, args
}
