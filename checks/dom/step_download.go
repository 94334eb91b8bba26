package dom

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scratch"
)

// allowDownloads gives the steps a folder for downloads, which remove deletes.
func (v *visit) allowDownloads(ctx context.Context) (remove func(), err error) {
	folder, err := scratch.New(chrome.DownloadPrefix)
	if err != nil {
		return nil, unreachableError{fmt.Errorf("cannot make a folder for downloads: %w; free some space, or set TMPDIR", err)}
	}
	v.downloadDir = folder.Data()
	stop, err := v.tab.AllowDownloads(ctx, v.downloadDir)
	return func() { stop(); folder.Remove() }, err
}

// runDownload clicks, and waits for the file.
func runDownload(ctx context.Context, v *visit, a action) error {
	before := v.journal.State()
	if _, err := v.click(ctx, "click", a.target, 1); err != nil {
		return err
	}
	return v.poll(ctx, func() ([]miss, error) {
		switch state, n := v.journal.State(), len(before.Downloads); {
		case len(state.Downloads) > n && slices.ContainsFunc(state.Faults, state.Downloads[n].Caused):
			v.setMisses() // the fault says it all
			return nil, errStopped
		case len(state.Downloads) > n:
			return []miss{v.stepMiss(v.downloadMiss(state.Downloads[n], a.value))}, nil
		case state.Document.ID != before.Document.ID && state.Document.Done && state.Location != nil:
			return []miss{v.stepMiss(miss{Miss: fmt.Sprintf("%s started no download, but opened %s", a.target, v.app.Short(state.Location.String()))})}, nil
		default:
			return []miss{v.stepMiss(miss{Miss: a.target + " started no download"})}, nil
		}
	})
}

// A single-page app's server answers any path with its page.
var (
	fileURL   = lazyre.New(`(?i)^http.*\.(?:csv|tsv|json|pdf|zip|gz|xlsx|docx|ics|png|jpe?g)$`)
	pageStart = lazyre.New(`(?i)^\s*<!doctype html`)
)

func (v *visit) downloadMiss(d events.Download, want string) miss {
	switch {
	case !d.Done:
		return miss{Miss: d.Name + " has not finished downloading"}
	case d.Failure != "":
		return miss{Miss: d.Failure, Final: true}
	}
	content, err := os.ReadFile(filepath.Join(v.downloadDir, d.GUID))
	switch isRemote := errors.Is(err, fs.ErrNotExist); {
	case isRemote && want == "":
		return miss{}
	case isRemote:
		return miss{Miss: "cannot read " + d.Name + ", which a browser on another machine has saved; drop with", Final: true}
	case err != nil:
		return miss{Miss: fmt.Sprintf("cannot read %s: %v", d.Name, err), Final: true}
	case fileURL().MatchString(urls.StripQuery(d.URL)) && pageStart().Match(content):
		return miss{Miss: urls.StripQuery(v.app.Short(d.URL)) + " is missing: what arrived is a web page", Final: true}
	}
	// Spreadsheets want their text in UTF-16.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if bytes.Contains(text, []byte(want)) {
		return miss{}
	}
	return miss{Miss: fmt.Sprintf("%s lacks the text %s; %s", d.Name, quote(want), describeFile(text, want)), Final: true}
}

// describeFile quotes the line that has the wanted text in another case, or else how the file begins.
func describeFile(content []byte, want string) string {
	head := content[:min(len(content), 4000)]
	switch {
	case len(content) == 0:
		return "it is empty"
	case bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("%PDF")):
		return fmt.Sprintf("it is a binary file of %d bytes, whose text may be compressed", len(content))
	}
	lowered := []byte(strings.ToLower(want))
	for line := range bytes.Lines(content) {
		if len(line) <= len(head) && bytes.Contains(bytes.ToLower(line), lowered) {
			return "nearest: " + quote(string(bytes.TrimSpace(line)))
		}
	}
	return "it holds " + quote(string(head))
}
