package inputs

import "io/fs"

// stampOf has no time of change to offer, so every file is read every time.
func stampOf(info fs.FileInfo) stamp {
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano(), inode: 1}
}
