package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// stockValues are the passwords of development set-ups. They hide nothing, and
// masking them would take the words out of names and paths.
var stockValues = []string{"password", "postgres", "postgresql", "changeme", "development", "localhost", "minioadmin", "rabbitmq"}

// maxEncoded is the longest secret whose escaped forms are looked for. Pieces find enough of a longer one.
const maxEncoded = 1024

// spellings gives each line of each secret, plain and as tools escape it.
func spellings(secrets []string) []string {
	var forms []string
	for _, secret := range secrets {
		if strings.Contains(secret, "-----BEGIN ") { // a key on one line, whose app restores the line ends
			secret = strings.NewReplacer(`\r`, "", `\n`, "\n").Replace(secret)
		}
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) < minLength || slices.Contains(stockValues, line) || isPEMBoundary(line) {
				continue
			}
			if forms = append(forms, line); len(line) <= maxEncoded {
				forms = append(append(forms, escaped(line)...), inBase64(line)...)
			}
		}
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < minLength })
}

func isPEMBoundary(line string) bool {
	return (strings.HasPrefix(line, "-----BEGIN ") || strings.HasPrefix(line, "-----END ")) && strings.HasSuffix(line, "-----") && strings.Count(line, "-----") == 2
}

// escaped writes a value as in URLs, HTML, XML, JSON and the literals of common languages.
func escaped(value string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(value)
	inQuery, inLiteral, inMarkup := url.QueryEscape(value), inner(strconv.Quote(value)), html.EscapeString(value)
	return []string{
		inQuery, url.PathEscape(value),
		strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(inQuery), // encodeURIComponent
		inMarkup, strings.NewReplacer("&#34;", "&quot;", "&#39;", "&#x27;").Replace(inMarkup), strings.NewReplacer("&#34;", "&quot;", "&#39;", "'").Replace(inMarkup),
		inLiteral, inner(string(inJSON)), inner(strconv.QuoteToASCII(value)), inner(strconv.Quote(inLiteral)),
		strings.ReplaceAll(inLiteral, "/", `\/`), strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value),
	}
}

// inBase64 gives the characters that the value alone decides, at each of the three
// offsets that it can have in a longer text, such as the user:password of Basic authentication.
func inBase64(value string) []string {
	forms := []string{base64.StdEncoding.EncodeToString([]byte(value))}
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		forms = append(forms, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
	}
	return forms
}
