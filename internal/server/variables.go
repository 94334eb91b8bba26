package server

import (
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/web"
)

// The variables that a run sets. A server's name follows the first two after an underscore.
const (
	OwnURLVariable  = "VERIFY_URL"
	OwnPortVariable = "VERIFY_PORT"
	TmpVariable     = "VERIFY_TMP"
)

// URLVariable is the variable that holds the address of the server with this name.
func URLVariable(name string) string {
	return OwnURLVariable + variableSuffix(name)
}

// PortVariable is the variable that holds its port.
func PortVariable(name string) string {
	return OwnPortVariable + variableSuffix(name)
}

func variableSuffix(name string) string {
	return "_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// Variables are the values that are known only during a run: addresses, ports, captures and the temporary folder.
type Variables map[string]string

// AddServer sets the variables of a named server.
func (v Variables) AddServer(name string, address *url.URL) {
	if name != "" {
		v[URLVariable(name)], v[PortVariable(name)] = address.String(), web.Port(address)
	}
}

// expand falls back to the environment, also for ${PORT} if port is empty.
func (v Variables) expand(text, port string) (string, error) {
	return expand.String(text, func(name string) (string, bool) {
		if value, ok := v[name]; ok {
			return value, true
		} else if name == "PORT" && port != "" {
			return port, true
		}
		return os.LookupEnv(name)
	})
}

func (v Variables) expandAll(texts map[string]string, port string) (expanded map[string]string, err error) {
	expanded = make(map[string]string, len(texts))
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if expanded[name], err = v.expand(texts[name], port); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// Mentions reports whether the server's command or variables name one of these variables.
func (s Settings) Mentions(names ...string) bool {
	return Mentions(s.Run, s.Env, names...)
}

// Mentions reports whether a command or its variables name one of these variables.
func Mentions(script string, env map[string]string, names ...string) bool {
	isSeparator := func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	words := strings.FieldsFunc(script+" "+strings.Join(slices.Collect(maps.Values(env)), " "), isSeparator)
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(words, name) })
}
