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

// probe is something to look at in every scan.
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
	// namedFile is one that the command calls or names, and marker one that a package manager keeps.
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

// Fact is what a probe found. Name is how a summary calls it.
type Fact struct {
	Name, Value string
}

// Observer looks at the machine at one moment, and at each thing only once.
type Observer struct {
	seen map[probe][]Fact
}

// Facts gives the present state of what the command rests on. What is absent has no fact.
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

// MayWrite reports whether the command itself may change the fact of this name, as by installing packages.
func (s *Setup) MayWrite(name string) bool {
	if s.installs {
		return !strings.Contains(name, "git's")
	}
	for p, mayWrite := range s.probes {
		if mayWrite && display(s.projectRoot, p.subject) == name {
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
		if location, err := filepath.EvalSymlinks(lookUp(p.subject, p.searchPath)); err == nil && location != "." {
			add("the program "+p.subject, location+" "+fileState(location, maxCompared))
		}
	case namedFile:
		add(display(root, p.subject), fileState(p.subject, maxComparedIfNamed))
	case marker:
		for _, location := range matching(p.subject) {
			add(display(root, location), fileState(location, maxCompared))
		}
	case listing:
		for _, location := range matching(p.subject) {
			add(display(root, location), folderState(location))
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

// Up to these sizes a file goes by its content, and above them by its time. One
// that a command names may be built again with the same content by each run.
const (
	maxCompared        = 256 << 10
	maxComparedIfNamed = 32 << 20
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
	names := namesIn(dir)
	// Bun and a plain copy leave no marker, and the folders' names hold no versions.
	unmarked := filepath.Base(dir) == "node_modules" &&
		!slices.ContainsFunc(names, func(name string) bool {
			return among(".package-lock.json .modules.yaml .yarn-integrity .yarn-state.yml", name)
		})
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' || name == "__pycache__" })
	if unmarked {
		for _, manifest := range slices.Concat(matching(filepath.Join(dir, "*", "package.json")), matching(filepath.Join(dir, "@*", "*", "package.json"))) {
			if info, err := os.Stat(manifest); err == nil {
				names = append(names, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
			}
		}
	}
	return strings.Join(names, "/")
}
