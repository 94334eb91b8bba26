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

// keywordTable holds substrings, at least one of which occurs in or before every credential, ignoring
// case. It is hashed by the first three bytes, so most output costs one lookup per byte.
type keywordTable struct {
	// slots index lists, whose first is empty. They are bytes, so that the table fits in the CPU's cache.
	slots [1 << keywordBits]uint8
	lists [][]string
}

var keywords = sync.OnceValue(func() *keywordTable {
	table := &keywordTable{lists: make([][]string, 1)}
	for keyword := range strings.FieldsSeq(`:// :\/ :\\ @tcp( @unix( eyj token secret passw passp pwd credential key auth bearer basic jwt csrf xsrf sess sid cookie sig code access refresh ticket ` + vendorPrefixes) {
		slot := &table.slots[keywordSlot(keyword)]
		if *slot == 0 {
			*slot, table.lists = uint8(len(table.lists)), append(table.lists, nil)
		}
		table.lists[*slot] = append(table.lists[*slot], keyword)
	}
	return table
})

const keywordBits = 14

// vendorPrefixes start the keys of Stripe, OpenAI, Anthropic, GitHub, GitLab, Slack, AWS, Google and npm.
const vendorPrefixes = "sk_live_ sk_test_ rk_live_ whsec_ sk- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- AKIA AIza npm_"

func keywordSlot(text string) uint32 {
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | 0x202020) * 0x9e3779b1 >> (32 - keywordBits)
}

// nextKeyword returns the offset of the first keyword at or after i, or -1.
func nextKeyword(text string, i int) int {
	table := keywords()
	for ; i+3 <= len(text); i++ {
		for _, keyword := range table.lists[table.slots[keywordSlot(text[i:i+3])]] {
			if strings.EqualFold(text[i:min(len(text), i+len(keyword))], keyword) {
				return i
			}
		}
	}
	return -1
}

// findCredentials finds secrets by their shape: connection passwords, JWTs, vendor keys, cookies, and
// values after labels such as access_token or Bearer. A labelled value must look random, unless isData
// says that the text is an app's data rather than source code or test output.
func findCredentials(text string, isData bool) (spans []span) {
	cookiesEnd := 0
	for i := nextKeyword(text, 0); i >= 0; i = nextKeyword(text, i) {
		switch text[i] {
		case ':':
			spans, i = appendNonEmpty(spans, urlPassword(text, i)), i+3
			continue
		case '@':
			spans, i = appendNonEmpty(spans, driverPassword(text, i)), i+3
			continue
		}
		name := span{i, skipWhile(text, i, isNameByte)}
		for name.start > 0 && isNameByte(text[name.start-1]) {
			name.start--
		}
		if token := findJWT(text, name); token.end > 0 {
			spans, i = append(spans, token), token.end
			continue
		}
		spans = appendNonEmpty(appendNonEmpty(spans, vendorKey(text, span{i, name.end})), passwordParameter(text, name))
		if i = name.end; i >= cookiesEnd && isCookieLabel(text, name) {
			spans, cookiesEnd = appendCookies(spans, text, i)
		}
		spans = appendNonEmpty(spans, labelledValue(text, name, isData))
	}
	return spans
}

func appendNonEmpty(spans []span, s span) []span {
	if s.end > s.start {
		return append(spans, s)
	}
	return spans
}

func isNameByte(b byte) bool {
	return isAlnum(b) || b == '_' || b == '-'
}

// vendorKey returns s if it is a vendor's key that starts a word or follows an escape such as \n.
func vendorKey(text string, s span) span {
	if s.end-s.start < minWordFragment || isAlnum(byteAt(text, s.start-1)) && byteAt(text, s.start-2) != '\\' {
		return span{}
	}
	for prefix := range strings.SplitSeq(vendorPrefixes, " ") {
		if rest, ok := strings.CutPrefix(text[s.start:s.end], prefix); ok && looksRandom(rest) {
			return s
		}
	}
	return span{}
}

// findJWT finds a JWT that starts within the name. Its header is a JSON object in base64.
func findJWT(text string, name span) span {
	if byteAt(text, name.end) != '.' {
		return span{}
	}
	at := strings.Index(text[name.start:name.end], "eyJ")
	if at < 0 || name.end-name.start-at < minRandomFragment {
		return span{}
	}
	end := skipWhile(text, name.end, func(b byte) bool { return isNameByte(b) || b == '.' })
	return span{name.start + at, len(strings.TrimRight(text[:end], "."))}
}

func isCookieLabel(text string, name span) bool {
	label := strings.TrimSuffix(text[name.start:name.end], "s")
	return hasSuffixFold(label, "cookie") && strings.ContainsAny(text[name.end:skipSeparators(text, name.end)], ":=,")
}

var cookiePair = lazyre.New(`([\w.-]+)=(?:\\?")?([^\s;,"'\\<>\]&]{8,})`)

