package focus

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/programs"
)

const cargoTargetFlags = "--lib --bins --bin --tests --test --all-targets --doc --examples --example --benches --bench"

var cargoFlags = flagTable{
	switches: "-q -v -r --quiet --verbose --release --workspace --all --all-features --no-default-features --no-fail-fast --no-run --locked --frozen --offline " +
		"--lib --bins --tests --all-targets --doc --examples --benches",
	valued: "-p --package --exclude -F --features -j --jobs --profile --target --target-dir --manifest-path --config --color --message-format -Z --bin --test --example --bench",
	tail:   "--",
}

func cargoCall(p place, words []word) *call {
	at := 1 + slices.IndexFunc(words[1:], func(w word) bool {
		return !strings.HasPrefix(w.text, "+") && !inList("--locked --offline --frozen", w.text)
	})
	if programs.Name(words[0].text) != "cargo" || at == 0 || !inList("test t", words[at].text) {
		return nil
	}
	return p.callOf(runner{flags: cargoFlags, choosers: cargoTargetFlags, narrow: narrowCargo, finder: findRustTests, spell: spellCargo, covers: coversCargo, takesNames: true}, words, at+1)
}

// narrowCargo keeps the choice of packages: with fewer, Cargo would build their dependencies with other features.
func narrowCargo(c *call) bool {
	c.drop("-q --quiet")
	harness := flagTable{valued: "--test-threads --skip --color --format -Z", switches: "--nocapture --no-capture --ignored --include-ignored --show-output"}
	filters := c.callOf(runner{flags: harness}, literals(c.values("--")), 0).paths()
	return len(c.paths())+len(filters) == 0 && !c.has("--no-run")
}

func findRustTests(c *call) finder {
	if !c.exists(cmp.Or(c.value("--manifest-path"), "Cargo.toml")) {
		return nil
	}
	return func(files []string) []string {
		describe := c.rustFiles()
		return filter(files, func(file string) bool {
			if !strings.HasSuffix(file, ".rs") {
				return false
			}
			f := describe(file)
			return f.targets != "" || f.doc != ""
		})
	}
}

// cargoRuns returns the filters for each set of targets. A filter would apply to all targets of a run, and
// Cargo runs no examples together with other tests.
func (c *call) cargoRuns(files []string) map[string][]string {
	runs, describe := map[string][]string{}, c.rustFiles()
	for _, file := range files {
		f := describe(file)
		if f.targets != "" {
			runs[f.targets] = append(runs[f.targets], f.module)
		}
		if f.doc != "" {
			runs["--doc"] = append(runs["--doc"], f.doc)
		}
	}
	return runs
}

func spellCargo(c *call, files []string) (batches [][]string) {
	runs := c.cargoRuns(files)
	var unfiltered []string
	for _, targets := range slices.Sorted(maps.Keys(runs)) {
		switch flags, filters := strings.Fields(targets), sortedSet(runs[targets]); {
		case filters[0] == "":
			unfiltered = append(unfiltered, flags...)
		case c.has("--"): // before it, Cargo takes one filter
			for _, only := range filters {
				batches = append(batches, append(slices.Clip(flags), only))
			}
		default:
			batches = append(batches, slices.Concat(flags, []string{"--"}, filters))
		}
	}
	if len(unfiltered) > 0 {
		batches = slices.Insert(batches, 0, sortedSet(unfiltered))
	}
	return batches
}

func coversCargo(c *call, chosen []string) func(file string) bool {
	runs, describe := c.cargoRuns(chosen), c.rustFiles()
	isRun := func(targets, name string) bool { return targets == "" || containsAny(name, runs[targets]) }
	return func(file string) bool {
		f := describe(file)
		return f.targets+f.doc != "" && isRun(f.targets, f.module) && (f.doc == "" || isRun("--doc", f.doc))
	}
}
