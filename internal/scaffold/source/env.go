package source

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	// envFiles are in the order in which Vite and Next.js prefer them in development.
	envFiles     = []string{".env.development.local", ".env.local", ".env.development", ".env"}
	envTemplates = []string{".env.example", ".env.sample", ".env.template", ".env.local.example"}

	envLine      = lazyre.New(`(?m)^[ \t]*(?:export )?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#]*))`)
	envReference = lazyre.New(`\$\{?(\w+)\}?`)
)

// Env returns the variables of the .env files of the folder and those above it, ignored ones included.
// They may be secrets.
func (f *Folder) Env() map[string]string {
	return f.readEnv(envFiles)
}

// EnvExamples is Env for templates such as .env.example, which no program reads.
func (f *Folder) EnvExamples() map[string]string {
	return f.readEnv(envTemplates)
}

func (f *Folder) readEnv(names []string) map[string]string {
	env := map[string]string{}
	for up := strings.Count(f.Dir, "/") + min(len(f.Dir), 1); up >= 0; up-- {
		for _, name := range slices.Backward(names) {
			for _, m := range envLine().FindAllStringSubmatch(f.Text(filepath.Join(strings.Repeat("../", up), name)), -1) {
				value := envReference().ReplaceAllStringFunc(cmp.Or(m[2:]...), func(reference string) string {
					return cmp.Or(env[strings.Trim(reference, "${}")], reference)
				})
				env[m[1]] = value[:min(len(value), maxEnvValue)]
			}
		}
	}
	return env
}

// maxEnvValue stops values that refer to each other from growing without limit.
const maxEnvValue = 1000
