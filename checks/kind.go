// Package checks defines the types that the kinds of check, the engine and the reporters share. It does no I/O.
package checks

// Kind is a family of checks that share one summary.
type Kind string

// The kinds, named as in checks.toml and on the command line.
const (
	Routes Kind = "routes"
	Tests  Kind = "tests"
	Lint   Kind = "lint"
	DOM    Kind = "dom"
)

// Kinds lists every kind, in the order in which the summaries are printed.
func Kinds() []Kind {
	return []Kind{Routes, Tests, Lint, DOM}
}
