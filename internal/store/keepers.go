package store

import (
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/digest"
)

const keepersFolder = "keepers"

// KeeperFile is the file through which runs of a configuration find the keeper of its servers.
func (s Store) KeeperFile(configName string) string {
	return filepath.Join(s.Dir(), keepersFolder, digest.Short(configName)+".json")
}

// PrepareKeepers makes the folder of those files.
func (s Store) PrepareKeepers() error {
	_, err := s.Prepare(keepersFolder)
	return err
}

// KeeperFiles lists those of all configurations.
func (s Store) KeeperFiles() (files []string) {
	dir := filepath.Join(s.Dir(), keepersFolder)
	names, _ := doublestar.Glob(os.DirFS(dir), "*.json")
	for _, name := range names {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}
