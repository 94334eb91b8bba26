package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/shell"
)

// place is where a call runs, and where it looks for programs.
type place struct {
	dir, path string
}

func words(list string) []string {
	return strings.Fields(list)
}

const (
	builtins = ": . [ alias break cd command continue echo eval exec exit export false kill local popd printf pushd pwd read " +
		"return set shift source test trap true type ulimit umask unset wait"
	shells = "sh bash dash zsh ksh"
	// utilities run no language's tools.
	utilities = "awk basename cat cmp cp cut date diff dirname find git grep head jq ls mkdir mktemp mv rg rm sed seq " +
		"shellcheck sleep sort tail tee touch tr uniq wc"
	// fileWriters name files that they change or remove, not ones that they read.
	fileWriters = "cp ln mkdir mv rm tee touch"
)

// among reports whether a list of words with single spaces between them has the word.
func among(list, word string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

// once reports whether this is the first time that something is followed.
func (s *survey) once(parts ...string) bool {
	const mostFollowed = 500
	key := strings.Join(parts, "\x00")
	first := !s.followed[key] && len(s.followed) < mostFollowed
	if first {
		s.followed[key] = true
	}
	return first
}

func (s *survey) script(text string, at place) {
	s.addVariables(shell.Variables(text)...)
	for _, call := range shell.Calls(text) {
		s.call(call, &at)
	}
}

func (s *survey) call(call shell.Call, at *place) {
	own := *at
	if len(call.Words) > 0 && call.Words[0] != "cd" && call.Words[0] != "pushd" {
		at = &own // an assignment before a program holds for that call alone
	}
	for _, assignment := range call.Env {
		s.assignment(assignment, at)
	}
	if len(call.Words) == 0 {
		return
	}
	name, args := call.Program(), call.Words[1:]
	if inner, launched := call.Launched(); launched {
		s.program(call.Words[0], *at)
		if among(nodeManagers+" npx bunx", name) {
			own.path = s.withPackageBins(own)
		}
		s.installs = s.installs || name == "uv"
		s.call(inner, &own)
		return
	}
	s.opaque = s.opaque || !among(builtins+" "+shells+" "+utilities, call.Words[0]) && ecosystemOf(name) == nil
	s.program(call.Words[0], *at)
	s.noteGit(name, args)
	s.installs = s.installs || installs(name, args)
	switch {
	case name == "cd" || name == "pushd":
		s.changeFolder(args, at)
	case name == "." || name == "source" || among(shells, name):
		s.shellCall(args, *at)
	case among(nodeManagers+" npm-run-all run-s run-p turbo lerna nx", name):
		s.packageScripts(name, args, *at)
	case name == "make" || name == "gmake":
		s.makeTargets(args, *at)
	}
	if !among(builtins, call.Words[0]) && !among(fileWriters, name) {
		for _, arg := range args {
			s.argument(arg, *at)
		}
	}
}

// locate gives the absolute path that a word stands for, unless only a run could tell.
func (s *survey) locate(word string, at place) (string, bool) {
	known := !strings.ContainsAny(word, "`*\n") && !strings.Contains(word, "$(")
	word = os.Expand(word, func(name string) string {
		if name == "PWD" {
			return at.dir
		}
		known = known && s.variable(name) != ""
		return s.variable(name)
	})
	return absolute(at.dir, word), known && word != ""
}

// assignment notes the folders in a search path such as PYTHONPATH.
func (s *survey) assignment(text string, at *place) {
	name, value, _ := strings.Cut(text, "=")
	if !strings.HasSuffix(name, "PATH") {
		return
	}
	var folders []string
	for _, entry := range filepath.SplitList(value) {
		location, known := s.locate(entry, *at)
		switch {
		case entry == "$PATH" || entry == "${PATH}":
			folders = append(folders, at.path)
		case known && name == "PATH":
			folders = append(folders, location)
		case known && !within(location, s.root) && (within(s.top, location) || !filepath.IsAbs(entry)) && s.kind(location) == folder:
			s.Built = append(s.Built, location)
		}
	}
	if name == "PATH" {
		at.path = strings.Join(folders, string(filepath.ListSeparator))
	}
}

func (s *survey) changeFolder(args []string, at *place) {
	if len(args) == 0 {
		return
	}
	if location, known := s.locate(args[len(args)-1], *at); known && s.kind(location) == folder {
		at.dir = location
		s.namedFolder(location)
	}
}

// namedFolder notes a folder of this repository or another project, but not one such as /tmp.
func (s *survey) namedFolder(location string) {
	if !within(s.top, location) && !s.isProject(location) || slices.Contains(s.folders, location) {
		return
	}
	s.folders = append(s.folders, location)
	switch {
	case within(s.root, location) || isInstalled(location+"/"):
	case s.isProject(location):
		s.Siblings = append(s.Siblings, location)
	default:
		s.Built = append(s.Built, location)
	}
}

// argument notes a file or folder that a word may name. A file may as well be the command's output.
func (s *survey) argument(word string, at place) {
	if _, value, found := strings.Cut(word, "="); found {
		word = value
	}
	location, known := s.locate(strings.TrimSuffix(word, "/..."), at)
	switch {
	case !known || strings.HasPrefix(word, "-"):
	case s.kind(location) == folder:
		s.namedFolder(location)
	case within(s.top, location) && (s.kind(location) == regular || path.Ext(word) != "" && !strings.Contains(word, " ")):
		if _, isScript := s.probes[probe{kind: namedFile, subject: location}]; !isScript {
			s.add(probe{kind: namedFile, subject: location}, true)
		}
		if among(".js .cjs .mjs .ts .py .rb .pl", path.Ext(word)) {
			s.noteStaged(s.text(location))
		}
	}
}

// shellCall follows `sh FILE` and `sh -c TEXT`.
func (s *survey) shellCall(args []string, at place) {
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") && i+1 < len(args):
			s.script(args[i+1], at)
			return
		case strings.HasPrefix(arg, "-"), i > 0 && strings.HasSuffix(args[i-1], "o"):
		default:
			if location, known := s.locate(arg, at); known {
				s.add(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may write it
				s.shellFile(location, at)
			}
			return
		}
	}
}

