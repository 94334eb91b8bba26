package command

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/net/html/charset"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/textfile"
)

const maxReport = 128 << 20

// reportFiles remembers the report files that existed before a run, so that an old one is not read after a crash.
type reportFiles struct {
	dir    string
	globs  []string
	before map[string]fs.FileInfo
	// written holds the globs that have matched a new report.
	written map[string]bool
	// failures has one for each unreadable report, because that may contain failures.
	failures []checks.Failure
}

func statReports(dir string, globs []string) *reportFiles {
	r := &reportFiles{dir: dir, globs: globs, before: map[string]fs.FileInfo{}, written: map[string]bool{}}
	for _, glob := range globs {
		for _, path := range r.matches(glob) {
			r.before[path], _ = os.Stat(path)
		}
	}
	return r
}

func (r *reportFiles) matches(glob string) []string {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
	base = hostpath.Resolve(r.dir, base)
	paths, _ := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // Validate has checked the glob
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	return paths
}

func (r *reportFiles) isNew(path string) bool {
	now, err := os.Stat(path)
	if err != nil || !now.Mode().IsRegular() {
		return false
	}
	old := r.before[path]
	return old == nil || !os.SameFile(old, now) || !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size()
}

// read passes the reports that were written since the last call to the parser. The next batch may overwrite them.
func (r *reportFiles) read(parser *parse.Parser, redactor redact.Redactor) {
	done := map[string]bool{}
	for _, glob := range r.globs {
		for _, path := range r.matches(glob) {
			if r.isNew(path) {
				r.before[path], _ = os.Stat(path)
				r.failures, done[path] = append(r.failures, r.readOne(parser, path, redactor)...), true
			}
			r.written[glob] = r.written[glob] || done[path]
		}
	}
}

// missing returns a warning for each glob that has matched no new report.
func (r *reportFiles) missing() (warnings []string) {
	for _, glob := range r.globs {
		if !r.written[glob] {
			warnings = append(warnings, "this run wrote no report that matches "+glob)
		}
	}
	return warnings
}

// decodeXML converts text from its declared encoding, unless it is valid UTF-8. A byte-order mark or a
// shell redirection can make the declaration wrong.
func decodeXML(text string) (string, error) {
	if declared := textfile.XMLEncoding(text); declared != "" && !utf8.ValidString(text) {
		if encoding, name := charset.Lookup(declared); encoding != nil && !strings.HasPrefix(name, "utf-") {
			return encoding.NewDecoder().String(text)
		}
	}
	return text, nil
}

func (r *reportFiles) readOne(parser *parse.Parser, path string, redactor redact.Redactor) []checks.Failure {
	text, err := textfile.Read(path, maxReport)
	if err == nil {
		text, err = decodeXML(text)
	}
	if err != nil {
		return []checks.Failure{{Message: "cannot read the report: " + err.Error()}}
	}
	if err := parser.AddReport(redactor.String(text)); err != nil {
		name, _ := filepath.Rel(r.dir, path)
		return []checks.Failure{{Message: fmt.Sprintf("the report %s %v; check the command's reporter and the key `report`", filepath.ToSlash(name), err)}}
	}
	return nil
}
