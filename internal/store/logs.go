package store

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/lazyre"
)

const (
	logsFolder = "logs"
	logExt     = ".log"
	// A log keeps this much of the output's start, and once to twice as much of its end.
	logKeep = 2 << 20
	// A log this old probably belongs to a check that was removed.
	logMaxAge = 7 * 24 * time.Hour
	// No write takes this long, so an older temporary file was left by a killed run.
	tempMaxAge = time.Minute
)

// Log opens a new log, readable by its owner alone. Its writes never fail,
// so that a full disk does not break the command that is logged.
func (s Store) Log(kind, name string) io.WriteCloser {
	dir, _ := s.Prepare(logsFolder)
	return &boundedLog{files: []*os.File{createLog(filepath.Join(dir, logName(kind, name)+logExt))}}
}

// RunLog is Log for output that a result will refer to. The next run replaces the log, and may never
// store a result, so the log also gets a name of its own: KIND-NAME.RUN.log. RunLog returns that path
// from the root, or "" if it cannot write. A partial run's names have ".partial" after NAME.
func (s Store) RunLog(kind, name string, partial bool) (log io.WriteCloser, path string) {
	dir, _ := s.Prepare(logsFolder)
	stem := logName(kind, name)
	if partial {
		stem += ".partial"
	}
	latest, own := filepath.Join(dir, stem+logExt), stem+"."+strconv.FormatInt(time.Now().UnixMicro(), 36)+logExt
	files := []*os.File{createLog(latest)}
	if os.Link(latest, filepath.Join(dir, own)) != nil { // not every file system has hard links
		files = append(files, createLog(filepath.Join(dir, own)))
	}
	if files[len(files)-1] != nil {
		path = DirName + "/" + logsFolder + "/" + own
	}
	return &boundedLog{files: files}, path
}

// createLog returns nil after an error. A nil file refuses writes.
func createLog(path string) *os.File {
	os.RemoveAll(path)
	file, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return file
}

// ReadLog returns the log that RunLog opened at path, and whether it holds the whole output. It returns nil if the log is gone.
func (s Store) ReadLog(path string) (log []byte, whole bool) {
	log, _ = os.ReadFile(filepath.Join(s.LogDir(), filepath.Base(path)))
	return log, len(log) <= logKeep || !bytes.Contains(log, []byte("\n"+logGap))
}

// LogDir is the folder of the logs.
func (s Store) LogDir() string {
	return filepath.Join(s.Dir(), logsFolder)
}

// logName makes a file name, without a dot, of a check's name. It adds a hash if it had to change the name.
func logName(kind, name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	if slug = slug[:min(len(slug), 60)]; slug != name {
		slug += "-" + digest.Of(name)[:6]
	}
	return kind + "-" + slug
}

// boundedLog writes the start of the output at once, and holds its end until Close.
type boundedLog struct {
	mu            sync.Mutex
	files         []*os.File
	head, dropped int
	// The end is older followed by newer. They swap when newer is full.
	older, newer []byte
}

func (l *boundedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := min(len(p), logKeep-l.head)
	if n > 0 {
		l.write(p[:n])
		l.head += n
	}
	if len(l.newer)+len(p)-n > logKeep {
		l.dropped += len(l.older)
		l.older, l.newer = l.newer, l.older[:0]
	}
	l.newer = append(l.newer, p[n:]...)
	return len(p), nil
}

func (l *boundedLog) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped > 0 {
		l.write(fmt.Appendf(nil, "\n%s%d bytes here]\n", logGap, l.dropped))
	}
	l.write(l.older)
	l.write(l.newer)
	for _, file := range l.files {
		err = cmp.Or(err, file.Close())
	}
	return err
}

// logGap starts the line that stands for the middle of a long output.
const logGap = "[verify left out "

func (l *boundedLog) write(p []byte) {
	for _, file := range l.files {
		_, _ = file.Write(p)
	}
}

// RemoveOldFiles removes old logs, and the temporary files of killed runs.
func (s Store) RemoveOldFiles() {
	removeOlder(s.LogDir(), "", logMaxAge)
	removeOlder(filepath.Join(s.Dir(), unjudgedFolder), "", logMaxAge)
	removeOlder(s.Dir(), ".tmp-", tempMaxAge)
	s.removeUnusedRunLogs()
}

// runLogName captures what the runs of one check share of a name that RunLog gave.
var runLogName = lazyre.New(`^([^.]+(?:\.partial)?)\.[0-9a-z]{10,}\.log$`)

// removeUnusedRunLogs removes the logs that no stored result refers to. It leaves the latest
// of each check, whose run may be under way.
func (s Store) removeUnusedRunLogs() {
	if info, err := os.Lstat(s.LogDir()); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(s.LogDir())
	hasLater, results := map[string]bool{}, sync.OnceValue(s.resultsText)
	for _, entry := range slices.Backward(entries) { // the names sort by time
		if m := runLogName().FindStringSubmatch(entry.Name()); m != nil {
			if hasLater[m[1]] && !bytes.Contains(results(), []byte(entry.Name())) {
				os.Remove(filepath.Join(s.LogDir(), entry.Name()))
			}
			hasLater[m[1]] = true
		}
	}
}

// resultsText returns the results files of every configuration, which are quicker to search than to decode.
func (s Store) resultsText() (text []byte) {
	dir := filepath.Join(s.Dir(), resultsFolder)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		text = append(text, data...)
	}
	return text
}

func removeOlder(dir, prefix string, maxAge time.Duration) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()) > maxAge {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
