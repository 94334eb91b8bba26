// Package atomicfile replaces files atomically, and prunes folders of old files.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path. A symbolic link there is replaced, not followed.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteWithTempDir(filepath.Dir(path), path, data, perm)
}

// Read reads a file that another process may be replacing.
func Read(path string) ([]byte, error) {
	return read(path)
}

// WriteWithTempDir is Write with the temporary file in dir, on the same file system.
func WriteWithTempDir(dir, path string, data []byte, perm fs.FileMode) error {
	temp, err := os.CreateTemp(dir, ".tmp-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(perm), temp.Close()); err == nil {
		err = replace(temp.Name(), path, data)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}
