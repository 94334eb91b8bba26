package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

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
