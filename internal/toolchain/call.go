package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/shell"
)

const (
	builtins = ": . [ alias break cd command continue echo eval exec exit export false kill local popd printf pushd pwd read " +
		"return set shift source test trap true type ulimit umask unset wait"
	shells = "sh bash dash zsh ksh"
	// utilities run no language's tools.
	utilities = "awk basename cat cmp cp cut date diff dirname find git grep head jq ls mkdir mktemp mv rg rm sed seq " +
		"shellcheck sleep sort tail tee touch tr uniq wc"
	// fileWriters name files that they change or remove, not ones that they read.
	fileWriters      = "cp ln mkdir mv rm rimraf tee touch"
	scriptExtensions = ".js .cjs .mjs .ts .py .rb .pl .php"
	// buildFolders are usually ignored, and may hold what a command runs.
	buildFolders = "dist build out gen generated compiled"
)

// among reports whether a list of words with single spaces between them has the word.
func among(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

func (s *survey) call(call shell.Call, at *place) {
	if len(call.Words) == 0 {
		return
	}
	name, args := call.Program(), call.Words[1:]
	if inner, launched := call.Launched(); launched {
		s.program(call.Words[0], at)
		s.installs = s.installs || name == "uv"
		s.launched(name, inner, at.copy())
		return
	}
	isPlain := among(builtins, call.Words[0]) || among(utilities, call.Words[0]) || among(shells, name)
	s.opaque = s.opaque || !isPlain && ecosystemOf(name) == nil
	s.program(call.Words[0], at)
	s.noteGit(name, args)
	s.installs = s.installs || installs(name, args)
	switch first := call.Words[0]; {
	case first == "cd" || first == "pushd" || first == "popd":
		s.changeFolder(args, at)
	case first == "." || first == "source":
		s.source(args, at)
	case among(shells, name):
		s.shellCall(call, at.copy())
	case among(nodeManagers+" npm-run-all run-s run-p turbo lerna nx", name):
		s.packageScripts(name, args, at.copy())
	case name == "make" || name == "gmake":
		s.makeTargets(args, at.copy())
	case name == "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return among("-exec -execdir", arg) }); i >= 0 {
			s.call(shell.Call{Words: args[i+1:]}, at.copy())
		}
	}
	if !among(builtins, call.Words[0]) && !among(fileWriters, name) {
		s.arguments(args, at)
	}
}

// launched notes the call behind a launcher such as npx.
func (s *survey) launched(launcher string, call shell.Call, at *place) {
	if among(nodeManagers+" npx bunx", launcher) {
		s.addPackageBins(at)
	}
	for _, assignment := range call.Env {
		name, value, _ := strings.Cut(assignment, "=")
		s.set(name, value, at)
	}
	wasOpaque := s.opaque
	if s.call(call, at); ecosystemOf(launcher) != nil {
		s.opaque = wasOpaque // the launcher tells the language
	}
}

