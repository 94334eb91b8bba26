package atomicfile

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// busyLimit outlasts another run's read, and a virus scanner's look at a new file.
const busyLimit = time.Second

// replace waits for readers, because Windows cannot rename onto an open file. If one stays, as a pager
// does, the file is overwritten in place: a reader may then see a part, but no outdated result remains.
func replace(temp, path string, data []byte) error {
	rename := func() error { return os.Rename(temp, path) }
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return rename()
	}
	err := whileBusy(rename)
	if info, _ := os.Lstat(path); isBusy(err) && info != nil && info.Mode().IsRegular() && os.WriteFile(path, data, 0o600) == nil {
		os.Remove(temp)
		return nil
	}
	return err
}

// read waits too, because a file cannot be opened while it is being renamed or deleted.
func read(path string) (data []byte, err error) {
	err = whileBusy(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

func whileBusy(try func() error) error {
	start := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 16*time.Millisecond) {
		if err := try(); !isBusy(err) || time.Since(start) > busyLimit {
			return err
		}
		time.Sleep(pause)
	}
}

func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
