package reporters

import (
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
)

// GitHub writes a workflow annotation for each failure and warning, and then
// the summary. Annotations name files from the repository's root, so dir is
// the project's folder below it, with forward slashes.
func GitHub(w io.Writer, results []checks.Result, dir string) error {
	var out strings.Builder
	warned := map[string]bool{"": true}
	for _, r := range results {
		for _, f := range failuresOf(r) {
			out.WriteString(failureAnnotation(r, f, dir))
		}
		for _, warning := range append([]string{staleness(r)}, r.Warnings...) {
			if !warned[warning] {
				warned[warning] = true
				out.WriteString(annotation("warning", plain(warning), property("title", r.Name)))
			}
		}
	}
	// The runner obeys its older "##[command]" form anywhere in a line.
	out.WriteString(strings.ReplaceAll(Summary(results), "##[", "## ["))
	_, err := io.WriteString(w, out.String())
	return err
}

func failureAnnotation(r checks.Result, f checks.Failure, dir string) string {
	level := "error"
	if f.Minor {
		level = "warning"
	}
	var file, line string
	if place := path.Join(dir, f.Path); f.Path != "" && !path.IsAbs(f.Path) && filepath.IsLocal(place) {
		file = property("file", place)
		if f.Line > 0 {
			line = property("line", strconv.Itoa(f.Line))
		}
	}
	return annotation(level, explanation(r, f), file, line, property("title", f.Name))
}

func annotation(level, message string, properties ...string) string {
	message = strings.NewReplacer("%", "%25", "\n", "%0A").Replace(message)
	return "::" + level + " " + joined(",", properties...) + "::" + message + "\n"
}

func property(key, value string) string {
	return key + "=" + strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(plain(value))
}