// changeFolder follows cd. With no folder it goes back, as `cd -` and popd do.
func (s *survey) changeFolder(args []string, at *place) {
	target := at.previousDir
	if len(args) > 0 && args[len(args)-1] != "-" {
		target = args[len(args)-1]
	}
	at.previousDir = at.dir
	if location, known := at.locate(target); known && s.kind(location) == folder {
		at.dir = location
		s.namedFolder(location)
	} else {
		at.dir, s.lost = unknown, s.lost || !known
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

// arguments notes the files and folders that the words may name.
func (s *survey) arguments(args []string, at *place) {
	for i, word := range args {
		option, value, joined := strings.Cut(word, "=")
		if joined {
			word = value
		} else if option = ""; i > 0 {
			option = args[i-1]
		}
		location, known := at.locate(strings.TrimSuffix(word, "/..."))
		switch {
		case !known || strings.HasPrefix(word, "-") || strings.ContainsAny(word, "*\n"):
		case takesOutput(option, joined) && (joined || s.kind(location) != folder || among(buildFolders, filepath.Base(location))):
			s.outputs = append(s.outputs, location)
		case s.kind(location) == folder:
			s.namedFolder(location)
			if within(s.root, location) && slices.ContainsFunc(strings.Split(word, "/"), func(part string) bool { return among(buildFolders, part) }) {
				s.Built = append(s.Built, location)
			}
		case within(s.top, location) || among(scriptExtensions, path.Ext(word)):
			s.namedFile(location)
		}
	}
}

// takesOutput recognises an option that is followed by a file to write, such as -o or --junitxml.
func takesOutput(option string, joined bool) bool {
	option = strings.ToLower(option)
	return option == "-o" || strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--no-") && (strings.HasPrefix(strings.TrimLeft(option, "-"), "out") ||
		slices.ContainsFunc(strings.Fields("logfile log-file profile xml cache-location"), func(end string) bool { return strings.HasSuffix(option, end) }) ||
		joined && strings.Contains(option, "report"))
}

// namedFile notes an argument, which may as well be the command's own output.
func (s *survey) namedFile(location string) {
	if _, isScript := s.probes[probe{kind: namedFile, subject: location}]; !isScript {
		s.add(probe{kind: namedFile, subject: location}, true)
	}
	if s.kind(location) != regular {
		return
	}
	if dir := filepath.Dir(location); within(s.root, dir) && !slices.Contains(s.folders, dir) {
		s.folders = append(s.folders, dir)
	}
	if among(scriptExtensions, filepath.Ext(location)) {
		s.noteStaged(s.text(location))
	}
}

// source follows `. FILE`. To activate a virtual environment only puts it first on PATH.
func (s *survey) source(args []string, at *place) {
	if len(args) == 0 {
		return
	}
	if location, known := at.locate(args[0]); known && filepath.Base(location) == "activate" {
		s.set("PATH", filepath.Dir(location)+string(filepath.ListSeparator)+s.value("PATH", at), at)
	} else if known {
		s.shellFile(location, at)
	}
}

// shellCall follows `sh FILE` and `sh -c TEXT`.
func (s *survey) shellCall(call shell.Call, at *place) {
	if inline := call.InlineScript(); inline > 0 {
		if s.once("inline", at.dir, call.Words[inline]) {
			s.script(call.Words[inline], at)
		}
		return
	}
	for i, arg := range call.Words[1:] {
		if option := call.Words[i]; strings.HasPrefix(arg, "-") || strings.HasPrefix(option, "-") && strings.HasSuffix(option, "o") {
			continue
		}
		if location, known := at.locate(arg); known {
			at.variables["0"] = location
			s.shellFile(location, at)
		}
		return
	}
}

func (s *survey) shellFile(location string, at *place) {
	if s.once("file", location) {
		s.add(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may write it
		s.opaque = true                                                       // it may find its programs in ways that only a run shows
		at.variables["BASH_SOURCE"] = location
		s.script(s.text(location), at)
	}
}

// program notes a program, and follows it to its interpreter if it is a script.
func (s *survey) program(word string, at *place) {
	if among(builtins, word) || !isKnown(word) || word == "" {
		return
	}
	s.programs[path.Base(word)] = true
	location, known := at.locate(word)
	if !strings.Contains(word, "/") {
		s.add(probe{kind: programOnPath, subject: word, searchPath: s.value("PATH", at)}, false)
		location = lookUp(word, s.value("PATH", at))
		known = location != ""
	} else if known {
		s.add(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may build it
	}
	if !known || !s.once("program", location) {
		return
	}
	s.locations = append(s.locations, location)
	interpreter, isOwn := shell.Call{Words: s.interpreter(location)}.Innermost(), within(s.top, location) && !isInstalled(location)
	switch {
	case len(interpreter.Words) == 0:
	case !among(shells, interpreter.Program()):
		if s.program(interpreter.Words[0], at); isOwn {
			s.noteStaged(s.text(location))
		}
	case isOwn:
		at = at.copy()
		at.variables["0"] = location
		s.shellFile(location, at)
	}
}

func isInstalled(location string) bool {
	return strings.Contains(filepath.ToSlash(location), "/node_modules/")
}
