package budget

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

// maxSettingsSize is generous because ~/.claude.json also holds a history.
const maxSettingsSize = 256 << 20

// layer is one settings file of an agent, as JSON.
type layer struct {
	file  string
	value gjson.Result
}

// layers are in rising order of precedence.
type layers []layer

// settingsFiles reads layers, and keeps the first error.
type settingsFiles struct {
	at  places
	err error
}

// read gives no layer for a file that is not there.
func (s *settingsFiles) read(dir, name string) layers {
	file := filepath.Join(dir, name)
	if !isFile(file) {
		return nil
	}
	data, err := readAsJSON(file)
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %s\nhint: correct the file; the agent cannot read it either", s.at.short(file), cause))
	}
	return layers{{s.at.short(file), gjson.ParseBytes(data)}}
}

func (s *settingsFiles) readEach(folders []string, names ...string) layers {
	var all layers
	for _, dir := range folders {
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

func (ls layers) within(path string) layers {
	var inner layers
	for _, l := range ls {
		inner = append(inner, layer{l.file, l.value.Get(path)})
	}
	return inner
}

// last is the value that takes precedence.
func (ls layers) last(path string) (value gjson.Result) {
	for _, l := range ls.within(path) {
		if l.value.Exists() {
			value = l.value
		}
	}
	return value
}

// all joins the lists at the paths in every layer.
func (ls layers) all(paths ...string) []string {
	var joined []string
	for _, path := range paths {
		for _, l := range ls.within(path) {
			joined = append(joined, texts(l.value)...)
		}
	}
	return joined
}

// texts takes a lone value for a list of one.
func texts(value gjson.Result) []string {
	var list []string
	for _, element := range value.Array() {
		list = append(list, element.String())
	}
	return list
}
