package inputs

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const maxLinkedDirFiles = 50_000

// addLinkedFiles adds the files of linked directories, under the links' names.
func (s *scanner) addLinkedFiles(ctx context.Context, files []file) []file {
	all := files
	// Each top-level link visits a directory at most once, so that cycles end.
	var follow func(link file, followed map[string]bool)
	follow = func(link file, followed map[string]bool) {
		target, err := filepath.EvalSymlinks(filepath.Join(s.root, link.name))
		if info, statErr := os.Stat(target); err != nil || statErr != nil || !info.IsDir() || followed[target] || isToolOutput(path.Base(link.name)) {
			return
		}
		followed[target] = true
		origin := link.origin
		if origin == originListed {
			origin = originLinked
		}
		linkedFiles := s.resolve(ctx, s.linkedNames(ctx, link.name, target, files), origin)
		all = merge(all, linkedFiles)
		for _, f := range linkedFiles {
			if f.mode&fs.ModeSymlink != 0 {
				follow(f, followed)
			}
		}
	}
	for i := range files {
		if files[i].mode&fs.ModeSymlink != 0 {
			follow(files[i], map[string]bool{s.root: true})
		}
	}
	return all
}

func (s *scanner) linkedNames(ctx context.Context, link, target string, files []file) []string {
	var names []string
	if inside, err := filepath.Rel(s.root, target); err == nil && filepath.IsLocal(inside) {
		prefix := filepath.ToSlash(inside) + "/"
		for _, f := range withPrefix(files, prefix) {
			names = append(names, link+"/"+f.name[len(prefix):])
		}
	} else {
		names = s.listAt(ctx, link, maxLinkedDirFiles)
	}
	if len(names) > maxLinkedDirFiles {
		s.skippedLinks = append(s.skippedLinks, link)
		return nil
	}
	return names
}
