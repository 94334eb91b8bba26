// Package textfile reads the files that people write, however they were saved.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file of at most limit bytes, as Decode gives it.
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

// Decode follows a byte-order mark and ends every line with a line feed alone.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}
