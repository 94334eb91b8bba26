package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/verify/verify/internal/atomicfile"
)

const maxFileSize = 16 << 20

// userFile is a file that verify edits but does not own. Its text is not normalised,
// so that the parts that are not edited stay the same.
type userFile struct {
	path, text string
	perm       fs.FileMode
	exists     bool
	// linked is true for a symbolic link, or a file with hard links.
	linked bool
}

// readUserFile treats a missing file as empty.
func readUserFile(path string) (userFile, error) {
	file := userFile{path: path, perm: 0o644, linked: isLink(path)}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case errors.Is(err, syscall.ENOTDIR):
		return file, fmt.Errorf("%s cannot be made, because a file has the name of a folder above it\nhint: rename that file", path)
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, fmt.Errorf("%s is not a regular file\nhint: move it out of the way", path)
	case info.Size() > maxFileSize:
		return file, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	file.text, file.perm, file.exists = string(data), info.Mode().Perm(), true
	file.linked = file.linked || hasHardLinks(info)
	return file, err
}

// newline returns the line ending that the file uses.
func (f userFile) newline() string {
	if strings.Contains(f.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withLines returns the file's text with the lines appended.
func (f userFile) withLines(lines ...string) string {
	text := f.text
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += f.newline()
	}
	return text + strings.Join(lines, f.newline()) + f.newline()
}

// write replaces the text, unless it is the same.
func (f userFile) write(text string) (changed bool, err error) {
	switch {
	case text == f.text:
		return false, nil
	case f.exists:
		err = f.overwrite(text)
	case f.linked:
		return false, fmt.Errorf("%s is a broken link\nhint: mend or remove it", f.path)
	default:
		if err = os.MkdirAll(filepath.Dir(f.path), 0o755); err == nil {
			err = atomicfile.Write(f.path, []byte(text), f.perm)
		}
	}
	if err != nil {
		return false, fmt.Errorf("cannot write %s: %w\nhint: it was left as it is; make it writable, and run this again", f.path, cmp.Or(errors.Unwrap(err), err))
	}
	return true, nil
}

// overwrite writes in place, because a new file would lose the owner, the ACLs and
// the links. If that fails, as on a full disk, it restores the old text.
func (f userFile) overwrite(text string) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	// Pad to the old length with newlines, so that the file is valid even before Truncate.
	if _, err = file.WriteAt([]byte(text+strings.Repeat("\n", max(0, len(f.text)-len(text)))), 0); err != nil {
		text = f.text
		_, _ = file.WriteAt([]byte(text), 0)
	}
	return cmp.Or(err, file.Truncate(int64(len(text))), file.Close())
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
