package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

// release is set by the linker in builds that make produces.
var release string

// version is the release, or else the module version that the Go tool recorded.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// buildID goes into fingerprints. Development builds share a version, so it adds
// the executable's size and time.
func buildID() string {
	id := version()
	if id != "devel" && !strings.HasSuffix(id, "dirty") {
		return id
	}
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(id, info.Size(), info.ModTime().UnixNano())
	}
	return id
}
