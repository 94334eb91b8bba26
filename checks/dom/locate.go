package dom

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

// place is a line of source, with its text where that is known.
type place struct {
	path string
	line int
	text string
}

// excerpt is the line's text, unless it is minified.
func (p place) excerpt() []string {
	if text := strings.TrimSpace(p.text); text != "" && len(text) <= 200 {
		return []string{text}
	}
	return nil
}

var libraryCode = lazyre.New(`node_modules|/\.vite/|/@vite/|/@react-refresh|\[turbopack\]|/turbopack-|webpack/(?:runtime|bootstrap)|^about:`)

const maxFrames = 30

// locate gives the innermost place in a stack that is the project's own.
func (v *visit) locate(ctx context.Context, stack []frame) place {
	stack = slices.DeleteFunc(slices.Clone(stack), func(f frame) bool {
		return libraryCode().MatchString(f.url) || isWeb(f.url) && !v.app.isNear(f.url)
	})
	if len(stack) == 0 {
		return place{}
	}
	// The debugger lists the page's scripts, and knows their text and source maps.
	_ = v.tab.send(ctx, proto.DebuggerEnable{})
	_ = v.tab.send(ctx, proto.DebuggerSetSkipAllPauses{Skip: true})
	defer v.tab.send(ctx, proto.DebuggerDisable{}) //nolint:errcheck // a hung tab is dropped
	for _, f := range stack[:min(len(stack), maxFrames)] {
		if at := v.original(ctx, f); !libraryCode().MatchString(at.path) {
			return at
		}
	}
	return place{}
}

// original follows a frame to the file that was written. Where there is none to
// be found, the place is the address that served it.
func (v *visit) original(ctx context.Context, f frame) place {
	served := place{path: withoutQuery(v.app.short(f.url)), line: f.line}
	script := v.journal.scriptAt(f)
	if script == nil {
		return served
	}
	if at, ok := v.sourceMap(ctx, script).lookUp(f.line-script.StartLine, f.column); ok {
		if file, found := v.files.find(at); found {
			at.path = file
		} else {
			at.path = cleanSource(at.path)
		}
		return at
	}
	if source, err := (proto.DebuggerGetScriptSource{ScriptID: script.ScriptID}).Call(v.tab.caller(ctx)); err == nil {
		served.text = lineOf(source.ScriptSource, f.line-script.StartLine)
	}
	if file, found := v.files.find(place{f.url, f.line, served.text}); found && served.text != "" {
		served.path = file
	}
	return served
}

// scriptAt finds a frame's script. The inline scripts of a page share its address.
func (j *journal) scriptAt(f frame) (found *proto.DebuggerScriptParsed) {
	j.change(func() {
		for _, script := range j.scripts[f.url] {
			if script.StartLine < f.line && f.line <= script.EndLine+1 && (found == nil || script.StartLine+1 < f.line || script.StartColumn < f.column) {
				found = script
			}
		}
	})
	return found
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}

// bundlerPrefix is what bundlers put before a file's path.
var bundlerPrefix = lazyre.New(`^(?:/@fs|/?\[project\]/|/\([\w-]+\)/\./|/\./|(?:\.\.?/)+)`)

// cleanSource gives the path within a source's name.
func cleanSource(source string) string {
	u, err := url.Parse(source)
	if err != nil || len(u.Scheme) < 2 {
		return bundlerPrefix().ReplaceAllString(withoutQuery(source), "")
	}
	name := bundlerPrefix().ReplaceAllString(u.Path, "")
	if u.Scheme == "file" || strings.HasPrefix(u.Path, "/@fs/") {
		return name
	}
	return strings.TrimPrefix(name, "/")
}

// projectFiles finds the file behind a source's name. A name is relative to the
// app's folder or to that of its static files, and neither need be the root.
type projectFiles struct {
	root    string
	folders []string
}

// find takes the nearest file of that name which has the place's text on that line.
func (p *projectFiles) find(at place) (string, bool) {
	name := cleanSource(at.path)
	if inside, err := filepath.Rel(p.root, filepath.FromSlash(name)); err == nil && filepath.IsLocal(inside) {
		name = filepath.ToSlash(inside)
	}
	name = strings.TrimPrefix(name, "/")
	// A server may mount a folder under another name, such as /static.
	_, unmounted, _ := strings.Cut(name, "/")
	for _, name := range []string{name, unmounted} {
		for _, folder := range p.list() {
			if file := path.Join(folder, name); filepath.IsLocal(name) && p.holds(file, at) {
				return file, true
			}
		}
		if at.text == "" {
			break
		}
	}
	return "", false
}

func (p *projectFiles) holds(file string, at place) bool {
	full := filepath.Join(p.root, file)
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := textfile.Read(full, maxBody)
	return err == nil && strings.Contains(lineOf(text, at.line), strings.TrimSpace(at.text))
}

const (
	maxFolderDepth = 4
	maxFolders     = 3000
)

// list gives the project's folders, the shallowest first.
func (p *projectFiles) list() []string {
	if p.folders != nil || p.root == "" {
		return p.folders
	}
	p.folders = []string{"."}
	for i := 0; i < len(p.folders) && strings.Count(p.folders[i], "/") < maxFolderDepth-1; i++ {
		entries, _ := fs.ReadDir(os.DirFS(p.root), p.folders[i])
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" && name != "vendor" {
				p.folders = appendUpTo(p.folders, path.Join(p.folders[i], name), maxFolders)
			}
		}
	}
	return p.folders
}
