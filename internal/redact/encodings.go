package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// defaultPasswords are common in development. They protect nothing, and masking them would damage names and paths.
var defaultPasswords = []string{"password", "postgres", "postgresql", "changeme", "development", "localhost", "minioadmin", "rabbitmq"}

// maxEncoded is the longest secret whose encodings are searched for. Longer ones are found by their fragments.
const maxEncoded = 1024

// encodings returns each line of each secret, plain and in the forms in which tools escape it.
func encodings(secrets []string) []string {
	var forms []string
	for _, secret := range secrets {
		if strings.Contains(secret, "-----BEGIN ") { // a PEM key on one line, which the app will unescape
			secret = strings.NewReplacer(`\r`, "", `\n`, "\n").Replace(secret)
		}
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) < minLength || slices.Contains(defaultPasswords, line) || isPEMBoundary(line) {
				continue
			}
			if forms = append(forms, line); len(line) <= maxEncoded {
				forms = append(append(forms, escapedForms(line)...), base64Forms(line)...)
			}
		}
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < minLength })
}

func isPEMBoundary(line string) bool {
	return (strings.HasPrefix(line, "-----BEGIN ") || strings.HasPrefix(line, "-----END ")) && strings.HasSuffix(line, "-----") && strings.Count(line, "-----") == 2
}

// escapedForms escapes a value for URLs, HTML, XML, JSON and the string literals of common languages.
func escapedForms(value string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(value)
	inQuery, inLiteral, inMarkup := url.QueryEscape(value), inner(strconv.Quote(value)), html.EscapeString(value)
	inASCII := asciiJSON(inner(string(inJSON)))
	inPython := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(inASCII)
	return []string{
		inASCII, inPython, inner(strconv.Quote(inPython)), inner(strconv.Quote(inner(string(inJSON)))), // JSON inside JSON, as when a body is echoed
		inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.PathEscape(value),
		strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(inQuery), // encodeURIComponent
		inMarkup, strings.NewReplacer("&#34;", "&quot;", "&#39;", "&#x27;").Replace(inMarkup), strings.NewReplacer("&#34;", "&quot;", "&#39;", "'").Replace(inMarkup),
		inLiteral, inner(string(inJSON)), inner(strconv.QuoteToASCII(value)), inner(strconv.Quote(inLiteral)),
		strings.ReplaceAll(inLiteral, "/", `\/`), strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value),
	}
}

// asciiJSON escapes what is not ASCII, as Python's and PHP's JSON encoders do.
func asciiJSON(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// base64Forms encodes the value at each of the three alignments that it can have in longer text, such
// as Basic authentication's user:password. It drops the characters that depend on neighbouring bytes.
func base64Forms(value string) []string {
	forms := []string{base64.StdEncoding.EncodeToString([]byte(value))}
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		forms = append(forms, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
	}
	return forms
}
