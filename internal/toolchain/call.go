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
	// utilities never run a language's tools.
	utilities = "awk basename cat cmp cp cut date diff dirname find git grep head jq ls mkdir mktemp mv rg rm sed seq " +
		"shellcheck sleep sort tail tee touch tr uniq wc"
	// fileWriters take files to change or remove, so their arguments are not inputs.
	fileWriters      = "cp ln mkdir mv rm rimraf tee touch"
	scriptExtensions = ".js .cjs .mjs .ts .py .rb .pl .php"
	// buildFolders are usually ignored by git, but a command may run files in them.
	buildFolders = "dist build out gen generated compiled"
)

// inList reports whether a space-separated list contains the word.
func inList(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

func (s *analysis) visitCall(call shell.Call, sh *shellState) {
	if len(call.Words) == 0 {
		return
	}
	name, args := call.Program(), call.Words[1:]
	if inner, launched := call.Unwrap(); launched {
		s.addProgram(call.Words[0], sh)
		s.installs = s.installs || name == "uv"
		s.visitLaunched(name, inner, sh.clone())
		return
	}
	isPlain := inList(builtins, call.Words[0]) || inList(utilities, call.Words[0]) || inList(shells, name)
	s.callsUnknown = s.callsUnknown || !isPlain && ecosystemOf(name) == nil
	s.addProgram(call.Words[0], sh)
	s.addGitState(name, args)
	s.installs = s.installs || mayInstall(name, args)
	switch first := call.Words[0]; {
	case first == "cd" || first == "pushd" || first == "popd":
		s.changeFolder(args, sh)
	case first == "." || first == "source":
		s.visitSource(args, sh)
	case inList(shells, name):
		s.visitShellCall(call, sh.clone())
	case inList(nodeManagers+" npm-run-all run-s run-p turbo lerna nx", name):
		s.visitPackageScripts(name, args, sh.clone())
	case name == "make" || name == "gmake":
		s.visitMakeTargets(args, sh.clone())
	case name == "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return inList("-exec -execdir", arg) }); i >= 0 {
			s.visitCall(shell.Call{Words: args[i+1:]}, sh.clone())
		}
	}
	if !inList(builtins, call.Words[0]) && !inList(fileWriters, name) {
		s.addArguments(args, sh)
	}
}

// visitLaunched visits the command that a launcher such as npx starts.
func (s *analysis) visitLaunched(launcher string, call shell.Call, sh *shellState) {
	if inList(nodeManagers+" npx bunx", launcher) {
		s.addPackageBins(sh)
	}
	for _, assignment := range call.Env {
		name, value, _ := strings.Cut(assignment, "=")
		s.setVariable(name, value, sh)
	}
	calledUnknown := s.callsUnknown
	if s.visitCall(call, sh); ecosystemOf(launcher) != nil {
		s.callsUnknown = calledUnknown // the launcher identifies the language
	}
}

// changeFolder follows cd. Without a folder it returns to the previous one, as `cd -` and popd do.
func (s *analysis) changeFolder(args []string, sh *shellState) {
	target := sh.previousDir
	if len(args) > 0 && args[len(args)-1] != "-" {
		target = args[len(args)-1]
	}
	sh.previousDir = sh.dir
	if location, known := sh.locate(target); known && s.kind(location) == folder {
		sh.dir = location
		s.addFolder(location)
	} else {
		sh.dir, s.dirUnknown = unknown, s.dirUnknown || !known
	}
}

// addFolder records a folder of this repository or of another project. It ignores others, such as /tmp.
func (s *analysis) addFolder(location string) {
	if !isWithin(s.top, location) && !s.isProject(location) || slices.Contains(s.folders, location) {
		return
	}
	s.folders = append(s.folders, location)
	switch {
	case isWithin(s.root, location) || isInNodeModules(location+"/"):
	case s.isProject(location):
		s.Siblings = append(s.Siblings, location)
	default:
		s.BuildFolders = append(s.BuildFolders, location)
	}
}

// addArguments records the files and folders that the arguments may name.
func (s *analysis) addArguments(args []string, sh *shellState) {
	for i, word := range args {
		option, value, joined := strings.Cut(word, "=")
		if joined {
			word = value
		} else if option = ""; i > 0 {
			option = args[i-1]
		}
		location, known := sh.locate(strings.TrimSuffix(word, "/..."))
		switch {
		case !known || strings.HasPrefix(word, "-") || strings.ContainsAny(word, "*\n"):
		case isOutputOption(option, joined) && (joined || s.kind(location) != folder || inList(buildFolders, filepath.Base(location))):
			s.outputs = append(s.outputs, location)
		case s.kind(location) == folder:
			s.addFolder(location)
			if isWithin(s.root, location) && slices.ContainsFunc(strings.Split(word, "/"), func(part string) bool { return inList(buildFolders, part) }) {
				s.BuildFolders = append(s.BuildFolders, location)
			}
		case isWithin(s.top, location) || inList(scriptExtensions, path.Ext(word)):
			s.addFileArgument(location)
		}
	}
}

