package errorpage

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/textfile"
)

var bundleFrame = lazyre.New(`(?m)^\s*at (?:async )?(?:[^(\n/]*\()?(?:(?:about|rsc)://React/\w+/)?(.+?)(?:\?\d+)?:(\d+):(\d+)\)?$`)

const (
	maxSourceMap = 32 << 20
	// Each frame costs reading a source map, and the project's frame is near the top.
	maxBundleFrames = 4
)

// sourceFrames maps a stack that points into the .next directory of Next.js 16.5 back to source files.
func (p project) sourceFrames(stack string) []frame {
	var frames []frame
	for _, m := range bundleFrame().FindAllStringSubmatch(stack, maxBundleFrames) {
		file, line, column := p.pathFromURL(m[1]), text.Number(m[2]), text.Number(m[3])
		if module, ok := strings.CutPrefix(file, "webpack-internal:///"); ok {
			_, source, _ := strings.Cut(module, "./")
			frames = append(frames, frame{file: source}) // the line number refers to generated code
		} else if strings.Contains(file, ".next/") && filepath.IsLocal(file) {
			frames = append(frames, p.lookUpSource(file, line, column))
		} else if !strings.Contains(file, ":") {
			frames = append(frames, frame{file, line})
		}
	}
	return frames
}

func (p project) lookUpSource(bundle string, line, column int) (source frame) {
	defer func() { _ = recover() }() // go-sourcemap v2.1.4 indexes past the end of a malformed map's sources
	content, _ := textfile.Read(filepath.Join(p.root, bundle+".map"), maxSourceMap)
	sources, err := sourcemap.Parse("", []byte(content))
	if err != nil {
		return frame{}
	}
	file, _, line, _, _ := sources.Source(line, column-1)
	return frame{p.pathFromURL(file), line}
}

func (p project) pathFromURL(file string) string {
	if decoded, err := url.PathUnescape(file); err == nil {
		file = decoded
	}
	return strings.TrimPrefix(p.relative(file), "turbopack:///[project]/")
}