func (s *survey) shellFile(location string, at place) {
	if s.once("file", location) {
		s.opaque = true // it may find its programs in ways that only a run shows
		s.script(s.text(location), at)
	}
}

// program notes a program, and follows it to its interpreter if it is a script.
func (s *survey) program(word string, at place) {
	if among(builtins, word) || strings.ContainsAny(word, "$`") && !strings.Contains(word, "/") && !s.expand(&word) {
		return
	}
	s.programs[path.Base(word)] = true
	location, known := s.locate(word, at)
	if !strings.Contains(word, "/") {
		s.add(probe{kind: programOnPath, subject: word, searchPath: at.path}, false)
		location = lookUp(word, at.path)
		known = location != ""
	} else if known {
		s.add(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may build it
	}
	if !known || !s.once("program", location) {
		return
	}
	s.locations = append(s.locations, location)
	interpreter := shell.Call{Words: s.interpreter(location)}.Innermost()
	switch {
	case len(interpreter.Words) == 0:
	case !among(shells, interpreter.Program()):
		s.program(interpreter.Words[0], at)
		if within(s.top, location) && !isInstalled(location) {
			s.noteStaged(s.text(location))
		}
	case within(s.top, location) && !isInstalled(location):
		s.shellFile(location, at)
	}
}

// expand replaces a program given by a variable, as in ${PYTHON:-python3}, and reports whether it could.
func (s *survey) expand(word *string) bool {
	fields := strings.Fields(os.Expand(*word, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		if value := s.variable(name); value != "" {
			return value
		}
		return fallback
	}))
	if len(fields) == 0 || strings.ContainsAny(fields[0], "$`") {
		return false
	}
	*word = fields[0]
	return true
}

func isInstalled(location string) bool {
	return strings.Contains(filepath.ToSlash(location), "/node_modules/")
}

// incidentalVariables differ between a hook and a shell, or are set for each run, and decide nothing.
const incidentalVariables = "_ CI NO_COLOR FORCE_COLOR CLICOLOR COLORTERM TERM TERM_PROGRAM COLUMNS LINES PAGER EDITOR " +
	"PATH PWD OLDPWD SHLVL SHELL TMPDIR PS1"

func (s *survey) addVariables(names ...string) {
	for _, name := range names {
		if _, own := s.env[name]; !own && !among(incidentalVariables, name) && !strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "VERIFY_") {
			s.add(probe{kind: variable, subject: name}, false)
		}
	}
}
