package toolchain

import (
	"path"
	"path/filepath"
	"runtime"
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
	// fileWriters change or remove the files that they are given, so their arguments are not inputs.
	fileWriters      = "cp ln mkdir mv rm rimraf tee touch"
	scriptExtensions = ".js .cjs .mjs .ts .py .rb .pl .php"
	// buildFolders are usually ignored by git, but a command may run files in them.
	buildFolders = "dist build out gen generated compiled"
)

// inList reports whether a space-separated list contains the word.
func inList(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

func (a *analysis) visitCall(call shell.Call, sh *shellState) {
	if len(call.Words) == 0 {
		return
	}
	name, args := call.Program(), call.Words[1:]
	if inner, launched := call.Unwrap(); launched {
		a.addProgram(call.Words[0], sh)
		a.installs = a.installs || name == "uv"
		a.visitLaunched(name, inner, sh.clone())
		return
	}
	isPlain := inList(builtins, call.Words[0]) || inList(utilities, call.Words[0]) || inList(shells, name)
	a.callsUnknown = a.callsUnknown || !isPlain && ecosystemOf(name) == nil
	a.addProgram(call.Words[0], sh)
	a.addGitState(name, args)
	a.installs = a.installs || mayInstall(name, args)
	switch first := call.Words[0]; {
	case first == "cd" || first == "pushd" || first == "popd":
		a.changeFolder(args, sh)
	case first == "." || first == "source":
		a.visitSource(args, sh)
	case inList(shells, name):
		a.visitShellCall(call, sh.clone())
	case inList(nodeManagers+" npm-run-all run-s run-p turbo lerna nx", name):
		a.visitPackageScripts(name, args, sh.clone())
	case name == "make" || name == "gmake":
		a.visitMakeTargets(args, sh.clone())
	case name == "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return inList("-exec -execdir", arg) }); i >= 0 {
			a.visitCall(shell.Call{Words: args[i+1:]}, sh.clone())
		}
	}
	if !inList(builtins, call.Words[0]) && !inList(fileWriters, name) {
		a.addArguments(args, sh)
	}
}

func (a *analysis) visitLaunched(launcher string, call shell.Call, sh *shellState) {
	if inList(nodeManagers+" npx bunx", launcher) {
		a.addPackageBins(sh)
	}
	for _, assignment := range call.Env {
		name, value, _ := strings.Cut(assignment, "=")
		a.setVariable(name, value, sh)
	}
	calledUnknown := a.callsUnknown
	if a.visitCall(call, sh); ecosystemOf(launcher) != nil {
		a.callsUnknown = calledUnknown // the launcher identifies the language
	}
}

// changeFolder follows cd. Without a folder it returns to the previous one, as `cd -` and popd do.
func (a *analysis) changeFolder(args []string, sh *shellState) {
	target := sh.previousDir
	if len(args) > 0 && args[len(args)-1] != "-" {
		target = args[len(args)-1]
	}
	sh.previousDir = sh.dir
	if location, known := sh.locate(target); known && a.kind(location) == folder {
		sh.dir = location
		a.addFolder(location)
	} else {
		sh.dir, a.dirUnknown = unknown, a.dirUnknown || !known
	}
}

// addFolder records a folder of this repository or of another project. It ignores others, such as /tmp.
func (a *analysis) addFolder(location string) {
	if !isWithin(a.top, location) && !a.isProject(location) || slices.Contains(a.folders, location) {
		return
	}
	a.folders = append(a.folders, location)
	switch {
	case isWithin(a.root, location) || isInNodeModules(location+"/"):
	case a.isProject(location):
		a.Siblings = append(a.Siblings, location)
	default:
		a.BuildFolders = append(a.BuildFolders, location)
	}
}

