package toolchain

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

// probe is one dependency, such as a variable or a program, whose state an Observer reads.
type probe struct {
	kind probeKind
	// subject is a name, an absolute path, or a pattern of paths.
	subject    string
	searchPath string
}

type probeKind int

const (
	variable probeKind = iota
	programOnPath
	// namedFile is a file that the command runs or names. marker is one that a package manager writes.
	namedFile
	marker
	listing
	gitIndex
)

// The subjects of gitIndex.
const (
	indexedPaths    = "the list of files in git's index"
	indexedContents = "git's index"
	branches        = "git's branches"
)

// Fact is the result of a probe. Summaries show its Name.
type Fact struct {
	Name, Value string
}

// Observer takes one snapshot of the machine, and runs each probe only once.
type Observer struct {
	seen map[probe][]Fact
}

// Facts returns the current state of the command's dependencies, leaving out those that do not exist.
func (o *Observer) Facts(ctx context.Context, s *Setup) []Fact {
	if o.seen == nil {
		o.seen = map[probe][]Fact{}
	}
	values := map[string][]string{}
	for p := range s.probes {
		if _, known := o.seen[p]; !known {
			o.seen[p] = p.observe(ctx, s.projectRoot)
		}
		for _, f := range o.seen[p] {
			values[f.Name] = append(values[f.Name], f.Value)
		}
	}
	facts := make([]Fact, 0, len(values))
	for name, found := range values {
		slices.Sort(found)
		facts = append(facts, Fact{name, strings.Join(slices.Compact(found), "\x00")})
	}
	return facts
}

// MayWrite reports whether the command itself may change the named fact, for example by installing packages.
func (s *Setup) MayWrite(name string) bool {
	if s.installs {
		return !strings.Contains(name, "git's")
	}
	for p, mayWrite := range s.probes {
		if mayWrite && displayPath(s.projectRoot, p.subject) == name {
			return true
		}
	}
	return false
}

func (p probe) observe(ctx context.Context, root string) []Fact {
	var facts []Fact
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, Fact{name, value})
		}
	}
	switch p.kind {
	case variable:
		add("$"+p.subject, os.Getenv(p.subject))
	case programOnPath:
		if location, err := filepath.EvalSymlinks(lookPath(p.subject, p.searchPath)); err == nil && location != "." {
			add("the program "+p.subject, location+" "+fileState(location, maxHashed))
		}
	case namedFile:
		add(displayPath(root, p.subject), fileState(p.subject, maxHashedIfNamed))
	case marker:
		for _, location := range glob(p.subject) {
			add(displayPath(root, location), fileState(location, maxHashed))
		}
	case listing:
		for _, location := range glob(p.subject) {
			add(displayPath(root, location), folderState(location))
		}
	case gitIndex:
		if p.subject == branches {
			add(p.subject, git.RefListing(ctx, root))
		} else {
			add(p.subject, git.IndexListing(ctx, root, p.subject == indexedContents))
		}
	}
	return facts
}

// Files up to these sizes are compared by content, and larger ones by modification time. A named file
// has the higher limit, because each run may rebuild it with the same content.
const (
	maxHashed        = 256 << 10
	maxHashedIfNamed = 32 << 20
)

func fileState(location string, limit int64) string {
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() <= limit {
		if file, err := os.Open(location); err == nil {
			defer file.Close()
			sum := crc32.NewIEEE()
			size, _ := io.Copy(sum, io.LimitReader(file, info.Size()+1)) // the limit also sizes the buffer
			return fmt.Sprint(info.Mode(), size, sum.Sum32())
		}
	}
	return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano())
}

// folderState lists the packages in a folder, without the caches that a run leaves there.
func folderState(dir string) string {
	names := listDir(dir)
	// Bun and cp leave no marker file, and the folder names have no versions, so use each package.json.
	unmarked := filepath.Base(dir) == "node_modules" &&
		!slices.ContainsFunc(names, func(name string) bool {
			return inList(".package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml", name)
		})
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' || name == "__pycache__" })
	if unmarked {
		for _, manifest := range slices.Concat(glob(filepath.Join(dir, "*", "package.json")), glob(filepath.Join(dir, "@*", "*", "package.json"))) {
			if info, err := os.Stat(manifest); err == nil {
				names = append(names, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
			}
		}
	}
	return strings.Join(names, "/")
}
