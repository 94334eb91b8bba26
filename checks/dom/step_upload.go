package dom

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/web"
)

// chooserWait is how long a click gets to open a file chooser.
const chooserWait = 2 * time.Second

// runUpload gives a file to an input. Any other element is clicked for its file chooser, or else gets the file dropped on it.
func runUpload(ctx context.Context, v *visit, a action) error {
	path, err := v.uploadPath(a.value)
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
		input, err = ready.frame.FileInput(ctx)
	}
	for began := time.Now(); input == nil && err == nil; input = v.tab.TakeChooser() {
		if time.Since(began) > chooserWait {
			return v.dropFile(ctx, ready.frame, *ready.Point, path, a.target)
		}
		err = web.Sleep(ctx, pollPause)
	}
	if err == nil {
		err = input.Choose(ctx, path)
	}
	if chrome.IsProtocolError(err) {
		return tab.ErrNavigating
	}
	return err
}

// uploadPath returns the absolute path of a project's file.
func (e *pageEnv) uploadPath(name string) (string, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.target.Root, path)
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the file %s does not exist; write its path from the folder of checks.toml", name)
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%q is not a file; write the path of one", name)
	default:
		return filepath.Abs(path)
	}
}

func (v *visit) dropFile(ctx context.Context, frame tab.Frame, at proto.Point, path, selector string) error {
	if err := frame.Call(ctx, nil, "watchDrag"); err != nil {
		return err
	}
	drag, err := frame.DragFile(ctx, path, at)
	if err != nil {
		return err
	}
	refusal, err := drop(ctx, drag, frame, at)
	if err == nil && refusal != "" {
		return v.failStep(selector + " is no file input, opens no file chooser and takes no dropped file")
	}
	return err
}
