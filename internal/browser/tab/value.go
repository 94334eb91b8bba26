package tab

import (
	"cmp"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// Describe formats a JavaScript value much as a console does.
func Describe(o *proto.RuntimeRemoteObject) string {
	switch {
	case o == nil || o.Type == proto.RuntimeRemoteObjectTypeUndefined:
		return "undefined"
	case o.Type == proto.RuntimeRemoteObjectTypeString:
		return o.Value.Str()
	case o.Preview != nil && len(o.Preview.Properties) > 0 && (o.Subtype == "" || o.Subtype == proto.RuntimeRemoteObjectSubtypeArray):
		properties := make([]string, len(o.Preview.Properties))
		for i, p := range o.Preview.Properties {
			properties[i] = p.Name + ": " + p.Value
		}
		return "{" + strings.Join(properties, ", ") + "}"
	default:
		return cmp.Or(o.Description, o.Value.JSON("", ""))
	}
}

// DescribeException formats a thrown value, with its stack if it has one.
func DescribeException(details *proto.RuntimeExceptionDetails) string {
	if details.Exception == nil {
		return strings.TrimPrefix(strings.TrimPrefix(details.Text, "Uncaught "), "(in promise) ")
	}
	return Describe(details.Exception)
}

// FirstLine returns the first line of text that is not blank, trimmed.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// Truncate replaces all after the first width runes with an ellipsis.
func Truncate(text string, width int) string {
	for offset := range text {
		if width--; width < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}
