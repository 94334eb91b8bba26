package redact

import (
	"slices"
	"strings"
)

var (
	// secretEndings also end compounds, as in APIKEY and csrfmiddlewaretoken.
	secretEndings = []string{"token", "secret", "password", "passwd", "passphrase", "credential"}
	// notPasswords end like DBPASS and DBPWD.
	notPasswords = strings.Fields("bypass compass askpass oldpwd")
	// sessionWords name what a signed-in client sends.
	sessionWords = strings.Fields("auth authorization bearer jwt csrf xsrf session sessionid sessid sid jsessionid phpsessid")
	// hintWords name values that are often secret.
	hintWords = strings.Fields("dsn webhook salt pepper cookie signature private license")

	// A name that ends in one of placeWords says where a secret is, and one that
	// ends in one of settingWords says something about it.
	placeWords   = strings.Fields("path file dir name")
	settingWords = strings.Fields("type url uri endpoint host header prefix field algorithm alg length size ttl lifetime expiry expiration timeout issuer audience provider backend store region mode")

	// Before "key", these say whether it opens something or looks something up.
	openingKeys = strings.Fields("api access secret private auth session signing encryption license master client app service admin")
	lookupKeys  = strings.Fields("cache sort partition primary foreign routing object storage idempotency public mon hot")
)

// wordsOf splits a name in any casing style into lower-case words.
func wordsOf(name string) (words []string) {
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

// kindOfKey gives the word before "key" in the i-th word, as in API_KEY or APIKEY.
func kindOfKey(words []string, i int) (kind string, isKey bool) {
	kind, isKey = strings.CutSuffix(strings.TrimSuffix(words[i], "s"), "key")
	if kind == "" && i > 0 {
		kind = words[i-1]
	}
	return kind, isKey
}

// secrecy is what a variable's name says of its value.
type secrecy int

const (
	public secrecy = iota
	secretIfRandom
	secret
)

// secrecyOf goes by words, so that KEYBOARD is no secret, nor is SSH_KEY_PATH,
// whose value a summary may have to show.
func secrecyOf(name string) secrecy {
	words := wordsOf(name)
	if len(words) == 0 || slices.Contains(placeWords, words[len(words)-1]) || name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return public
	}
	level := public
	for i, word := range words {
		switch kind, isKey := kindOfKey(words, i); {
		case hasSecretEnding(word), abbreviatesPassword(word), word == "pat", isKey && !slices.Contains(lookupKeys, kind):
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

// describes is true of the keys in a JSON credential that say whose it is, such as project_id.
func describes(key string) bool {
	return slices.ContainsFunc(wordsOf(key), func(word string) bool {
		return slices.Contains([]string{"id", "email", "domain", "user", "username"}, word) || slices.Contains(placeWords, word) || slices.Contains(settingWords, word)
	})
}

// labelsCredential is stricter than secrecyOf, as output is full of names such as
// KeyError, cacheKey and tokenizer. The label may include the word before the name.
func labelsCredential(label string) bool {
	words := wordsOf(label)
	last := len(words) - 1
	if last > 0 && (words[last] == "value" || words[last] == "base" || words[last] == "id" && words[last-1] == "session") {
		last--
	}
	if last < 0 {
		return false
	}
	if kind, isKey := kindOfKey(words, last); isKey {
		isVariable := label == strings.ToUpper(label) && kind != "" && !slices.Contains(lookupKeys, kind)
		return isVariable || slices.Contains(openingKeys, kind)
	}
	return hasSecretEnding(words[last]) || slices.Contains(sessionWords, words[last])
}

// namesSession is true of the names of cookies that identify a user.
func namesSession(name string) bool {
	return strings.EqualFold(name, "id") || labelsCredential(name)
}
