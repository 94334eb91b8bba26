// Package rodflag keeps rod from reading the command line. rod does that before
// main, and panics on a --rod=x that was meant for the user's command.
//
// Go initialises ready packages in the order of their import paths. rod needs
// log, which needs os and sorts after this package, so this one comes first as
// long as it imports nothing but os.
package rodflag

import "os"

const variable = "DISABLE_ROD_FLAG"

var _, wasSet = os.LookupEnv(variable)

func init() {
	if !wasSet {
		os.Setenv(variable, "1")
	}
}

// Restore keeps the switch from reaching the user's commands, which may use rod
// themselves. Call it once rod is initialised.
func Restore() {
	if !wasSet {
		os.Unsetenv(variable)
	}
}
