package redact

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/verify/verify/internal/lazyre"
)

// cues are what every label of a credential holds, in either case. The table goes
// by their first three bytes, so that most output costs one look-up a byte.
var cues = sync.OnceValue(func() *[1 << cueBits][]string {
	table := new([1 << cueBits][]string)
	for cue := range strings.FieldsSeq(`:// :\/ :\\ eyj token secret passw passp credential key auth bearer basic jwt csrf xsrf sess sid cookie sig code`) {
		table[slotOf(cue)] = append(table[slotOf(cue)], cue)
	}
	return table
})

const cueBits = 12

func slotOf(text string) uint32 {
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | 0x202020) * 0x9e3779b1 >> (32 - cueBits)
}

// nextCue gives the first place from i on where a cue starts, or else -1.
func nextCue(text string, i int) int {
	table := cues()
	for ; i+3 <= len(text); i++ {
		for _, cue := range table[slotOf(text[i:i+3])] {
			if strings.EqualFold(text[i:min(len(text), i+len(cue))], cue) {
				return i
			}
		}
	}
	return -1
}

// findCredentials finds secrets that nobody told us of: a URL's password, a JWT, a
// cookie, and the value after a label such as access_token or Bearer. That value must
// look random, unless the text is an app's data, where no fixture or source code stands.
func findCredentials(text string, isData bool) (spans []span) {
	cookiesEnd := 0
	for i := nextCue(text, 0); i >= 0; i = nextCue(text, i) {
		if text[i] == ':' {
			spans = appendFound(spans, urlPassword(text, i))
			i += 3
			continue
		}
		name := span{i, skip(text, i, isNameByte)}
		for name.start > 0 && isNameByte(text[name.start-1]) {
			name.start--
		}
		if token := jwtIn(text, name); token.end > 0 {
			spans, i = append(spans, token), token.end
			continue
		}
		if i = name.end; i >= cookiesEnd && isCookieLabel(text, name) {
			spans, cookiesEnd = appendCookies(spans, text, i)
		}
		spans = appendFound(spans, labelledValue(text, name, isData))
	}
	return spans
}

func appendFound(spans []span, s span) []span {
	if s.end > s.start {
		return append(spans, s)
	}
	return spans
}

func isNameByte(b byte) bool {
	return isAlnum(b) || b == '_' || b == '-'
}

// jwtIn finds a JWT that starts within the name. Its header is a JSON object in base64.
func jwtIn(text string, name span) span {
	if byteAt(text, name.end) != '.' {
		return span{}
	}
	at := strings.Index(text[name.start:name.end], "eyJ")
	if at < 0 || name.end-name.start-at < randomPiece {
		return span{}
	}
	end := skip(text, name.end, func(b byte) bool { return isNameByte(b) || b == '.' })
	return span{name.start + at, len(strings.TrimRight(text[:end], "."))}
}

// maxUserInfo bounds the search for the @ of a URL.
const maxUserInfo = 1024

