package place

import (
	"slices"

	"github.com/verify/verify/internal/parse/pattern"
)

// Patterns for library code. Tools' output, error pages and the browser each show different paths.
var (
	// DependencyDir matches a path within a directory of installed or generated code.
	DependencyDir = pattern.New(`(?:^|/)(?:node_modules|site-packages|dist-packages|vendor|\.venv|\.tox|\.next|\.yarn|\.bundle|\.cargo|_deps|pandas/_libs|sysdeps|csu|libsanitizer)/`)
	runtimeFile   = pattern.New(`(?:^|/)(?:node:|ext:|https:|<|-e$|_testmain\.go$|internal/(?:modules|process|timers|main)\b.*\.js$)`)
	systemDir     = pattern.New(`^/(?:usr|opt|lib|rustc|nix|System|Library|var/lib)/|/(?:gems|pkg/mod|go/src|lib/python[\d.]+|lib/ruby)/`)
	// ErrorPageLibrary matches a dependency, a standard library or build output in an error page's stack trace.
	ErrorPageLibrary = pattern.New(`(?:^|/)(?:node_modules|vendor|(?:site|dist)-packages|gems|deps|\.next|\.nuxt|\.svelte-kit|\.?venv|pkg/mod|lib/(?:ruby|python[\d.]*)|storage/framework|var/cache)/|^/usr/(?:lib|share|local)/`)
	// BrowserLibrary matches the URL or source path of a dependency or of a bundler's runtime.
	BrowserLibrary = pattern.New(`node_modules|/\.vite/|/@vite/|/@react-refresh|\[turbopack\]|/turbopack-|webpack/(?:runtime|bootstrap)|^about:`)
)

// IsLibrary reports whether a path in a tool's output belongs to a dependency, a runtime or the system.
func IsLibrary(name string) bool {
	return DependencyDir.Matches(name) || runtimeFile.Matches(name) || IsAbsolute(name) && systemDir.Matches(name)
}

// Own locates the frames and returns those in the project's own code, in order. It prefers files that exist.
func (p *Project) Own(frames ...Place) []Place {
	var existing, all []Place
	for _, frame := range frames {
		at := p.Locate(frame)
		isSame := func(other Place) bool { return other.Path == at.Path && other.Line == at.Line }
		if at.Path == "" || IsAbsolute(at.Path) || IsLibrary(at.Path) || slices.ContainsFunc(all, isSame) {
			continue
		}
		at.Frame, at.Source, at.Arguments = frame.Frame, frame.Source, frame.Arguments
		if all = append(all, at); p.Exists(at.Path) {
			existing = append(existing, at)
		}
	}
	if existing != nil {
		return existing
	}
	return all
}

// FirstNonLibrary is a fallback for Own that also accepts a path outside the root, as tests in a container print.
func (p *Project) FirstNonLibrary(frames []Place) []Place {
	for _, frame := range frames {
		if at := p.Locate(frame); at.Path != "" && !IsLibrary(at.Path) {
			return []Place{at}
		}
	}
	return nil
}
