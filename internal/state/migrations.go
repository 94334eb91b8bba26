package state

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/textfile"
)

// A migration that lists no inputs has every file as one, and would cost the kept servers their data at each edit.
// This file tells which of them it may read.

var (
	schemaName = lazyre.New(`(?i)migrat|schema|seed|fixture|alembic|changelog\.(?:xml|ya?ml)|\.(?:sql|prisma)$|(?:^|[/._-])(?:db|database|tables?|models?|entit(?:y|ies))[/._-]`)
	schemaCode = lazyre.New(`(?i:\b(?:create|alter|drop)\s+(?:\w+\s+)?(?:table|index|view|type|trigger)\b|\b(?:create_?|pg|sqlite|mysql)table\b)|` +
		`\bColumn\(|mapped_column|\b(?:models|db)\.Model\b|SQLModel|@Entity|DataTypes\.|\bSchema\(|AutoMigrate|gorm[:.]`)
	proseOrTest = lazyre.New(`(?i)\.(?:mdx?|rst|adoc)$|(?:^|/)test_[^/]*\.py$|[._](?:test|spec)\.\w+$`)
)

func guessesInputs(check *config.Check) bool {
	return check.Inputs == nil && check.IsStateful()
}

// commandVersion is given the files that some server reloads by itself.
func (l *Loader) commandVersion(check *config.Check, snapshot *inputs.Snapshot, reloaded map[string]string) server.CommandVersion {
	d := l.definitions[check]
	v := server.CommandVersion{All: d.digestWhere(snapshot, l.isRead, l.isRead)}
	mayBeBuild := len(check.Servers()) == 0 // into the run's folder
	v.Data = d.digestWhere(snapshot, func(name string) bool {
		return l.isRead(name) && (check.Inputs != nil || !proseOrTest().MatchString(name) && (mayBeBuild && reloaded[name] == "" || schemaName().MatchString(name)))
	}, l.isRead)
	v.HasSchemaEdit = func(since time.Time) bool {
		return check.Inputs == nil && slices.ContainsFunc(d.inputs, func(globs []string) bool {
			return slices.ContainsFunc(snapshot.WrittenSince(globs, since), func(name string) bool {
				if !l.isRead(name) || proseOrTest().MatchString(name) {
					return false
				}
				code, _ := textfile.Read(filepath.Join(l.config.Root, name), 1<<20) // a larger file is no source
				return schemaCode().MatchString(code)
			})
		})
	}
	return v
}
