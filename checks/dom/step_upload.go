package dom

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/web"
)

// chooserWait is how long a click gets to open a file chooser.
const chooserWait = 2 * time.Second

// runUpload gives a file to an input. Any other element is clicked for its file chooser, or else gets the file dropped on it.
func runUpload(ctx context.Context, v *visit, a action) error {
	paths, err := v.uploadPaths(a.value)
	if err != nil {
		return v.failStep(err.Error())
	}
	v.tab.TakeChooser()
	ready, err := v.click(ctx, "upload", a.target, 1)
	if err != nil {
		return err
	}
	var input *tab.FileInput
	if ready.Point == nil {
		input, err = ready.frame.FileInput(ctx, ready.TakesMany)
	}
	for began := time.Now(); input == nil && err == nil; input = v.tab.TakeChooser() {
		if time.Since(began) > chooserWait {
			return v.dropFiles(ctx, ready.frame, *ready.Point, paths, a.target)
		}
		err = web.Sleep(ctx, pollPause)
	}
	if err == nil && len(paths) > 1 && !input.TakesMany {
		return v.failStep(fmt.Sprintf("%s takes one file, but %s matches %d", a.target, a.value, len(paths)))
	} else if err == nil {
		err = input.Choose(ctx, paths)
	}
	if chrome.IsProtocolError(err) {
		return tab.ErrNavigating
	}
	return err
}

// uploadPaths returns the absolute path of a project's file, or of those that a pattern matches.
func (e *pageEnv) uploadPaths(name string) (paths []string, err error) {
	path := hostpath.Resolve(e.target.Root, filepath.FromSlash(name))
	switch info, err := os.Stat(path); {
	case err == nil && info.Mode().IsRegular():
		return []string{path}, nil
	case err == nil:
		return nil, fmt.Errorf("%q is not a file; write the path of one", name)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	}
	matches, _ := doublestar.Glob(os.DirFS(e.target.Root), name, doublestar.WithFilesOnly())
	for _, match := range matches {
		paths = append(paths, filepath.Join(e.target.Root, match))
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("the file %s does not exist; write its path from the folder of checks.toml", name)
	}
	return paths, nil
}

func (v *visit) dropFiles(ctx context.Context, frame tab.Frame, at proto.Point, paths []string, selector string) error {
	if err := frame.Call(ctx, nil, "watchDrag"); err != nil {
		return err
	}
	drag, err := frame.DragFiles(ctx, paths, at)
	if err != nil {
		return err
	}
	effect, err := drop(ctx, drag, frame, at)
	if err == nil && effect.Refusal != "" {
		return v.failStep(selector + " is no file input, opens no file chooser and takes no dropped file")
	}
	return err
}
