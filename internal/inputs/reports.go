package inputs

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"slices"
)

// mayBeReport distinguishes a report from another file that matches its glob, as pom.xml matches
// *.xml. A missing or empty file counts as a report.
func mayBeReport(location string) bool {
	if info, err := os.Stat(location); err != nil || !info.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(location)
	if err != nil {
		return true
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	if head = bytes.TrimLeft(head, "\ufeff \t\r\n"); bytes.HasPrefix(head, []byte("{")) {
		return bytes.Contains(head, []byte(`"runs"`)) // SARIF
	}
	elements := xml.NewDecoder(bytes.NewReader(head))
	elements.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // the names are ASCII
	for token, err := elements.Token(); err == nil; token, err = elements.Token() {
		if root, ok := token.(xml.StartElement); ok {
			return slices.Contains([]string{"testsuites", "testsuite", "checkstyle"}, root.Name.Local)
		}
	}
	return len(head) == 0
}
