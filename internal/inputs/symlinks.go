package inputs

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const maxLinkedFolder = 50_000

// behindLinks adds the files of linked folders, under the links' names.
func (s *scanner) behindLinks(ctx context.Context, files []file) []file {
	all := files
	// Each folder is followed once for each link of the project, so that cycles end.
	var follow func(link file, followed map[string]bool)
	follow = func(link file, followed map[string]bool) {
		target, err := filepath.EvalSymlinks(filepath.Join(s.root, link.name))
		if info, statErr := os.Stat(target); err != nil || statErr != nil || !info.IsDir() || followed[target] || isToolFolder(path.Base(link.name)) {
			return
		}
		followed[target] = true
		origin := link.origin
		if origin == listed {
			origin = linked
		}
		behind := s.resolve(ctx, s.linkedNames(ctx, link.name, target, files), origin)
		all = merge(all, behind)
		for _, f := range behind {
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
		names = s.listAt(ctx, link, maxLinkedFolder)
	}
	if len(names) > maxLinkedFolder {
		s.unwatched = append(s.unwatched, link)
		return nil
	}
	return names
}
