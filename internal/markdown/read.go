package markdown

import (
	"fmt"
	"strings"

	"github.com/verify/verify/internal/textfile"
)

// maxFileSize is several times the largest context window.
const maxFileSize = 16 << 20

// ReadFile returns a file as valid UTF-8 for a model to read. It rejects binary files.
func ReadFile(file string) (string, error) {
	text, err := textfile.Read(file, maxFileSize)
	if err == nil && strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is not text; save it as UTF-8", file)
	}
	return strings.ToValidUTF8(text, "\ufffd"), err
}
