//go:build unix

package inputs

import (
	"path"

	"golang.org/x/sys/unix"
)

// stamper reads the stamps of files. It keeps the last directory open, because resolving the full path
// of each file would be half the cost of a scan.
type stamper struct {
	root, dir string
	handle    int
	isOpen    bool
}

// of returns the zero stamp if the file cannot be reached.
func (s *stamper) of(name string) stamp {
	dir, base := path.Split(name)
	if !s.isOpen || dir != s.dir {
		s.close()
		handle, err := unix.Open(s.root+"/"+dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		s.dir, s.handle, s.isOpen = dir, handle, err == nil
	}
	var stat unix.Stat_t
	if !s.isOpen || unix.Fstatat(s.handle, base, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	return stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)}
}

func (s *stamper) close() {
	if s.isOpen {
		unix.Close(s.handle)
	}
}
