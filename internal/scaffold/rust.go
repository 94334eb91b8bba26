package scaffold

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	cargoWorkspace = lazyre.New(`(?m)^\s*\[workspace[\].]`)
	rustTest       = lazyre.New("#\\[(?:\\w+::)*(?:test|rstest|test_case)\\b|//[/!] *```(?:rust)?\n")
	deniedWarnings = lazyre.New(`clippy.*(?:-D ?|--deny[ =])warnings`)
)

func inspectRust(f *source.Folder) project {
	scope := ""
	if isCargoWorkspace(f) {
		scope = " --workspace"
	} else if f.Outer != nil && isCargoWorkspace(f.Outer) {
		return project{}
	}
	p := project{label: "Rust", generated: []string{"/target/"}}
	p.addTests("cargo-test", "cargo test"+scope+" --no-fail-fast", f.WithNested().Contains(rustTest(), "**/*.rs"))

	automation := f.CIScripts()
	switch targets := scope + " --all-targets"; {
	case deniedWarnings().MatchString(automation):
		p.addLint("clippy", "cargo clippy"+targets+" -- -D warnings")
	case isOnPath("cargo-clippy"):
		p.addLint("clippy", "cargo clippy"+targets)
	default:
		p.addLint("cargo-check", "cargo check"+targets)
	}
	if f.Has("{,.}rustfmt.toml") || strings.Contains(automation, "cargo fmt") {
		p.addLint("rustfmt", "cargo fmt --all --check")
	}
	return p
}

func isCargoWorkspace(f *source.Folder) bool {
	return cargoWorkspace().MatchString(f.Text("Cargo.toml"))
}
