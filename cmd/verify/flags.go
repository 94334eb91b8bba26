package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// choiceFlag is a pflag.Value that accepts only the listed words.
type choiceFlag struct {
	value       *string
	placeholder string
	choices     []string
}

func (f choiceFlag) String() string { return *f.value }
func (f choiceFlag) Type() string   { return f.placeholder }

func (f choiceFlag) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return errors.New("choose from " + strings.Join(f.choices, ", "))
	}
	*f.value = value
	return nil
}

// flagTypes describes the types of flags whose errors would otherwise come from strconv or time.
var flagTypes = map[string]string{
	"duration": "a duration with its unit, as in 90s or 5m",
	"int":      "a whole number, in digits alone",
}

// flagError adds the likely remedy to a flag's error.
func flagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok && flagTypes[bad.GetFlag().Value.Type()] != "" {
		return fmt.Errorf("--%s: want %s, found %q", bad.GetFlag().Name, flagTypes[bad.GetFlag().Value.Type()], bad.GetValue())
	}
	_, unknown := errors.AsType[*pflag.NotExistError](err)
	if unknown && strings.Contains(cmd.Use, " -- ") && cmd.Flags().NArg() > 0 {
		return fmt.Errorf("%w\nhint: if it is meant for the command to run, put -- before that command; see `%s --help`", err, cmd.CommandPath())
	}
	return fmt.Errorf("%w\nhint: see `%s --help`", err, cmd.CommandPath())
}
