// Package redact keeps secrets out of summaries and logs.
package redact

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

const maxEnvFile = 1 << 20

// Secrets returns the values of the variables that are named like a secret: in
// the environment, in the project's .env files and in the given tables.
func Secrets(root string, tables ...map[string]string) []string {
	assignments := os.Environ()
	for _, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			assignments = append(assignments, name+"="+table[name])
		}
	}
	var secrets []string
	for _, assignment := range append(assignments, envFileAssignments(root)...) {
		if name, value, _ := strings.Cut(assignment, "="); namesSecret(name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

var assignment = lazyre.New(`(?m)^\s*(?:export\s+)?(\w+)\s*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))`)

func envFileAssignments(root string) []string {
	var assignments []string
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		name := entry.Name()
		isTemplate := slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(name))
		if !strings.HasPrefix(name, ".env") || isTemplate {
			continue
		}
		path := filepath.Join(root, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue // a secret manager's pipe would block
		}
		text, _ := textfile.Read(path, maxEnvFile)
		for _, m := range assignment().FindAllStringSubmatch(text, -1) {
			assignments = append(assignments, m[1]+"="+m[2]+m[3]+m[4])
		}
	}
	return assignments
}

// namesSecret goes by words, so that KEYBOARD is none, nor is SSH_KEY_PATH,
// whose value a summary may have to show.
func namesSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	if len(words) == 0 || slices.Contains([]string{"path", "file", "dir", "name"}, words[len(words)-1]) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		return slices.Contains([]string{"pas", "credential", "pat"}, word) ||
			slices.ContainsFunc([]string{"token", "key", "secret", "password", "passwd", "passphrase"}, func(end string) bool {
				return strings.HasSuffix(word, end)
			})
	})
}