// isOutputOption recognises an option that is followed by a file to write, such as -o or --junitxml.
func isOutputOption(option string, joined bool) bool {
	option = strings.ToLower(option)
	return option == "-o" || strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--no-") && (strings.HasPrefix(strings.TrimLeft(option, "-"), "out") ||
		slices.ContainsFunc(strings.Fields("logfile log-file profile xml cache-location"), func(end string) bool { return strings.HasSuffix(option, end) }) ||
		joined && strings.Contains(option, "report"))
}

// addFileArgument records a file argument, which may be an input or an output.
func (s *analysis) addFileArgument(location string) {
	if _, isScript := s.probes[probe{kind: namedFile, subject: location}]; !isScript {
		s.addProbe(probe{kind: namedFile, subject: location}, true)
	}
	if s.kind(location) != regular {
		return
	}
	if dir := filepath.Dir(location); isWithin(s.root, dir) && !slices.Contains(s.folders, dir) {
		s.folders = append(s.folders, dir)
	}
	if inList(scriptExtensions, filepath.Ext(location)) {
		s.detectIndexUse(s.readText(location))
	}
}

// visitSource follows `. FILE`. For a virtualenv's activate script, it only puts that folder first on PATH.
func (s *analysis) visitSource(args []string, sh *shellState) {
	if len(args) == 0 {
		return
	}
	if location, known := sh.locate(args[0]); known && filepath.Base(location) == "activate" {
		s.setVariable("PATH", filepath.Dir(location)+string(filepath.ListSeparator)+s.lookUpVariable("PATH", sh), sh)
	} else if known {
		s.visitShellFile(location, sh)
	}
}

// visitShellCall follows `sh FILE` and `sh -c TEXT`.
func (s *analysis) visitShellCall(call shell.Call, sh *shellState) {
	if inline := call.InlineScriptIndex(); inline > 0 {
		if s.markVisited("inline", sh.dir, call.Words[inline]) {
			s.visitScript(call.Words[inline], sh)
		}
		return
	}
	for i, arg := range call.Words[1:] {
		if option := call.Words[i]; strings.HasPrefix(arg, "-") || strings.HasPrefix(option, "-") && strings.HasSuffix(option, "o") {
			continue
		}
		if location, known := sh.locate(arg); known {
			sh.variables["0"] = location
			s.visitShellFile(location, sh)
		}
		return
	}
}

func (s *analysis) visitShellFile(location string, sh *shellState) {
	if s.markVisited("file", location) {
		s.addProbe(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may write it
		s.callsUnknown = true                                                      // it may choose its programs sh run time
		sh.variables["BASH_SOURCE"] = location
		s.visitScript(s.readText(location), sh)
	}
}

// addProgram records a program and, if it is a script, its interpreter.
func (s *analysis) addProgram(word string, sh *shellState) {
	if inList(builtins, word) || !isKnown(word) || word == "" {
		return
	}
	s.programs[path.Base(word)] = true
	location, known := sh.locate(word)
	if !strings.Contains(word, "/") {
		s.addProbe(probe{kind: programOnPath, subject: word, searchPath: s.lookUpVariable("PATH", sh)}, false)
		location = lookPath(word, s.lookUpVariable("PATH", sh))
		known = location != ""
	} else if known {
		s.addProbe(probe{kind: namedFile, subject: location}, len(s.programs) > 1) // an earlier call may build it
	}
	if !known || !s.markVisited("program", location) {
		return
	}
	s.programPaths = append(s.programPaths, location)
	interpreter, isOwn := shell.Call{Words: s.readShebang(location)}.Innermost(), isWithin(s.top, location) && !isInNodeModules(location)
	switch {
	case len(interpreter.Words) == 0:
	case !inList(shells, interpreter.Program()):
		if s.addProgram(interpreter.Words[0], sh); isOwn {
			s.detectIndexUse(s.readText(location))
		}
	case isOwn:
		sh = sh.clone()
		sh.variables["0"] = location
		s.visitShellFile(location, sh)
	}
}

func isInNodeModules(location string) bool {
	return strings.Contains(filepath.ToSlash(location), "/node_modules/")
}
