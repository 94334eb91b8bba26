package redact

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// maxResponseSecrets limits the cost of a response with thousands of tokens. Summaries quote only a response's start.
const maxResponseSecrets = 64

// SecretsInResponse returns the credentials in an app's response, so that they can also be masked where they
// appear without a label.
func SecretsInResponse(response string) (secrets []string) {
	spans := findCredentials(response, true)
	for _, s := range spans[:min(len(spans), maxResponseSecrets)] {
		value := strings.Clone(response[s.start:s.end])
		secrets = append(secrets, value, strings.ReplaceAll(value, `\/`, "/"), urlDecode(value))
	}
	return slices.Compact(secrets)
}

// pageName matches a path of plain words, such as the Location of a login's redirect.
var pageName = lazyre.New(`^(?:/[a-z_-]{1,16})+/?$`)

// SecretsInCapture returns what to mask of a value that a route has captured. A page's name stays readable,
// because checks are named after it. So does any value shorter than minLength, such as the id 7.
func SecretsInCapture(value string) []string {
	if len(value) < minLength || pageName().MatchString(value) && !looksRandom(value) {
		return nil
	}
	return slices.Concat([]string{trimAuthScheme(value)}, SecretsInResponse(value), SecretsInJSON(value))
}

// SecretsInJSON returns the strings of a JSON document that are labelled as credentials or look like tokens.
func SecretsInJSON(document string) []string {
	if !isJSON(document) {
		return nil
	}
	return secretsInJSON("", gjson.Parse(document), 0)
}

func urlDecode(value string) string {
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}

// SecretsInSession returns the cookie and storage values that identify the user, leaving out preferences.
func SecretsInSession(session checks.Session) (secrets []string) {
	for _, cookie := range session.Cookies {
		value := strings.Trim(cookie.Value, `"`)
		if secrets = append(secrets, secretsInStored(cookie.Name, value)...); cookie.HttpOnly && len(value) >= 2*minLength && !strings.ContainsAny(urlDecode(value), `/@{`) {
			secrets = append(secrets, value)
		}
	}
	for name, value := range session.Stored() {
		secrets = append(secrets, secretsInStored(name, value)...)
	}
	return slices.Compact(secrets)
}

// maxStored exceeds any token's length. Longer values are cached files.
const maxStored = 16 << 10

func secretsInStored(name, value string) []string {
	plain := urlDecode(value)
	switch {
	case isJSON(plain):
		return secretsInJSON(name, gjson.Parse(plain), 0)
	case len(value) > maxStored:
		return nil
	case isURL(plain) || strings.HasPrefix(plain, "/") && notToken().MatchString(plain):
		return SecretsInResponse(plain)
	case isSessionName(name) || looksRandom(plain) && (!strings.Contains(plain, " ") || strings.HasPrefix(plain, "Bearer ")):
		return []string{trimAuthScheme(value), trimAuthScheme(plain)}
	default:
		return nil
	}
}

func isJSON(value string) bool {
	value = strings.TrimSpace(value)
	return value != "" && strings.IndexByte(`{["`, value[0]) >= 0 && gjson.Valid(value)
}

const maxDepth = 16

var uuid = lazyre.New(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// secretsInJSON returns only the secret strings of a JSON value, so that names and ids stay readable.
func secretsInJSON(name string, value gjson.Result, depth int) (secrets []string) {
	switch text := value.Str; {
	case depth == maxDepth || len(text) > maxStored:
	case value.IsObject() || value.IsArray():
		value.ForEach(func(key, member gjson.Result) bool {
			if value.IsObject() {
				name = key.Str
			}
			secrets = append(secrets, secretsInJSON(name, member, depth+1)...)
			return len(secrets) < maxResponseSecrets
		})
	case isJSON(text): // redux-persist nests JSON in strings
		return secretsInJSON(name, gjson.Parse(text), depth+1)
	case isCredentialLabel(name) && !isURL(text), isToken(text) && len(text) > 24 && !strings.Contains(text, " ") && !uuid().MatchString(text):
		return []string{trimAuthScheme(text)}
	default:
		return SecretsInResponse(text)
	}
	return secrets
}

func trimAuthScheme(value string) string {
	if scheme, token, _ := strings.Cut(value, " "); slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && token != "" {
		return token
	}
	return value
}

var (
	urlStart = lazyre.New(`^[a-zA-Z][\w+.:-]*://`)
	// connectionPassword matches in the connection strings of ADO.NET, ODBC and libpq.
	connectionPassword = lazyre.New(`(?i)[; ](?:password|pwd|accountkey|sharedaccesskey)=(?:'([^']*)'|"([^"]*)"|([^;\s]+))`)
)

func isURL(value string) bool {
	return strings.Contains(value, "://") && urlStart().MatchString(value)
}

// SecretsInVariable returns the secrets in a variable or header: any credentials inside the value, and the
// whole value if the name suggests a secret.
func SecretsInVariable(name, value string) []string {
	if len(value) < minLength {
		return nil
	}
	secrets, level := embeddedCredentials(value), secrecyOf(name)
	switch {
	case isURL(value): // keep the host visible
		for _, part := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("/?&=:@", r) }) {
			if isToken(part) {
				secrets = append(secrets, part)
			}
		}
	case level == public, isFolder(value):
	case value[0] == '{' && isJSON(value):
		for key, member := range gjson.Parse(value).ForEach {
			secrets = append(secrets, secretsInJSON(key.Str, member, 0)...)
			if level == secret && !isMetadataKey(key.Str) && !isURL(member.Str) || isToken(member.Str) {
				secrets = append(secrets, member.Str)
			}
		}
	case strings.EqualFold(name, "cookie"):
		secrets = append(secrets, SecretsInResponse("cookie: "+value)...)
	case level == secret, strings.EqualFold(name, "authorization"), isToken(trimAuthScheme(value)):
		secrets = append(secrets, trimAuthScheme(value))
	}
	return secrets
}

// isFolder distinguishes a working directory, as in HOST_PWD, from a password.
func isFolder(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	info, err := os.Stat(value)
	return err == nil && info.IsDir()
}

// randomTokensIn returns the random-looking words of an .env value, which are secret under almost any
// name. Versions and model names do not match, because their parts are short.
func randomTokensIn(name, value string) (secrets []string) {
	if words := splitWords(name); len(words) == 0 || slices.Contains(append([]string{"id", "host"}, locationWords...), words[len(words)-1]) {
		return nil
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		parts := strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune("-_.:", r) })
		if isToken(field) && !isURL(field) && !isJSON(value) && (slices.ContainsFunc(parts, isToken) || uuid().MatchString(field)) {
			secrets = append(secrets, field)
		}
	}
	return secrets
}

// embeddedCredentials finds credentials inside a value, except a password that is also the user or database name.
func embeddedCredentials(value string) []string {
	secrets := SecretsInResponse(value)
	if strings.Contains(value, "=") {
		for _, m := range connectionPassword().FindAllStringSubmatch(value, -1) {
			secrets = append(secrets, strings.Join(m[1:], ""))
		}
	}
	return slices.DeleteFunc(secrets, func(found string) bool { return strings.Count(value, found) > 1 && !looksRandom(found) })
}
