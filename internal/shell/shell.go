// Package shell parses and quotes shell scripts, and instruments them to report hidden failures.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Parse uses bash syntax, because it includes POSIX syntax and sh is bash on some systems.
func Parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

// Call is one simple command. Its words are unquoted, but not expanded.
type Call struct {
	// Env holds the assignments before the program, as NAME=value.
	Env   []string
	Words []string
}

// Calls lists a script's simple commands in order, or returns nil after a syntax error.
func Calls(script string) []Call {
	file, err := Parse(script)
	if err != nil {
		return nil
	}
	var calls []Call
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			calls = append(calls, CallOf(script, call))
		}
	}
	return calls
}

// CallOf converts a node that Parse returned for the script.
func CallOf(script string, node *syntax.CallExpr) Call {
	var call Call
	for _, assign := range node.Assigns {
		if assign.Name != nil && assign.Value != nil {
			call.Env = append(call.Env, assign.Name.Value+"="+unquote(script, assign.Value.Parts))
		}
	}
	for _, word := range node.Args {
		call.Words = append(call.Words, unquote(script, word.Parts))
	}
	return call
}

func unquote(script string, parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.NewReplacer(`\ `, " ", `\"`, `"`, `\\`, `\`).Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(script, part.Parts))
		default:
			text.WriteString(script[part.Pos().Offset():part.End().Offset()])
		}
	}
	return text.String()
}

// Variables lists the variables that a script expands, sorted.
func Variables(script string) []string {
	file, err := Parse(script)
	if err != nil {
		return nil
	}
	return VariablesIn(file)
}

// VariablesIn is Variables for a script that has been parsed.
func VariablesIn(file *syntax.File) []string {
	var names []string
	for node := range syntax.Preorder(file) {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil && syntax.ValidName(expansion.Param.Value) {
			names = append(names, expansion.Param.Value)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
