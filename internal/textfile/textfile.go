// Package textfile reads text files, normalising byte-order marks and line endings.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's text, converted by Decode. A file larger than limit bytes is an error.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10)
	}
	return Decode(data)
}

// ReadRegular is Read for optional files of up to 1 MiB. It returns "" on any error, and for
// anything but a regular file, such as a secret manager's FIFO, which would block.
func ReadRegular(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := Read(path, 1<<20)
	return text
}

// Decode converts data to UTF-8 according to its byte-order mark, and turns CRLF and CR into LF.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}
