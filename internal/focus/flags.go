package focus

import (
	"slices"
	"strings"
)

// flagTable lists a program's flags, as far as is needed to tell their values from its paths.
type flagTable struct {
	// switches take no value and valued take one. optional take one unless a flag follows, and lists take all up to the next flag.
	switches, valued, optional, lists string
	// tail begins the words that the program passes on.
	tail string
	// oneDash is set if -race is one flag, and not four.
	oneDash bool
}

// argument is a flag with its values, or a path.
type argument struct {
	// flag is "" for a path.
	flag   string
	values []string
	words  []word
	// unknown is set for a flag that is not in the table. doubtful is set if the argument may hide a path, or may not be one.
	unknown, doubtful bool
}

// sameFlag takes --runInBand for --run-in-band.
func sameFlag(a, b string) bool {
	if a == b || !strings.HasPrefix(a, "--") || !strings.HasPrefix(b, "--") {
		return a == b
	}
	return strings.EqualFold(strings.ReplaceAll(a, "-", ""), strings.ReplaceAll(b, "-", ""))
}

// listsFlag reports whether a space-separated list has the flag. An item that ends in * is a prefix.
func listsFlag(list, flag string) bool {
	for item := range strings.FieldsSeq(list) {
		if prefix, isPrefix := strings.CutSuffix(item, "*"); sameFlag(item, flag) || isPrefix && strings.HasPrefix(flag, prefix) {
			return true
		}
	}
	return false
}

func isFlag(w word) bool {
	return len(w.text) > 1 && w.text[0] == '-'
}

func (t flagTable) parse(p place, words []word) (args []argument) {
	for len(words) > 0 {
		var a argument
		switch w := words[0]; {
		case t.tail != "" && w.text == t.tail:
			a = argument{flag: w.text, values: texts(words[1:]), words: words}
		case w.text == "--":
			words = words[1:]
			continue
		case isFlag(w):
			a = t.parseFlag(p, words)
		default: // a variable may hold flags
			a = argument{words: words[:1], doubtful: w.expands && !strings.Contains(w.text, "$(") && !strings.ContainsAny(w.text, "`/")}
		}
		args, words = append(args, a), words[len(a.words):]
	}
	return args
}

func (t flagTable) parseFlag(p place, words []word) argument {
	flag, value, joined := t.split(words[0].text)
	a := argument{flag: flag, unknown: !listsFlag(t.switches+" "+t.valued+" "+t.optional+" "+t.lists, flag)}
	following := slices.IndexFunc(words[1:], func(w word) bool { return strings.HasPrefix(w.text, "-") || w.isPlaceholder() })
	if following < 0 {
		following = len(words) - 1
	}
	count := 0
	switch {
	case listsFlag(t.lists, flag):
		count = following
	case joined:
	case listsFlag(t.valued, flag):
		count = min(1, len(words)-1)
	case following == 0:
	case listsFlag(t.optional, flag), inList("true false", words[1].text):
		count = 1
	case a.unknown && !strings.HasPrefix(flag, "--no-"):
		count, a.doubtful = 1, p.exists(words[1].text) || hasWildcard(words[1].text) || strings.HasSuffix(words[1].text, "...")
	}
	if joined {
		a.values = []string{value}
	}
	a.words, a.values = words[:1+count], append(a.values, texts(words[1:1+count])...)
	return a
}

// split separates a flag from a value in the same word. Of a group such as -xvn4, it returns the flag that takes one.
func (t flagTable) split(text string) (flag, value string, joined bool) {
	if t.oneDash {
		return strings.Cut("-"+strings.TrimLeft(text, "-"), "=")
	}
	if strings.HasPrefix(text, "--") {
		return strings.Cut(text, "=")
	}
	for i := 1; i < len(text); i++ {
		if flag = "-" + text[i:i+1]; listsFlag(t.valued+" "+t.optional+" "+t.lists, flag) || strings.HasPrefix(text[i+1:], "=") {
			return flag, strings.TrimPrefix(text[i+1:], "="), i+1 < len(text)
		}
	}
	return flag, "", false
}

// countLeading counts the words of the flags before a launcher's command. For `coverage run`, -m begins that.
func (t flagTable) countLeading(words []word) (count int) {
	for count < len(words) && isFlag(words[count]) && words[count].text != "-m" {
		if flag, _, joined := t.split(words[count].text); !joined && count+1 < len(words) && (listsFlag(t.valued, flag) || inList("true false", words[count+1].text)) {
			count++
		}
		count++
	}
	return count
}
