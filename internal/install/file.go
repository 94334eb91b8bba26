package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/atomicfile"
)

const maxFileSize = 16 << 20

// userFile is a file that is not ours. Its text is kept byte for byte, because
// what we do not edit must stay as it was saved.
type userFile struct {
	path, text string
	perm       fs.FileMode
	exists     bool
}

// readUserFile takes a missing file for an empty one.
func readUserFile(path string) (userFile, error) {
	file := userFile{path: path, perm: 0o644}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, fmt.Errorf("%s is not a regular file\nhint: move it out of the way", path)
	case info.Size() > maxFileSize:
		return file, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	file.text, file.perm, file.exists = string(data), info.Mode().Perm(), true
	return file, err
}

// newline is the line end that the file uses.
func (f userFile) newline() string {
	if strings.Contains(f.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withLines is the file's text with more lines at its end.
func (f userFile) withLines(lines ...string) string {
	text := f.text
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += f.newline()
	}
	return text + strings.Join(lines, f.newline()) + f.newline()
}

// write replaces the text, unless it is the same. A symbolic link stays one.
func (f userFile) write(text string) (changed bool, err error) {
	if text == f.text {
		return false, nil
	}
	path := f.path
	if isLink(path) {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return false, fmt.Errorf("%s is a broken link\nhint: mend or remove it", f.path)
		}
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		err = atomicfile.Write(path, []byte(text), f.perm)
	}
	if err != nil {
		return false, fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return true, nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
