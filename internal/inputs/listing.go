package inputs

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

// A listing holds what git's list of the files depended on. While none of that has changed, git need not walk the
// project again, which takes as long as all the rest of a scan. It is stored after the files that it describes, and is
// nil where anything is in doubt.
type listing []file

// maxUnlistedFolders limits the folders that git searches although it lists nothing in them.
const maxUnlistedFolders = 1000

func splitListing(stored []file) ([]file, listing) {
	end := len(stored)
	for end > 0 && stored[end-1].origin > originFact {
		end--
	}
	return stored[:end:end], stored[end:]
}

// readSettings starts to read git's settings. The entry also covers the variables that say where the global ignore file is.
// It is the zero file if no listing can be kept.
func (s *scanner) readSettings(ctx context.Context, others []string) <-chan file {
	entry, top := make(chan file, 1), git.FindWorkTree(s.root)
	go func() {
		defer close(entry)
		if top == "" || s.stateDir == "" || len(others) > 0 {
			return
		}
		if settings, err := git.Settings(ctx, s.root); err == nil {
			entry <- file{origin: originSettings, sum: sha1.Sum(fmt.Appendln(nil, s.root, top, os.Getenv("HOME"), os.Getenv("XDG_CONFIG_HOME"), settings))}
		}
	}()
	return entry
}

// holds reports whether, with the same settings, git would list the same files again. It brings the stamps of folders up to date.
func (s *scanner) holds(l listing) bool {
	stamps := stamper{root: s.root}
	defer stamps.close()
	for i, entry := range l {
		switch entry.origin {
		case originRules:
			if stampAt(entry.name) != entry.stamp {
				return false
			}
		case originFolder:
			// Saving a file or a summary by renaming changes the stamp, but not the names.
			if stamps.of(folderName(entry.name)) != entry.stamp || !entry.trusted {
				now, _, err := s.readFolder(entry.name)
				if l[i] = now; err != nil || now.sum != entry.sum {
					return false
				}
			}
		default:
		}
	}
	return len(l) > 0
}

// rootList is the list of the project's own files.
type rootList struct {
	names []string
	// reused is set if it comes from that listing. Otherwise settings is set if it comes from git, and can have one.
	reused   listing
	settings file
}

// listRoot asks git only if the last listing, of the cached files, no longer holds.
func (s *scanner) listRoot(ctx context.Context, last listing, cached []file, settings <-chan file, others []string) (r rootList) {
	holds := s.holds(last)
	if r.settings = <-settings; !holds || r.settings != last[0] {
		var isFromGit bool
		if r.names, isFromGit, s.listErr = list(ctx, s.root, maxFiles, others...); !isFromGit {
			r.settings = file{}
		}
	} else {
		r.names, r.reused = make([]string, 0, len(cached)), last
		for _, entries := range [][]file{cached, last} {
			for i := range entries {
				if from := entries[i].origin; from == originListed || from == originDropped {
					r.names = append(r.names, entries[i].name)
				}
			}
		}
	}
	slices.Sort(r.names)
	return r
}

// nextListing returns the listing to store with the sorted files that came of the list.
func (s *scanner) nextListing(ctx context.Context, r rootList, files []file) listing {
	if r.settings.origin != originSettings {
		return nil
	}
	var dropped listing
	rest := files
	for _, name := range r.names {
		for len(rest) > 0 && rest[0].name < name {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].name == name && rest[0].origin == originListed {
			continue
		}
		if info, err := os.Lstat(filepath.Join(s.root, name)); err == nil && info.IsDir() {
			return nil // a repository of its own
		}
		dropped = append(dropped, file{name: name, origin: originDropped})
	}
	l := slices.DeleteFunc(slices.Clone(r.reused), func(entry file) bool { return entry.origin == originDropped })
	if l == nil {
		l = s.newListing(ctx, r.settings, files)
	}
	if l == nil {
		return nil
	}
	return append(l, dropped...)
}

// stampAt follows links, as git does to a file of global rules.
func stampAt(location string) stamp {
	if _, err := os.Readlink(location); err == nil {
		if location, err = filepath.EvalSymlinks(location); err != nil {
			return stamp{}
		}
	}
	stamps := stamper{root: filepath.Dir(location)}
	defer stamps.close()
	return stamps.of(filepath.Base(location))
}

// folderName turns "" into "." and "src/" into "src".
func folderName(prefix string) string {
	return filepath.ToSlash(filepath.Clean(prefix))
}

// readFolder returns an entry whose sum is of the names in the folder.
func (s *scanner) readFolder(prefix string) (file, []fs.DirEntry, error) {
	stamps := stamper{root: s.root}
	defer stamps.close()
	now := stamps.of(folderName(prefix))
	entries, err := os.ReadDir(filepath.Join(s.root, prefix))
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isVerifyFile(entry.Name()) })
	var names []byte
	for _, entry := range entries {
		names = append(append(names, entry.Name()...), 0, byte(entry.Type()>>24))
	}
	return file{name: prefix, origin: originFolder, stamp: now, trusted: s.isSettled(now), sum: sha1.Sum(names)}, entries, err
}

// newListing reads what git's list depended on. As that comes after the list, none of it may have changed since the scan began.
func (s *scanner) newListing(ctx context.Context, settings file, files []file) listing {
	// Some file systems leave a folder's time alone when a file is added.
	if last := stampAt(cachePath(s.stateDir, "hashes")); last == (stamp{}) || stampAt(s.stateDir).modified < last.modified {
		return nil
	}
	l := listing{settings}
	folders, rules, ok := s.searchedFolders(ctx, files)
	if !ok {
		return nil
	}
	sources, err := git.ListingSources(ctx, s.root)
	if err != nil {
		return nil
	}
	for _, location := range append(rules, sources...) {
		now := stampAt(location)
		if now != (stamp{}) && !s.isSettled(now) {
			return nil
		}
		l = append(l, file{name: location, origin: originRules, stamp: now, trusted: true})
	}
	return append(l, folders...)
}

// searchedFolders returns the folders in which git looks for new files, and the paths of their ignore files.
func (s *scanner) searchedFolders(ctx context.Context, files []file) (folders []file, rules []string, ok bool) {
	isListed := func(f file) bool { return f.origin == originListed }
	budget := maxUnlistedFolders
	for level := []string{""}; len(level) > 0; {
		var unlisted []string
		for ; len(level) > 0; level = level[1:] {
			folder, entries, err := s.readFolder(level[0])
			if folders = append(folders, folder); err != nil || !folder.trusted {
				return nil, nil, false
			}
			for _, entry := range entries {
				switch name := folder.name + entry.Name(); {
				case name == ".git":
				case strings.EqualFold(entry.Name(), ".gitignore"):
					rules = append(rules, filepath.Join(s.root, name))
				case !entry.IsDir():
				case slices.ContainsFunc(withPrefix(files, name+"/"), isListed):
					level = append(level, name+"/")
				case entry.Name() == ".env": // git.Files skips this one, and searches in the others of its kind even if they are ignored
				case strings.Contains("/"+name, "/.env"):
					level = append(level, name+"/")
				default:
					unlisted = append(unlisted, name)
				}
			}
		}
		ignored := git.Ignored(ctx, s.root, unlisted)
		if budget -= len(unlisted) - len(ignored); budget < 0 {
			return nil, nil, false
		}
		slices.Sort(ignored)
		for _, name := range unlisted {
			if _, isIgnored := slices.BinarySearch(ignored, name); !isIgnored {
				level = append(level, name+"/")
			}
		}
	}
	return folders, rules, true
}
