//go:build !unix

package install

import "io/fs"

func hasHardLinks(fs.FileInfo) bool { return false }
