package redact

import (
	"slices"
	"strings"
)

var (
	// secretEndings also match compounds, as in AUTHTOKEN and csrfmiddlewaretoken.
	secretEndings = []string{"token", "secret", "password", "passwd", "passphrase", "credential"}
	// notPasswords end like DBPASS or DBPWD, but are not passwords.
	notPasswords = strings.Fields("bypass compass askpass oldpwd")
	// sessionWords name the headers and cookies that a signed-in client sends.
	sessionWords = strings.Fields("auth authorization bearer jwt csrf xsrf session sessionid sessid sid jsessionid phpsessid")
	// hintWords name values that are often secret.
	hintWords = strings.Fields("dsn webhook salt pepper cookie signature private license")

	// A name that ends in one of locationWords holds a secret's location, not the secret. One that ends in
	// one of settingWords holds a setting, as in TOKEN_TTL.
	locationWords = strings.Fields("path file dir name")
	settingWords  = strings.Fields("type url uri endpoint host header prefix field algorithm alg length size ttl lifetime expiry expiration timeout issuer audience provider backend store region mode")

	// Before "key", these words distinguish a credential (API_KEY) from an identifier (CACHE_KEY).
	credentialKeys = strings.Fields("api access secret private auth session signing encryption license master client app service admin")
	identifierKeys = strings.Fields("cache sort partition primary foreign routing object storage idempotency public mon hot")
)

// splitWords splits a name in any casing style into lower-case words.
func splitWords(name string) (words []string) {
	for _, run := range alnumRuns(name) {
		for segment := range segments(run) {
			if !isDigit(segment[0]) {
				words = append(words, strings.ToLower(segment))
			}
		}
	}
	return words
}

func hasSecretEnding(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(word, end) })
}

func abbreviatesPassword(word string) bool {
	return word == "pw" || (strings.HasSuffix(word, "pass") || strings.HasSuffix(word, "pwd")) && !slices.Contains(notPasswords, word)
}

// keyQualifier returns "api" for the key in API_KEY or APIKEY. i is the index of the word to check.
func keyQualifier(words []string, i int) (kind string, isKey bool) {
	kind, isKey = strings.CutSuffix(strings.TrimSuffix(words[i], "s"), "key")
	if kind == "" && i > 0 {
		kind = words[i-1]
	}
	return kind, isKey
}

// secrecy says how likely a variable is to be secret, judging by its name.
type secrecy int

const (
	public secrecy = iota
	secretIfRandom
	secret
)

// secrecyOf matches whole words, so KEYBOARD is public. So is SSH_KEY_PATH, which a summary may need to show.
func secrecyOf(name string) secrecy {
	words := splitWords(name)
	if len(words) == 0 || slices.Contains(locationWords, words[len(words)-1]) || name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return public
	}
	level := public
	for i, word := range words {
		switch kind, isKey := keyQualifier(words, i); {
		case hasSecretEnding(word), abbreviatesPassword(word), word == "pat", isKey && !slices.Contains(identifierKeys, kind):
			level = secret
		case isKey, slices.Contains(sessionWords, word), slices.Contains(hintWords, word):
			level = max(level, secretIfRandom)
		}
	}
	if slices.Contains(settingWords, words[len(words)-1]) {
		return min(level, secretIfRandom)
	}
	return level
}

// isMetadataKey matches the non-secret keys of a JSON credential, such as project_id.
func isMetadataKey(key string) bool {
	return slices.ContainsFunc(splitWords(key), func(word string) bool {
		return slices.Contains([]string{"id", "email", "domain", "user", "username"}, word) || slices.Contains(locationWords, word) || slices.Contains(settingWords, word)
	})
}

// isCredentialLabel is stricter than secrecyOf, because output is full of names such as KeyError,
// cacheKey and tokenizer. The label may be two words, as in "API key".
func isCredentialLabel(label string) bool {
	words := splitWords(label)
	last := len(words) - 1
	if last > 0 && (words[last] == "value" || words[last] == "base" || words[last] == "id" && words[last-1] == "session") {
		last--
	}
	if last < 0 {
		return false
	}
	if kind, isKey := keyQualifier(words, last); isKey {
		isVariable := label == strings.ToUpper(label) && kind != "" && !slices.Contains(identifierKeys, kind)
		return isVariable || slices.Contains(credentialKeys, kind)
	}
	return hasSecretEnding(words[last]) || slices.Contains(sessionWords, words[last])
}

// isSessionName matches the names of cookies that identify a user.
func isSessionName(name string) bool {
	return strings.EqualFold(name, "id") || isCredentialLabel(name)
}
