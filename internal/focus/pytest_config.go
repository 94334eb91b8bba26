package focus

import (
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/verify/verify/internal/lazyre"
)

// pytestConfig is the [pytest] section that applies to a call.
type pytestConfig struct {
	// file is absolute, or "".
	file    string
	options map[string][]string
}

var iniEntry = lazyre.New(`(?m)^(\w+)[ \t]*[=:](.*(?:\n(?:[ \t#;].*|$))*)`)

// pytestOptions returns nil if the file does not configure pytest.
func pytestOptions(name, text string) map[string][]string {
	options := map[string][]string{}
	if strings.HasSuffix(name, ".toml") {
		var file struct {
			Pytest map[string]any
			Tool   struct{ Pytest map[string]any }
		}
		if !strings.Contains(text, "pytest") {
			return nil
		} else if _, err := toml.Decode(text, &file); err != nil || file.Pytest == nil && file.Tool.Pytest == nil {
			return nil
		}
		nested, _ := file.Tool.Pytest["ini_options"].(map[string]any)
		for _, table := range []map[string]any{file.Pytest, file.Tool.Pytest, nested} {
			for key, value := range table {
				options[key] = tomlWords(value)
			}
		}
		return options
	}
	_, section, found := strings.Cut(strings.Replace(text, "[tool:pytest]", "[pytest]", 1), "[pytest]")
	if !found {
		return nil
	}
	section, _, _ = strings.Cut(section, "\n[")
	for _, m := range iniEntry().FindAllStringSubmatch(section, -1) {
		options[m[1]] = splitWords(m[2])
	}
	return options
}

func tomlWords(value any) (words []string) {
	if text, ok := value.(string); ok {
		return splitWords(text)
	}
	items, _ := value.([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			words = append(words, text)
		}
	}
	return words
}

var quotedWord = lazyre.New(`(?m)^\s*[#;].*|(?:"[^"]*"|'[^']*'|\S)+`)

// splitWords splits at spaces outside quotes, and leaves out comment lines.
func splitWords(text string) []string {
	words := filter(quotedWord().FindAllString(text, -1), func(w string) bool { return strings.IndexAny(strings.TrimSpace(w), "#;") != 0 })
	return mapped(words, strings.NewReplacer(`"`, "", "'", "").Replace)
}

// findPytestConfig searches upwards from an absolute folder.
func findPytestConfig(start string) (found pytestConfig) {
	findUp(start, func(at place) bool {
		for name := range strings.FieldsSeq("pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg") {
			if options := pytestOptions(name, at.read(name)); options != nil || strings.Contains(name, "pytest") && at.exists(name) {
				found = pytestConfig{at.locate(name), options}
				return true
			}
		}
		return false
	})
	return found
}

// pytestSettings returns the configuration, and the call with the arguments that this and the environment add.
func (c *call) pytestSettings() (pytestConfig, *call) {
	var settings pytestConfig
	if named := c.value("-c --config-file"); named != "" {
		settings = pytestConfig{c.locate(named), pytestOptions(named, c.read(named))}
	} else {
		settings = findPytestConfig(c.locate(commonFolder(texts(c.paths()))))
	}
	return settings, c.callOf(c.runner, slices.Concat(literals(settings.options["addopts"]), literals(splitWords(c.getenv("PYTEST_ADDOPTS"))), c.words()), 0)
}

// commonFolder returns the longest path that all the paths start with.
func commonFolder(paths []string) string {
	common := path.Clean(last(paths))
	for _, name := range paths {
		for common != "." && common != "/" && !isBelowAny([]string{common}, path.Clean(name)) {
			common = path.Dir(common)
		}
	}
	return common
}