// appendCookies parses the rest of the line as a Cookie or Set-Cookie header. It also returns the line's end.
func appendCookies(spans []span, text string, start int) ([]span, int) {
	header, _, _ := strings.Cut(text[start:], "\n")
	for _, m := range cookiePair().FindAllStringSubmatchIndex(header, -1) {
		name, value := header[m[2]:m[3]], header[m[4]:m[5]]
		isAttribute := slices.Contains([]string{"path", "domain", "expires"}, strings.ToLower(name))
		if !isAttribute && !strings.HasPrefix(value, "[") && (isSessionName(name) || looksRandom(value)) {
			spans = append(spans, span{start + m[4], start + m[5]})
		}
	}
	return spans, start + len(header)
}

// separators may occur between a label and its value in JSON, YAML, headers, queries, markup, debug
// output and sentences.
var separators = []string{
	`", "`, `","`, `', '`, `','`, `\", \"`, `\",\"`, "&quot;", "&#34;", "&#39;", "&#x27;", "&gt;", `\u003e`, `\u003d`, "%3D", "%3A", "%22", "%20",
	": [", ":[", "b'", "(value ", "value=", "content=", `type="hidden"`, "is ", "was ", "provided:",
}

// separatorsByByte indexes the separators, and the single-character ones, by their first byte.
var separatorsByByte = sync.OnceValue(func() (byFirst *[256][]string) {
	byFirst = new([256][]string)
	for _, part := range slices.Concat(separators, []string{`\"`, `\'`, `\\`}, strings.Split(" \t:=>\"'`\x02\x03", "")) {
		byFirst[part[0]] = append(byFirst[part[0]], part)
	}
	return byFirst
})

// skipSeparators returns the offset of the value after a label.
func skipSeparators(text string, i int) int {
	for limit := min(len(text), i+maxContext/4); i < limit; {
		parts := separatorsByByte()[text[i]]
		at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(text[i:], part) })
		if at < 0 {
			break
		}
		i += len(parts[at])
	}
	return i
}

// isQuote includes \x02, with which the browser scripts open a quotation.
func isQuote(b byte) bool {
	return b == '"' || b == '\'' || b == '`' || b == '\x02'
}

var escapesInToken = []string{`\/`, "%2B", "%2F", "%7C", "%2b", "%2f"}

// skipValue returns the end of a value. A quoted value may contain any punctuation.
func skipValue(text string, start int) int {
	if isQuote(text[start-1]) {
		end := skipWhile(text, start, func(b byte) bool { return b > ' ' && !isQuote(b) && b != '<' })
		if closing := byteAt(text, end); closing == text[start-1] || closing == '\x03' {
			return len(strings.TrimRight(text[:end], `\`))
		}
	}
	end := start
	for {
		end = skipWhile(text, end, func(b byte) bool { return isNameByte(b) || strings.IndexByte(".+/~|", b) >= 0 })
		at := slices.IndexFunc(escapesInToken, func(escape string) bool { return strings.HasPrefix(text[end:], escape) })
		if at < 0 {
			break
		}
		end += len(escapesInToken[at])
	}
	end = len(strings.TrimRight(text[:end], "."))
	return skipWhile(text, end, func(b byte) bool { return b == '=' })
}

// queryLabels mark a credential only in a URL's query, and dataLabels only in an app's data.
var (
	queryLabels = []string{"key", "code", "sig", "signature", "x-amz-signature", "x-goog-signature"}
	dataLabels  = []string{"key", "access", "refresh", "ticket"}
)

func labelledValue(text string, name span, isData bool) span {
	start := skipSeparators(text, name.end)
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
	if mayBeSecret := isToken(value) || isData && isLiteral && mayBePassphrase(label, value); !mayBeSecret {
		return span{}
	}
	if before := text[max(0, name.start-len("encryption ")):name.start]; strings.EqualFold(label, "key") && strings.HasSuffix(before, " ") {
		label = before + "key" // as in "API key"
	}
	isWeakLabel := inQuery && slices.Contains(queryLabels, strings.ToLower(label)) || isData && slices.Contains(dataLabels, strings.ToLower(label))
	if isCredentialLabel(label) || isWeakLabel && isToken(value) {
		return found
	}
	return span{}
}

// notToken matches a memory address, a URL, a path or a file name.
var notToken = lazyre.New(`^0x[0-9a-fA-F]{1,16}$|^\w+://|^\.{0,2}/[a-z._-]+/|\.[a-z]{1,4}(?::\d+)*$`)

// isToken reports whether a value looks generated by a program.
func isToken(value string) bool {
	if len(value) < minRandomFragment || !looksRandom(value) || notToken().MatchString(value) {
		return false
	}
	_, err := strconv.ParseFloat(value, 64)
	return err != nil
}

var validationMessage = lazyre.New(`(?i)required|invalid|missing|expired|incorrect|mismatch|short|blank|undefined|filtered|redacted`)

// mayBePassphrase accepts a secret made of words, but not a validation message or a lexer's token name.
func mayBePassphrase(label, value string) bool {
	isName := strings.EqualFold(label, "token") && !strings.ContainsAny(value, "-0123456789")
	return !isName && !isPlaceholder(value) && !validationMessage().MatchString(value) && !notToken().MatchString(value)
}

func isBasicLogin(value string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	login := string(decoded)
	return err == nil && strings.Contains(login, ":") && !strings.ContainsFunc(login, func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) })
}
