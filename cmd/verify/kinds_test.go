package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

func TestEveryKindHasAllItsRows(t *testing.T) {
	schema, err := os.ReadFile(repository + "/checks.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for i, kind := range checks.Kinds() {
		_, err := config.Parse("/app/checks.toml", string(kind)+" = []")
		heading, _, _ := strings.Cut(reporters.Summary([]checks.Result{{Kind: kind, Status: checks.Pass}}), "\n")
		for table, hasRow := range map[string]bool{
			"kinds.All":          i < len(kinds.All) && kinds.All[i].Name == kind,
			"config.document":    err == nil,
			"the reporters":      regexp.MustCompile(`^## \w+ Verification`).MatchString(heading),
			"store.dotfiles":     store.Dotfile(kind) != "",
			"kindHelp":           strings.HasPrefix(kindHelp[kind].Use, string(kind)),
			"checks.schema.json": gjson.GetBytes(schema, "properties."+string(kind)).Exists(),
		} {
			if !hasRow {
				t.Errorf("%s has no row in %s", kind, table)
			}
		}
	}
}
