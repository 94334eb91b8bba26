package lint

import (
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// totalLine captures the part of a linter's last line that counts its findings.
	totalLine = pattern.New(`^(?:` +
		`[✖⚠‼] (\d+) problems? \(|` + // ESLint, Stylelint
		`(?:\[ERROR\] )?(?:Found|FOUND|svelte-check found) ((?:\d+ (?i:errors?|warnings?|problems?|hints?)(?:,| and| AND)? ?)+)|` + // tsc, mypy, Ruff, Biome, Oxlint, PHPStan
		`(\d+) issues:$|` + // golangci-lint
		`\d+ files? inspected, (\d+) offenses? detected|` + // RuboCop
		`((?:\d+ (?:errors?|warnings?|problems?|informations?|notes?)(?:, | and )?)+)(?: found)?\.?$|` + // Pyright, javac, XO
		`(\d+) files? would be reformatted|` + // Black, Ruff
		`\[warn\] Code style issues found in (\d+|the above) file|` + // Prettier
		`Summary: (\d+) (?:error|issue)` + // markdownlint
		`)`)
	figure = pattern.New(`\d+`)
)

func (all *Findings) readTotal(l text.Line) {
	if counts := totalLine.Group(l.Text); counts != "" {
		all.HasTotal = true
		for _, n := range figure.Regexp().FindAllString(strings.Replace(counts, "the above", "1", 1), -1) {
			all.Total += text.Number(n)
		}
	}
}