// urlPassword finds the password, or a token in the user's place, of the URL whose scheme ends at colon.
func urlPassword(text string, colon int) span {
	start := skip(text, colon+1, func(b byte) bool { return b == '/' || b == '\\' })
	if strings.Count(text[colon:start], "/") != 2 {
		return span{}
	}
	rest := text[start:min(len(text), start+maxUserInfo)]
	if !strings.Contains(rest, "@") { // many times quicker than the next line
		return span{}
	}
	rest = rest[:skip(rest, 0, func(b byte) bool { return b > ' ' && b != '"' && b != '<' && b != '>' })]
	if !strings.Contains(rest, "@") {
		return span{}
	}
	hostEnd := skip(rest, 0, func(b byte) bool { return b != '/' && b != '?' && b != '#' })
	at := strings.LastIndexByte(rest[:hostEnd], '@')
	if at < 0 { // either there is no user, or the password holds an unescaped / ? or #
		at = strings.IndexByte(rest, '@')
		_, afterColon, _ := strings.Cut(rest[:hostEnd], ":")
		isPort := strings.Trim(afterColon, `0123456789\`) == ""
		if isPort || rest[at-1] == '/' || strings.Contains(rest[:at], "://") {
			return span{}
		}
	}
	user, password, hasPassword := strings.Cut(rest[:at], ":")
	switch {
	case strings.ContainsAny(user, "[',"):
		return span{}
	case isToken(user) && len(user) >= wordyPiece:
		return span{start, start + at}
	case !hasPassword || isPlaceholder(password) || notUserInfo().MatchString(password):
		return span{}
	default:
		return span{start + len(user) + 1, start + at}
	}
}

var (
	placeholder = lazyre.New(`^(?:[$#]?\{.*|\$[A-Z_]+|%\(?\w*\)?[sv]|\*+|x+|\[\w+\]|&lt;.*)$`)
	// notUserInfo is a port, followed by other text that holds an @.
	notUserInfo = lazyre.New(`^\d{2,5}(?:[',;)|\\]|&quot;)`)
)

func isPlaceholder(value string) bool {
	return placeholder().MatchString(value)
}

func isCookieLabel(text string, name span) bool {
	label := strings.TrimSuffix(text[name.start:name.end], "s")
	if len(label) < len("cookie") || !strings.EqualFold(label[len(label)-len("cookie"):], "cookie") {
		return false
	}
	return strings.ContainsAny(text[name.end:skipGap(text, name.end)], ":=,")
}

var cookiePair = lazyre.New(`([\w.-]+)=(?:\\?")?([^\s;,"'\\<>\]&]{8,})`)

// appendCookies reads the rest of the line as a Cookie or Set-Cookie header, and gives its end.
func appendCookies(spans []span, text string, start int) ([]span, int) {
	header, _, _ := strings.Cut(text[start:], "\n")
	for _, m := range cookiePair().FindAllStringSubmatchIndex(header, -1) {
		name, value := header[m[2]:m[3]], header[m[4]:m[5]]
		isAttribute := slices.Contains([]string{"path", "domain", "expires"}, strings.ToLower(name))
		if !isAttribute && !strings.HasPrefix(value, "[") && (namesSession(name) || looksRandom(value)) {
			spans = append(spans, span{start + m[4], start + m[5]})
		}
	}
	return spans, start + len(header)
}

// gapParts may stand between a label and its value, in JSON, YAML, headers,
// queries, markup, the dumps of common languages and sentences.
var gapParts = []string{
	`", "`, `","`, `', '`, `','`, `\", \"`, `\",\"`, "&quot;", "&#34;", "&#39;", "&#x27;", "&gt;", `\u003e`, `\u003d`, "%3D", "%3A", "%22", "%20",
	": [", ":[", "b'", "(value ", "value=", "content=", `type="hidden"`, "is ", "was ", "provided:",
}

// gaps holds the parts, and the single characters that may stand there too, by their first byte.
var gaps = sync.OnceValue(func() (byFirst *[256][]string) {
	byFirst = new([256][]string)
	for _, part := range slices.Concat(gapParts, []string{`\"`, `\'`, `\\`}, strings.Split(" \t:=>\"'`\x02\x03", "")) {
		byFirst[part[0]] = append(byFirst[part[0]], part)
	}
	return byFirst
})

// skipGap gives where the value after a label starts.
func skipGap(text string, i int) int {
	for limit := min(len(text), i+maxContext/4); i < limit; {
		parts := gaps()[text[i]]
		at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(text[i:], part) })
		if at < 0 {
			break
		}
		i += len(parts[at])
	}
	return i
}

// isQuote includes the mark with which a page's script starts a quotation.
func isQuote(b byte) bool {
	return b == '"' || b == '\'' || b == '`' || b == '\x02'
}

var escapesInToken = []string{`\/`, "%2B", "%2F", "%7C", "%2b", "%2f"}

// skipValue gives the end of a value. One in quotes may hold any punctuation.
func skipValue(text string, start int) int {
	if isQuote(text[start-1]) {
		end := skip(text, start, func(b byte) bool { return b > ' ' && !isQuote(b) && b != '<' })
		if closing := byteAt(text, end); closing == text[start-1] || closing == '\x03' {
			return len(strings.TrimRight(text[:end], `\`))
		}
	}
	end := start
	for {
		end = skip(text, end, func(b byte) bool { return isNameByte(b) || strings.IndexByte(".+/~|", b) >= 0 })
		at := slices.IndexFunc(escapesInToken, func(escape string) bool { return strings.HasPrefix(text[end:], escape) })
		if at < 0 {
			break
		}
		end += len(escapesInToken[at])
	}
	end = len(strings.TrimRight(text[:end], "."))
	return skip(text, end, func(b byte) bool { return b == '=' })
}

// queryLabels name a credential only in a URL's query.
var queryLabels = []string{"key", "code", "sig", "signature", "x-amz-signature", "x-goog-signature"}

func labelledValue(text string, name span, isData bool) span {
	start := skipGap(text, name.end)
	if start == name.end {
		return span{}
	}
	found := span{start, skipValue(text, start)}
	label, value := text[name.start:name.end], text[found.start:found.end]
	if len(value) < minLength || byteAt(text, found.end) == '(' {
		return span{}
	}
	if strings.EqualFold(label, "basic") && isBasicLogin(value) {
		return found
	}
	inQuery := text[name.end:start] == "=" && strings.IndexByte("?&;", byteAt(text, name.start-1)) >= 0
	isLiteral := inQuery || isQuote(text[start-1]) && strings.ContainsAny(text[name.end:start], ":=")
	if mayBeSecret := isToken(value) || isData && isLiteral && mayBeChosen(label, value); !mayBeSecret {
		return span{}
	}
	if before := text[max(0, name.start-len("encryption ")):name.start]; strings.EqualFold(label, "key") && strings.HasSuffix(before, " ") {
		label = before + "key" // as in "API key"
	}
	if labelsCredential(label) || inQuery && isToken(value) && slices.Contains(queryLabels, strings.ToLower(label)) {
		return found
	}
	return span{}
}

// notToken is an address in memory, a URL, a path or a file's name.
var notToken = lazyre.New(`^0x[0-9a-fA-F]{1,16}$|^\w+://|^\.{0,2}/[a-z._-]+/|\.[a-z]{1,4}(?::\d+)*$`)

// isToken is true of a value that a program generated.
func isToken(value string) bool {
	if len(value) < randomPiece || !looksRandom(value) || notToken().MatchString(value) {
		return false
	}
	_, err := strconv.ParseFloat(value, 64)
	return err != nil
}

var complaint = lazyre.New(`(?i)required|invalid|missing|expired|incorrect|mismatch|short|blank|undefined|filtered|redacted`)

// mayBeChosen is true of a secret that is made of words, and false of a
// validation message and of the name of a lexer's token.
func mayBeChosen(label, value string) bool {
	isName := strings.EqualFold(label, "token") && !strings.ContainsAny(value, "-0123456789")
	return !isName && !isPlaceholder(value) && !complaint().MatchString(value) && !notToken().MatchString(value)
}

func isBasicLogin(value string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	login := string(decoded)
	return err == nil && strings.Contains(login, ":") && !strings.ContainsFunc(login, func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) })
}
