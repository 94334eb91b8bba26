package expand

import (
	"encoding/json"
	"html"
	"net/url"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// An Escaper writes a value so that it stays one value after the given text.
type Escaper func(value, before string) string

// Plain leaves the value as it is.
func Plain(value, _ string) string {
	return value
}

// InAddress escapes a value for a path or a query. At the start it is the address itself, as from a Location header.
func InAddress(value, before string) string {
	if before == "" {
		return value
	} else if value == "." || value == ".." { // they would name another path
		return strings.Repeat("%2E", len(value))
	}
	return percentEncode(value)
}

// percentEncode writes a space as %20, which paths, queries and forms all read.
func percentEncode(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

// InRequest returns the Escaper for a request's body. Without a content type, a body is a form unless it starts like JSON or markup.
func InRequest(contentType string) Escaper {
	contentType = strings.ToLower(contentType)
	return func(value, before string) string {
		switch start := strings.TrimSpace(before); {
		case start == "":
			return value
		case contentType == "" && strings.ContainsAny(start[:1], `{["<`):
			return InUntyped(value, before)
		case strings.Contains(contentType, "json"):
			return inJSON(value, before)
		case contentType == "", strings.Contains(contentType, "x-www-form-urlencoded"):
			return percentEncode(value)
		case strings.Contains(contentType, "xml"), strings.Contains(contentType, "html"):
			return html.EscapeString(value)
		default:
			return value
		}
	}
}

// InUntyped escapes a value for a body that is JSON or markup if it starts like that, and else plain text.
func InUntyped(value, before string) string {
	switch start := strings.TrimSpace(before); {
	case strings.IndexAny(start, `{["`) == 0:
		return inJSON(value, before)
	case strings.HasPrefix(start, "<"):
		return html.EscapeString(value)
	default:
		return value
	}
}

// formValue matches the end of a form whose last field has its name.
var formValue = lazyre.New(`(?:^|&)[^\s"=&]+=[^\s"&]*$`)

// OnlyInValues limits a body's Escaper to quoted strings and the values of a form's fields.
// Elsewhere an environment variable may hold a piece of the body, such as several fields.
func OnlyInValues(escape Escaper) Escaper {
	return func(value, before string) string {
		if endsInString(before) || formValue().MatchString(strings.TrimSpace(before)) {
			return escape(value, before)
		}
		return value
	}
}

// inJSON quotes a value outside a string, unless it is a JSON value already, such as a number.
func inJSON(value, before string) string {
	quoted, _ := json.Marshal(value) // a string always encodes
	switch {
	case endsInString(before):
		return string(quoted[1 : len(quoted)-1])
	case json.Valid([]byte(value)) && !strings.HasPrefix(value, `"`):
		return value
	default:
		return string(quoted)
	}
}

func endsInString(text string) (inString bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			inString = !inString
		case '\\':
			i++
		}
	}
	return inString
}
