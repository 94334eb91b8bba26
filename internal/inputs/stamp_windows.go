package inputs

import (
	"os"
	"path/filepath"
)

// stamper reads no ctime on Windows, so no stamp is trusted and every scan reads every file.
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
