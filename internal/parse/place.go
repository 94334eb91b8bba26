package parse

import (
	"strconv"
	"strings"
)

// place is a file and a line as a tool spelled them.
type place struct {
	path string
	line int
	// scope is the Go or Java package of a file that is named without its folder.
	scope string
}

func (p place) String() string {
	if p.line <= 0 {
		return p.path
	}
	return p.path + ":" + strconv.Itoa(p.line)
}

const (
	pathStem = `(?:file://|[A-Za-z]:)?(?:[\pL\pN_.@~+/\\-]|/[(\[]+[\w.@-]+[)\]]+)*[\pL\pN_)\]]`
	// fileName matches a path amid prose, where it can hold no space.
	fileName = `(` + pathStem + `\.[A-Za-z]\w{0,9})`
	// sourceExtension tells the place list.c(7) from the call list.push(7).
	sourceExtension = `\.(?:[ch](?:pp|xx|c|h)?|[cf]s|vb|[cm]?[jt]sx?|vue|php|d|pas|nim|f\d*|cu|inl|ipp)`
)

var (
	plainPlace = re(`(?:^|[^\pL\pN_.@~+/\\:-]|: ?)` + fileName + `:(\d+)`)
	// Other spellings, each with the path and the line as its groups.
	spellings = []*pattern{
		re(`(?:[Ff]ile:? )?["']` + fileName + `["'],? (?:at |on )?line:? (\d+)`),
		re(fileName + `(?:, |: ?| | on | at | \()[Ll]ine:? (\d+)`),
		re(`(` + pathStem + sourceExtension + `) ?\((\d+)(?:[,:] ?\d+)*\)`),
		re(fileName + `:\[(\d+)(?:,\d+)?\]`),
		re(fileName + ` @ (\d+)`),
	}
	// Babel and Prettier put the position after the message.
	trailingPosition = re(fileName + `(: .*) \((\d+):\d+\):?$`)
	lineFirst        = re(`\bline(?: (\d+) (?:of|in)|: (\d+)) (?:file )?` + fileName)
	sourceFile       = re(sourceExtension + `$`)
	hostName         = re(`^[\w.-]+\.(?:com|org|net|io|dev|local|internal|test|invalid)$`)
)

// respell writes every place in a text as path:line.
func respell(text string) string {
	if !strings.Contains(text, ".") {
		return text
	}
	for _, spelling := range spellings {
		text = spelling.replace(text, "$1:$2")
	}
	return lineFirst.replace(trailingPosition.replace(text, "$1:$3$2"), "$3:$1$2")
}

// placeIn finds the first place anywhere in a text.
func placeIn(text string) (place, bool) {
	m := plainPlace.find(respell(text))
	if m == nil || hostName.matches(m[1]) {
		return place{}, false
	}
	return place{path: m[1], line: number(m[2])}, true
}

// cutPlace reads the place that starts a diagnostic: path:line, path:line:column,
// path(line,column) or path:[line,column]. This path may hold spaces.
func cutPlace(text string) (at place, column int, rest string, ok bool) {
	for i := 1; i < min(len(text)-1, 400); i++ {
		if text[i] != ':' && text[i] != '(' {
			continue
		}
		position, closer := text[i+1:], ""
		if text[i] == '(' {
			closer = ")"
		} else if position[0] == '[' {
			position, closer = position[1:], "]"
		}
		if at.line, rest = cutNumber(position); len(rest) == len(position) {
			continue
		}
		for len(rest) > 1 && strings.IndexByte(":,-.", rest[0]) >= 0 && isDigit(rest[1]) {
			var n int
			if n, rest = cutNumber(rest[1:]); column == 0 {
				column = n
			}
		}
		at.path = text[:i]
		rest, ok = strings.CutPrefix(rest, closer)
		ok = ok && (closer != ")" || sourceFile.matches(at.path) || column > 0 && strings.HasPrefix(rest, ":"))
		return at, column, rest, ok && isPath(at.path) && (rest == "" || rest[0] == ':' || rest[0] == ' ' || rest[0] == '\t')
	}
	return place{}, 0, "", false
}

func cutNumber(text string) (n int, rest string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == 0 {
		return 0, text
	}
	return number(text[:end]), text[end:]
}

// isPath tells a file's name from the prose, times and addresses that also hold colons.
func isPath(text string) bool {
	if text == "" || isDigit(text[len(text)-1]) && !strings.ContainsAny(text, "._") {
		return false
	}
	text = strings.TrimPrefix(text, "file://")
	if isAbsolute(text) && text[0] != '/' {
		text = text[2:]
	}
	if strings.ContainsAny(text, ":\"'`<>|=*\t{") || holdsAny(text, "  ", " /", " ./", ", ") {
		return false
	}
	base := text[strings.LastIndexAny(text, `/\`)+1:]
	if first, _, spaced := strings.Cut(text, " "); spaced && !strings.ContainsAny(first, `/\`) || spaced && isDigit(text[0]) {
		return false
	}
	if dot := strings.LastIndexByte(base, '.'); dot >= 0 {
		extension := base[dot+1:]
		return extension != "" && len(extension) <= 16 && isLetter(extension[0]) && !strings.ContainsAny(extension, " ()[]") && !hostName.matches(text)
	}
	return base != "" && !strings.Contains(text, " ") && (base != text && isLetter(base[0]) || strings.HasSuffix(base, "file"))
}

// isAbsolute holds for the paths of every system, since output may come from a container.
func isAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || len(path) > 2 && isLetter(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}
