package redact

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/textfile"
)

func isEnvFile(name string) bool {
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".flaskenv" || strings.HasPrefix(name, ".dev.vars")
}

// isTemplate matches names such as .env.example, whose values are placeholders.
func isTemplate(name string) bool {
	return slices.ContainsFunc(splitWords(name), func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "tpl"}, word)
	})
}

// ancestorsInRepository lists a folder and its parents, up to the top of root's repository or else
// root. Some .env loaders search upward. Unlike git.FindWorkTree, it accepts any .git entry.
func ancestorsInRepository(folder, root string) (folders []string) {
	top := root
	for above := root; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			top = above
			break
		}
	}
	for {
		folders = append(folders, folder)
		if folder == top || !strings.HasPrefix(folder, top+string(filepath.Separator)) {
			return folders
		}
		folder = filepath.Dir(folder)
	}
}

// These limit the search for workspace members, because it precedes every run of a command.
const (
	maxMemberDepth = 4
	maxFolders     = 2000
	maxEntries     = 2000
)

var (
	manifests = strings.Fields("package.json go.mod Cargo.toml pyproject.toml Gemfile composer.json pom.xml build.gradle build.gradle.kts")
	// skippedFolders hold no .env file that the project's own programs load.
	skippedFolders = strings.Fields("node_modules vendor target venv site-packages __pycache__ testdata fixtures __fixtures__")
)

// findMembers lists root's subfolders, and deeper ones that have an .env file or a manifest, nearest first.
func findMembers(root string) (found []string) {
	level, seen := []string{root}, 0
	for depth := 0; depth <= maxMemberDepth; depth++ {
		var next []string
		for _, folder := range level {
			isMember := depth == 1
			for _, entry := range readDirLimited(folder) {
				switch name := entry.Name(); {
				case !entry.IsDir():
					isMember = isMember || isEnvFile(name) || slices.Contains(manifests, name)
				case seen < maxFolders && name[0] != '.' && (name != "src" || depth < 2) && !slices.Contains(skippedFolders, name):
					next, seen = append(next, filepath.Join(folder, name)), seen+1
				}
			}
			if isMember {
				found = append(found, folder)
			}
		}
		level = next
	}
	return found
}

func readDirLimited(folder string) []os.DirEntry {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxEntries)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// envSources collects the places from which commands get their variables.
type envSources struct {
	files, folders []string
	variables      []variable
}

func (s *envSources) addCalls(calls []shell.Call, folder string) {
	for _, call := range calls {
		words := slices.Concat(call.Env, call.Words)
		for i, word := range words {
			before := ""
			if name, value, assigns := strings.Cut(word, "="); assigns {
				before, word = name, value
				if !strings.HasPrefix(name, "-") || isCredentialLabel(name) {
					s.variables = append(s.variables, variable{name, []string{value}})
				}
			} else if i > 0 {
				before = words[i-1]
			}
			switch {
			case before == "cd":
				folder = resolvePath(folder, word)
				s.folders = append(s.folders, folder)
			case takesEnvFile(before, words[:i]), isEnvFile(filepath.Base(word)) && !isTemplate(filepath.Base(word)):
				for path := range strings.SplitSeq(word, ",") {
					s.files = append(s.files, resolvePath(folder, path))
				}
			case before == "-c":
				s.addCalls(shell.Calls(word), folder)
			}
		}
	}
}

func takesEnvFile(option string, earlier []string) bool {
	if option == "-e" || option == "-f" || option == "--file" {
		return slices.ContainsFunc(earlier, func(word string) bool {
			return slices.Contains([]string{"dotenv", "dotenvx", "godotenv", "env-cmd"}, filepath.Base(word))
		})
	}
	plain := strings.Join(splitWords(option), "")
	return strings.Contains(plain, "envfile") || plain == "dotenvconfigpath" || len(earlier) == 1 && (option == "source" || option == ".")
}

func resolvePath(folder, path string) string {
	path = os.Expand(path, func(name string) string {
		if name == "PWD" {
			return folder
		}
		return os.Getenv(name)
	})
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

var (
	// composeEnvFiles is the value of an env_file key: a path, a list of paths, or a list of tables.
	composeEnvFiles = lazyre.New(`(?m)^\s*env_file:(.*(?:\n\s*(?:-|path:|required:|format:|#).*)*)`)
	pathInYAML      = lazyre.New(`[\w.~/${}][\w./${}-]*`)
)

// addIndirect adds the files that package.json and Compose files load, which a command like `npm test` hides.
func (s *envSources) addIndirect(folder string) {
	for _, script := range gjson.Get(textfile.ReadRegular(filepath.Join(folder, "package.json")), "scripts").ForEach {
		s.addCalls(shell.Calls(script.Str), folder)
	}
	for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"} {
		text := textfile.ReadRegular(filepath.Join(folder, name))
		if !strings.Contains(text, "env_file") {
			continue
		}
		for _, m := range composeEnvFiles().FindAllStringSubmatch(text, -1) {
			for _, path := range pathInYAML().FindAllString(m[1], -1) {
				s.files = append(s.files, resolvePath(folder, path))
			}
		}
	}
}
