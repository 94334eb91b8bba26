package redact

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// maxUserInfo bounds the search for the @ of a URL.
const maxUserInfo = 1024

// urlPassword finds the password, or a token used as the user name, in the URL whose scheme ends at colon.
func urlPassword(text string, colon int) span {
	start := skipWhile(text, colon+1, func(b byte) bool { return b == '/' || b == '\\' })
	if strings.Count(text[colon:start], "/") != 2 {
		return span{}
	}
	rest := text[start:min(len(text), start+maxUserInfo)]
	if !strings.Contains(rest, "@") { // much faster than the scan below
		return span{}
	}
	rest = rest[:skipWhile(rest, 0, isURLByte)]
	if !strings.Contains(rest, "@") {
		return span{}
	}
	hostEnd := skipWhile(rest, 0, func(b byte) bool { return b != '/' && b != '?' && b != '#' })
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
	case isToken(user) && len(user) >= minWordFragment:
		return span{start, start + at}
	case !hasPassword || isPlaceholder(password) || notUserInfo().MatchString(password):
		return span{}
	}
	if tail := rest[at+1:]; strings.Contains(tail, "@") { // the password may hold an @ and then a / ? or #
		if end := afterHost().FindStringIndex(tail); end != nil {
			tail = tail[:end[0]]
		}
		at += 1 + strings.LastIndexByte(tail, '@')
	}
	return span{start + len(user) + 1, start + at}
}

var (
	placeholder = lazyre.New(`^(?:[$#]?\{.*|\$[A-Z_]+|%\(?\w*\)?[sv]|\*+|x+|\[\w+\]|&lt;.*)$`) // ${VAR}, %s, ***, xxx, [name]
	// notUserInfo matches a port followed by unrelated text, as in ['http://host:3000','a@b'].
	notUserInfo = lazyre.New(`^\d{2,5}(?:[',;)|\\]|&quot;)`)
	// afterHost matches text that is unlikely in a password: a URL, a query, an npm scope, a closing quote or \n.
	afterHost = lazyre.New(`:\\*/\\*/|\?\w+=|/@|'[,;)\]]|\\n`)
)

func isPlaceholder(value string) bool {
	return placeholder().MatchString(value)
}

// isURLByte is false for the bytes that end a URL or a connection string in text, JSON or markup.
func isURLByte(b byte) bool {
	return b > ' ' && b != '"' && b != '<' && b != '>'
}

// wordBefore returns the run of URL bytes that ends at end.
func wordBefore(text string, end int) string {
	start := end
	for start > max(0, end-maxContext) && isURLByte(text[start-1]) {
		start--
	}
	return text[start:end]
}

// driverPassword finds the password of user:password@tcp(host), the form of Go's MySQL driver.
func driverPassword(text string, at int) span {
	login := wordBefore(text, at)
	if _, rest, hasScheme := strings.Cut(login, "://"); hasScheme {
		login = rest
	}
	if _, password, _ := strings.Cut(login, ":"); !isPlaceholder(password) {
		return span{at - len(password), at}
	}
	return span{}
}

func isPasswordLabel(label string) bool {
	return hasSuffixFold(label, "password") || hasSuffixFold(label, "passwd") || hasSuffixFold(label, "pwd")
}

func hasSuffixFold(text, suffix string) bool {
	return strings.EqualFold(text[max(0, len(text)-len(suffix)):], suffix)
}

// passwordParameter finds any password in a query, a connection string or a command-line option. It
// ignores source code such as f(a=1, password=b).
func passwordParameter(text string, name span) span {
	label, start := text[name.start:name.end], name.end+1
	if byteAt(text, name.end) != '=' || !isPasswordLabel(label) || label == "PWD" && byteAt(text, start) == '/' || label == "OLDPWD" {
		return span{}
	}
	ends := `\`
	switch before := byteAt(text, name.start-1); {
	case before == '?', before == '&', strings.HasPrefix(label, "u0026"): // an & in Go's JSON
		ends += "&"
	case before == ';':
		ends += ";"
	case strings.HasPrefix(label, "--"):
	case before == ' ':
		previous := wordBefore(text, name.start-1)
		if !strings.Contains(previous, "=") || strings.HasSuffix(previous, ",") {
			return span{}
		}
	default:
		return span{}
	}
	value := text[start:min(len(text), start+maxContext)]
	isPart := func(b byte) bool { return isURLByte(b) && strings.IndexByte(ends, b) < 0 }
	if strings.HasPrefix(value, "'") && !strings.Contains(ends, "&") { // in a query, a quote ends the URL
		start, value = start+1, value[1:]
		isPart = func(b byte) bool { return b == ' ' || isURLByte(b) && b != '\'' && b != '\\' }
	}
	value = value[:skipWhile(value, 0, isPart)]
	if value = strings.TrimRight(value, "'`,;)]}"); isPlaceholder(value) || strings.HasPrefix(value+"]", mask) {
		return span{}
	}
	return span{start, start + len(value)}
}
