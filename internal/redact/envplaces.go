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

// isTemplate is true of names such as .env.example, whose values are placeholders.
func isTemplate(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "tpl"}, word)
	})
}

// upToRepository lists a folder and those above it, as far as the root or the
// top of the repository around that. Some readers look upwards for their file.
func upToRepository(folder, root string) (folders []string) {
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

// The search for a workspace's members is bounded, since every run that starts a command pays for it.
const (
	maxMemberDepth = 4
	maxFolders     = 2000
	maxEntries     = 2000
)

var (
	manifests = strings.Fields("package.json go.mod Cargo.toml pyproject.toml Gemfile composer.json pom.xml build.gradle build.gradle.kts")
	// otherPeoples hold no file that the project's own programs load.
	otherPeoples = strings.Fields("node_modules vendor target venv site-packages __pycache__ testdata fixtures __fixtures__")
)

// members lists the folders below root that have an .env file, or are a package
// and so may get one. The nearest come first.
func members(root string) (found []string) {
	level, seen := []string{root}, 0
	for depth := 0; depth <= maxMemberDepth; depth++ {
		var next []string
		for _, folder := range level {
			isMember := depth == 1
			for _, entry := range someEntries(folder) {
				switch name := entry.Name(); {
				case !entry.IsDir():
					isMember = isMember || isEnvFile(name) || slices.Contains(manifests, name)
				case seen < maxFolders && name[0] != '.' && (name != "src" || depth < 2) && !slices.Contains(otherPeoples, name):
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

func someEntries(folder string) []os.DirEntry {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxEntries)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// loads is what a command takes its variables from.
type loads struct {
	files, folders []string
	variables      []variable
}

// read goes through the calls of a script that runs in folder.
func (l *loads) read(calls []shell.Call, folder string) {
	for _, call := range calls {
		words := slices.Concat(call.Env, call.Words)
		for i, word := range words {
			before := ""
			if name, value, assigns := strings.Cut(word, "="); assigns {
				before, word = name, value
				if !strings.HasPrefix(name, "-") || labelsCredential(name) {
					l.variables = append(l.variables, variable{name, []string{value}})
				}
			} else if i > 0 {
				before = words[i-1]
			}
			switch {
			case before == "cd":
				folder = resolve(folder, word)
				l.folders = append(l.folders, folder)
			case takesEnvFile(before, words[:i]), isEnvFile(filepath.Base(word)) && !isTemplate(filepath.Base(word)):
				for path := range strings.SplitSeq(word, ",") {
					l.files = append(l.files, resolve(folder, path))
				}
			case before == "-c":
				l.read(shell.Calls(word), folder)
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
	plain := strings.Join(wordsOf(option), "")
	return strings.Contains(plain, "envfile") || plain == "dotenvconfigpath" || len(earlier) == 1 && (option == "source" || option == ".")
}

func resolve(folder, path string) string {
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

// readIndirect adds what a folder's package.json and Compose files load, since a
// command such as `npm test` hides that.
func (l *loads) readIndirect(folder string) {
	gjson.Get(readRegular(filepath.Join(folder, "package.json")), "scripts").ForEach(func(_, script gjson.Result) bool {
		l.read(shell.Calls(script.Str), folder)
		return true
	})
	for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"} {
		text := readRegular(filepath.Join(folder, name))
		if !strings.Contains(text, "env_file") {
			continue
		}
		for _, m := range composeEnvFiles().FindAllStringSubmatch(text, -1) {
			for _, path := range pathInYAML().FindAllString(m[1], -1) {
				l.files = append(l.files, resolve(folder, path))
			}
		}
	}
}

const maxEnvFile = 1 << 20

// readRegular passes over a secret manager's pipe, which would block.
func readRegular(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.Read(path, maxEnvFile)
	return text
}
