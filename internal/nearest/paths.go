package nearest

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// language is a group of languages whose files refer to each other in the same way.
type language int

const (
	notCode language = iota
	golang
	javaScript
	python
	ruby
	rust
	// otherCode refers to a file by its path, or by the class that it is named after.
	otherCode
)

func languageOf(file string) language {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go":
		return golang
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "mdx", "coffee":
		return javaScript
	case "py", "pyi", "pyx":
		return python
	case "rb", "rake":
		return ruby
	case "rs":
		return rust
	case "java", "kt", "scala", "groovy", "clj", "cs", "fs", "vb", "php", "swift", "m", "mm", "dart", "ex", "exs", "erl", "hs", "ml", "elm",
		"c", "h", "cc", "cpp", "cxx", "hh", "hpp", "zig", "nim", "cr", "lua", "pl", "pm", "t", "r", "R", "jl", "sol", "tcl", "sh", "bash", "zsh", "bats", "ps1":
		return otherCode
	}
	return notCode
}

// listsImports reports whether a file must import all the code that it uses.
func (l language) listsImports() bool { return l == golang || l == javaScript || l == python }

var (
	proseName = lazyre.New(`(?i)\.(?:md|markdown|rst|adoc|asciidoc|rdoc)$|(?:^|/)(?:(?:readme|licen[sc]e|copying|notice|authors|contributors|changelog|changes|news|todo|notes)(?:\.txt)?|docs?/.*\.txt)$`)
	// sampleFolder holds code that tests run or read, and do not import.
	sampleFolder = lazyre.New(`(?:^|/)_*(?:testdata|fixtures?|examples?|samples?|cases|playground)_*/`)
	dataFolder   = lazyre.New(`(?i)(?:^|/)_*(?:testdata|test_data|fixtures?|snapshots?|golden|templates?|prompts?|tests?|spec)_*/`)
)

// isProse reports whether a file is written for people, and not as a program's data.
func isProse(file string) bool {
	return languageOf(file) == notCode && proseName().MatchString(file) &&
		(strings.EqualFold(bareName(file), "readme") || !dataFolder().MatchString(file))
}

// isManifest reports whether a file describes the package in its folder.
func isManifest(file string) bool {
	switch path.Base(file) {
	case "go.mod", "go.sum", "package.json", "tsconfig.json", "Cargo.toml", "pyproject.toml", "Gemfile", "pom.xml", "composer.json":
		return true
	}
	return false
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func bareName(file string) string { return withoutExtension(path.Base(file)) }

// isIndex reports whether a file with this bare name stands for its folder.
func isIndex(name string) bool { return name == "index" || name == "__init__" || name == "mod" }

// stemWords returns the words of a file's name that say what it is about: "cart" and "item" for
// cart_item.py, CartItemTest.java, cart-item.spec.ts.snap and cartItem/index.js.
func stemWords(file string) []string {
	name := bareName(file)
	if ext := path.Ext(name); languageOf(ext) != notCode || ext == ".d" || ext == ".html" || ext == ".module" {
		name = withoutExtension(name)
	}
	words := splitName(name)
	if strings.HasSuffix(name, "IT") && len(words) > 1 {
		words = words[:len(words)-1]
	}
	words = slices.DeleteFunc(words, isTestWord)
	if len(words) == 0 || len(words) == 1 && (isIndex(words[0]) || words[0] == "init") {
		if folders := topicFolders(file); len(folders) > 0 {
			return splitName(folders[len(folders)-1])
		}
	}
	return words
}

func stemOf(file string) string { return strings.Join(stemWords(file), "") }

func isTestWord(word string) bool {
	switch word {
	case "test", "tests", "spec", "specs", "unittest", "cy", "e2e":
		return true
	}
	return false
}

// splitName returns the words of a name in lower case: "parse", "url" and "v2" for parseURL_v2.
func splitName(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		isGap := i == len(name) || name[i] == '_' || !isWordByte(name[i])
		if !isGap && (i == 0 || !isUpper(name[i]) || isUpper(name[i-1]) && (i+1 == len(name) || !isLower(name[i+1]))) {
			continue
		}
		if start < i {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; isGap {
			start++
		}
	}
	return words
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// topicFolders returns a file's folders without those that only part code from tests, so that
// src/cart/a.js and test/unit/cart/a.js have the same.
func topicFolders(file string) []string {
	return slices.DeleteFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		switch folder = strings.Trim(folder, "_"); folder {
		case ".", "src", "lib", "app", "main", "source", "t", "unit", "integration", "testdata", "fixtures", "snapshots":
			return true
		}
		return isTestWord(folder)
	})
}

// likeness is 1 for two lists of the same folders, and falls towards 0 as they share fewer.
func likeness(a, b []string) float64 {
	shared := 0
	for _, folder := range a {
		if slices.Contains(b, folder) {
			shared++
		}
	}
	shared = min(shared, len(b))
	return float64(1+2*shared) / float64(1+len(a)+len(b))
}

// sharedDepth counts the folders with which two paths both start.
func sharedDepth(a, b string) int {
	depth := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			depth++
		}
	}
	return depth
}

// foldersAbove yields the file's folder and each one above it. The root is ".".
func foldersAbove(file string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(file, '/'); end > 0; end = strings.LastIndexByte(file[:end], '/') {
			if !yield(file[:end]) {
				return
			}
		}
		yield(".")
	}
}
