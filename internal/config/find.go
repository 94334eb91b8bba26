package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/verify/verify/internal/hostpath"
)

// FileName is what the configuration is called, unless --config names another.
const FileName = "checks.toml"

// ErrNotFound means that the project has no configuration.
var ErrNotFound = errors.New("no " + FileName)

// Load finds the configuration and reads it.
func Load(dir, file string) (*Config, error) {
	path, err := Find(dir, file)
	if err != nil {
		return nil, err
	}
	return Read(path)
}

// Find returns the absolute path of file, which is relative to dir. Without
// one it looks for checks.toml from dir upward, as far as the repository's root.
func Find(dir, file string) (string, error) {
	if file != "" {
		return findNamed(dir, file)
	}
	start, err := RealFolder(dir)
	if err != nil {
		return "", err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, FileName); exists(path) {
			return path, nil
		}
		if exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%w in %s or above it\nhint: run `verify init` to write one", ErrNotFound, start)
		}
	}
}

func findNamed(dir, file string) (string, error) {
	file = hostpath.Resolve(dir, file)
	if !exists(file) {
		return "", fmt.Errorf("%s does not exist\nhint: correct --config, or run `verify init` to write a %s", file, FileName)
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder\nhint: --config takes a file, and -C a folder", file)
	}
	root, err := RealFolder(filepath.Dir(file))
	return filepath.Join(root, filepath.Base(file)), err
}

// RealFolder makes dir absolute and resolves its links, because tools print places without them.
func RealFolder(dir string) (string, error) {
	if working, err := syscall.Getwd(); err == nil && filepath.IsLocal(dir) {
		dir = filepath.Join(working, dir) // os.Getwd prefers $PWD, which on macOS may be in another case
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder\nhint: -C takes a folder, and --config a file", dir)
	}
	return filepath.EvalSymlinks(dir)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
