//go:build unix

package atomicfile

import "os"

func replace(temp, path string, _ []byte) error {
	return os.Rename(temp, path)
}

func read(path string) ([]byte, error) {
	return os.ReadFile(path)
}
