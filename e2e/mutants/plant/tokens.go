package plant

import (
	"go/scanner"
	"go/token"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
)

// In these patterns, what the group matches is a token, and any other match is passed over. An operator
// needs a space on each side, which leaves out signs, *args and TypeScript's <T>.
const (
	quoted       = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
	scriptTokens = `(` + quoted + `|\w[\w.]*| [-+*<>=!&|]+ | / )`
	python       = `#.*|(?s:""".*?"""|'''.*?''')|` + scriptTokens
	jsComment    = `//.*|(?s:/\*.*?\*/)`
	jsTemplate   = "`(?s:\\\\.|[^`\\\\])*`"
	jsRegexp     = `/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[ ])+/`
	jsImport     = `(?:require\(|from )(?:` + quoted + `)|.use strict.`
	javaScript   = jsComment + `|` + jsTemplate + `|` + jsRegexp + `|` + jsImport + `|` + scriptTokens
)

// tokens yields each token outside comments and imports, with its offset.
func tokens(file, source string) iter.Seq2[int, string] {
	switch filepath.Ext(file) {
	case ".go":
		return goTokens(source)
	case ".py":
		return matchedTokens(python, source)
	}
	return matchedTokens(javaScript, source)
}

func goTokens(source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		file := token.NewFileSet().AddFile("", -1, len(source))
		var s scanner.Scanner
		s.Init(file, []byte(source), nil, 0)
		pastImports := false
		for position, kind, text := s.Scan(); kind != token.EOF; position, kind, text = s.Scan() {
			pastImports = pastImports || kind.IsKeyword() && kind != token.PACKAGE && kind != token.IMPORT
			if kind.IsOperator() {
				text = kind.String()
			}
			offset := file.Offset(position)
			isPointer := kind == token.MUL && !strings.HasPrefix(source[offset:], "* ")
			if pastImports && kind != token.CHAR && !isPointer && !yield(offset, text) {
				return
			}
		}
	}
}

func matchedTokens(pattern, source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(source, -1) {
			start, end := match[2], match[3]
			if start < 0 {
				continue
			}
			if source[start] == ' ' {
				start, end = start+1, end-1
			}
			if !yield(start, source[start:end]) {
				return
			}
		}
	}
}