// addArguments records the files and folders that the arguments may name.
func (a *analysis) addArguments(args []string, sh *shellState) {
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
		case isOutputOption(option, joined) && (joined || a.kind(location) != folder || inList(buildFolders, filepath.Base(location))):
			a.outputs = append(a.outputs, location)
		case a.kind(location) == folder:
			a.addFolder(location)
			if isWithin(a.root, location) && slices.ContainsFunc(strings.Split(word, "/"), func(part string) bool { return inList(buildFolders, part) }) {
				a.BuildFolders = append(a.BuildFolders, location)
			}
		case isWithin(a.top, location) || inList(scriptExtensions, path.Ext(word)):
			a.addFileArgument(location)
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
func (a *analysis) addFileArgument(location string) {
	if _, isScript := a.probes[probe{kind: namedFile, subject: location}]; !isScript {
		a.addProbe(probe{kind: namedFile, subject: location}, true)
	}
	if a.kind(location) != regular {
		return
	}
	if dir := filepath.Dir(location); isWithin(a.root, dir) && !slices.Contains(a.folders, dir) {
		a.folders = append(a.folders, dir)
	}
	if inList(scriptExtensions, filepath.Ext(location)) {
		a.detectIndexUse(a.readText(location))
	}
}

// visitSource follows `. FILE`. For a virtualenv's activate script, it only puts that folder first on PATH.
func (a *analysis) visitSource(args []string, sh *shellState) {
	if len(args) == 0 {
		return
	}
	if location, known := sh.locate(args[0]); known && filepath.Base(location) == "activate" {
		a.setVariable("PATH", filepath.Dir(location)+string(filepath.ListSeparator)+a.lookUpVariable("PATH", sh), sh)
	} else if known {
		a.visitShellFile(location, sh)
	}
}

// visitShellCall follows `sh FILE` and `sh -c TEXT`.
func (a *analysis) visitShellCall(call shell.Call, sh *shellState) {
	sh.exitsOnError = call.ExitsOnError()
	if inline := call.InlineScriptIndex(); inline > 0 {
		if a.markVisited("inline", sh.dir, call.Words[inline]) {
			a.visitScript(call.Words[inline], sh)
		}
		return
	}
	for i, arg := range call.Words[1:] {
		if option := call.Words[i]; strings.HasPrefix(arg, "-") || strings.HasPrefix(option, "-") && strings.HasSuffix(option, "o") {
			continue
		}
		if location, known := sh.locate(arg); known {
			sh.variables["0"] = location
			a.visitShellFile(location, sh)
		}
		return
	}
}

func (a *analysis) visitShellFile(location string, sh *shellState) {
	if a.markVisited("file", location) {
		a.addProbe(probe{kind: namedFile, subject: location}, len(a.programs) > 1) // an earlier call may write it
		a.callsUnknown = true                                                      // it may choose its programs at run time
		sh.variables["BASH_SOURCE"] = location
		a.visitScript(a.readText(location), sh)
	}
}

// addProgram records a program and, if it is a script, its interpreter.
func (a *analysis) addProgram(word string, sh *shellState) {
	if inList(builtins, word) || !isKnown(word) || word == "" {
		return
	}
	a.programs[path.Base(word)] = true
	location, known := sh.locate(word)
	if !strings.Contains(word, "/") {
		a.addProbe(probe{kind: programOnPath, subject: word, searchPath: a.lookUpVariable("PATH", sh)}, false)
		location = lookPath(word, a.lookUpVariable("PATH", sh))
		known = location != ""
	} else if known {
		if runtime.GOOS == "windows" && a.kind(location) != regular && filepath.Ext(location) != ".exe" {
			location += ".exe" // as Git's sh adds it
		}
		a.addProbe(probe{kind: namedFile, subject: location}, len(a.programs) > 1) // an earlier call may build it
	}
	if !known || !a.markVisited("program", location) {
		return
	}
	a.programPaths = append(a.programPaths, location)
	interpreter, isOwn := shell.Call{Words: a.readShebang(location)}.Innermost(), isWithin(a.top, location) && !isInNodeModules(location)
	switch {
	case len(interpreter.Words) == 0:
	case !inList(shells, interpreter.Program()):
		if a.addProgram(interpreter.Words[0], sh); isOwn {
			a.detectIndexUse(a.readText(location))
		}
	case isOwn:
		sh = sh.clone()
		sh.variables["0"], sh.exitsOnError = location, interpreter.ExitsOnError()
		a.visitShellFile(location, sh)
	}
}

func isInNodeModules(location string) bool {
	return strings.Contains(filepath.ToSlash(location), "/node_modules/")
}
