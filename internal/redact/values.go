package redact

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// maxIssued bounds what a list of thousands of tokens costs. A summary quotes the start of an answer.
const maxIssued = 64

// Issued gives the credentials in what an app answered. With them, a value is
// masked also where a message quotes it without its key.
func Issued(answer string) (secrets []string) {
	spans := findCredentials(answer, true)
	for _, s := range spans[:min(len(spans), maxIssued)] {
		value := strings.Clone(answer[s.start:s.end])
		secrets = append(secrets, value, strings.ReplaceAll(value, `\/`, "/"), unescaped(value))
	}
	return slices.Compact(secrets)
}

func unescaped(value string) string {
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}

// OfSession gives the values of cookies and storage that identify the user, and not preferences.
func OfSession(session checks.Session) (secrets []string) {
	for _, cookie := range session.Cookies {
		value := strings.Trim(cookie.Value, `"`)
		if secrets = append(secrets, ofStored(cookie.Name, value)...); cookie.HttpOnly && len(value) >= 2*minLength && !strings.ContainsAny(unescaped(value), `/@{`) {
			secrets = append(secrets, value)
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(session.LocalStorage)) {
		stored := session.LocalStorage[origin]
		for _, key := range slices.Sorted(maps.Keys(stored)) {
			secrets = append(secrets, ofStored(key, stored[key])...)
		}
	}
	return slices.Compact(secrets)
}

// maxStored is more than any token. A longer value is a cached file.
const maxStored = 16 << 10

func ofStored(name, value string) []string {
	plain := unescaped(value)
	switch {
	case isDocument(plain):
		return ofDocument(name, gjson.Parse(plain), 0)
	case len(value) > maxStored:
		return nil
	case isURL(plain) || strings.HasPrefix(plain, "/") && notToken().MatchString(plain):
		return Issued(plain)
	case namesSession(name) || looksRandom(plain) && (!strings.Contains(plain, " ") || strings.HasPrefix(plain, "Bearer ")):
		return []string{withoutScheme(value), withoutScheme(plain)}
	default:
		return nil
	}
}

func isDocument(value string) bool {
	value = strings.TrimSpace(value)
	return value != "" && strings.IndexByte(`{["`, value[0]) >= 0 && gjson.Valid(value)
}

const maxDepth = 16

var uuid = lazyre.New(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// ofDocument gives the secrets among a JSON value's strings, so that the names
// and ids of records beside them stay readable.
func ofDocument(name string, value gjson.Result, depth int) (secrets []string) {
	switch text := value.Str; {
	case depth == maxDepth || len(text) > maxStored:
	case value.IsObject() || value.IsArray():
		value.ForEach(func(key, member gjson.Result) bool {
			if value.IsObject() {
				name = key.Str
			}
			secrets = append(secrets, ofDocument(name, member, depth+1)...)
			return len(secrets) < maxIssued
		})
	case isDocument(text): // as redux-persist stores its state
		return ofDocument(name, gjson.Parse(text), depth+1)
	case labelsCredential(name) && !isURL(text), isToken(text) && len(text) > 24 && !strings.Contains(text, " ") && !uuid().MatchString(text):
		return []string{withoutScheme(text)}
	default:
		return Issued(text)
	}
	return secrets
}

func withoutScheme(value string) string {
	if scheme, token, _ := strings.Cut(value, " "); slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && token != "" {
		return token
	}
	return value
}

var (
	urlStart = lazyre.New(`^[a-zA-Z][\w+.:-]*://`)
	// The connection strings of ADO.NET, ODBC and libpq.
	connectionPassword = lazyre.New(`(?i)[; ](?:password|pwd|accountkey|sharedaccesskey)=(?:'([^']*)'|"([^"]*)"|([^;\s]+))`)
)

func isURL(value string) bool {
	return strings.Contains(value, "://") && urlStart().MatchString(value)
}

// OfVariable gives the secrets in the value of a variable or a header: all of it
// if the name says so, and under any name the credentials inside it.
func OfVariable(name, value string) []string {
	if len(value) < minLength {
		return nil
	}
	secrets, level := embedded(value), secrecyOf(name)
	switch {
	case isURL(value): // a summary may have to show its host
		for _, part := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("/?&=:@", r) }) {
			if isToken(part) {
				secrets = append(secrets, part)
			}
		}
	case level == public, isFolder(value):
	case value[0] == '{' && isDocument(value):
		gjson.Parse(value).ForEach(func(key, member gjson.Result) bool {
			secrets = append(secrets, ofDocument(key.Str, member, 0)...)
			if level == secret && !describes(key.Str) && !isURL(member.Str) || isToken(member.Str) {
				secrets = append(secrets, member.Str)
			}
			return true
		})
	case strings.EqualFold(name, "cookie"):
		secrets = append(secrets, Issued("cookie: "+value)...)
	case level == secret, strings.EqualFold(name, "authorization"), isToken(withoutScheme(value)):
		secrets = append(secrets, withoutScheme(value))
	}
	return secrets
}

// isFolder tells a working directory, as in HOST_PWD, from a password.
func isFolder(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	info, err := os.Stat(value)
	return err == nil && info.IsDir()
}

// generatedIn gives what looks generated in a value of an .env file, where that is a
// secret under nearly any name. Versions and the names of models have only short parts.
func generatedIn(name, value string) (secrets []string) {
	if words := wordsOf(name); len(words) == 0 || slices.Contains(append([]string{"id", "host"}, placeWords...), words[len(words)-1]) {
		return nil
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		parts := strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune("-_.:", r) })
		if isToken(field) && !isURL(field) && !isDocument(value) && (slices.ContainsFunc(parts, isToken) || uuid().MatchString(field)) {
			secrets = append(secrets, field)
		}
	}
	return secrets
}

// embedded leaves out a password that is also the name of the user or the database.
func embedded(value string) []string {
	secrets := Issued(value)
	if strings.Contains(value, "=") {
		for _, m := range connectionPassword().FindAllStringSubmatch(value, -1) {
			secrets = append(secrets, strings.Join(m[1:], ""))
		}
	}
	return slices.DeleteFunc(secrets, func(found string) bool { return strings.Count(value, found) > 1 && !looksRandom(found) })
}
