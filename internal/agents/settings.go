package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/textfile"
)

// maxSettingsSize is large because ~/.claude.json also holds a history.
const maxSettingsSize = 256 << 20

// layer is one settings file of an agent, as JSON.
type layer struct {
	file  string
	value gjson.Result
}

// layers are ordered from the lowest precedence to the highest.
type layers []layer

// settingsReader reads settings files and keeps the first error.
type settingsReader struct {
	dirs Dirs
	err  error
}

// read returns no layer for a missing file.
func (s *settingsReader) read(dir, name string) layers {
	file := filepath.Join(dir, name)
	if !isFile(file) {
		return nil
	}
	shortName, _ := s.dirs.Shorten(file)
	data, err := readAsJSON(file)
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %s\nhint: correct the file; the agent cannot read it either", shortName, cause))
	}
	return layers{{shortName, gjson.ParseBytes(data)}}
}

func (s *settingsReader) readEach(dirs []string, names ...string) layers {
	var all layers
	for _, dir := range dirs {
		for _, name := range names {
			all = append(all, s.read(dir, name)...)
		}
	}
	return all
}

func readAsJSON(file string) ([]byte, error) {
	text, err := textfile.Read(file, maxSettingsSize)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	if filepath.Ext(file) != ".toml" {
		return hujson.Standardize([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	}
	var value map[string]any
	if _, err := toml.Decode(text, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func (ls layers) get(path string) layers {
	var inner layers
	for _, l := range ls {
		inner = append(inner, layer{l.file, l.value.Get(path)})
	}
	return inner
}

// last returns the value with the highest precedence.
func (ls layers) last(path string) (value gjson.Result) {
	for _, l := range ls.get(path) {
		if l.value.Exists() {
			value = l.value
		}
	}
	return value
}

// list concatenates the lists at the paths in every layer.
func (ls layers) list(paths ...string) []string {
	var joined []string
	for _, path := range paths {
		for _, l := range ls.get(path) {
			joined = append(joined, stringList(l.value)...)
		}
	}
	return joined
}

// stringList treats a single value as a list of one.
func stringList(value gjson.Result) []string {
	var list []string
	for _, element := range value.Array() {
		list = append(list, element.String())
	}
	return list
}
