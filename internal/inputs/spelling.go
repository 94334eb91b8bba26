package inputs

import (
	"crypto/sha1"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// mayIgnoreCase is set where a file that was renamed from Cart.py to cart.py still opens
// under its old name, which git goes on listing. Imports are stricter, so the rename is an edit.
const mayIgnoreCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

// speller finds how the file system spells names. It keeps the listing of the last directory.
type speller struct {
	root, dir string
	exact     map[string]bool
	byLower   map[string]string
}

// mark changes the hash of a file whose stored name differs in case from the listed one.
func (s *speller) mark(f *file) {
	dir, base := path.Split(f.name)
	if s.exact == nil || dir != s.dir {
		s.dir, s.exact, s.byLower = dir, map[string]bool{}, map[string]string{}
		entries, _ := os.ReadDir(filepath.Join(s.root, dir))
		for _, entry := range entries {
			s.exact[entry.Name()], s.byLower[strings.ToLower(entry.Name())] = true, entry.Name()
		}
	}
	if stored := s.byLower[strings.ToLower(base)]; stored != "" && !s.exact[base] {
		f.sum = sha1.Sum(append([]byte(stored), f.sum[:]...))
	}
}
