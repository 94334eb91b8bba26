package inputs

import (
	"os"
	"path/filepath"
)

// stamper has no time of change to offer here, so every file is read every time.
type stamper struct {
	root string
}

func (s *stamper) of(name string) stamp {
	info, err := os.Lstat(filepath.Join(s.root, name))
	if err != nil {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}

func (*stamper) close() {}
