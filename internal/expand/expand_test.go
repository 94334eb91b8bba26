package expand

import (
	"strings"
	"testing"
)

func lookup(name string) (string, bool) {
	value, ok := map[string]string{"HOST": "localhost", "EMPTY": "", "TRICK": "${HOST}"}[name]
	return value, ok
}

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"http://${HOST}/${EMPTY}": "http://localhost/",
		"$${HOST}":                "${HOST}",
		`{"$ref": "$HOST"}`:       `{"$ref": "$HOST"}`,
		"${TRICK}":                "${HOST}",
		"${not a name}":           "${not a name}",
	} {
		if got, err := String(text, lookup); got != want || err != nil {
			t.Errorf("String(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestTheFirstUnsetVariableIsNamed(t *testing.T) {
	if _, err := String("${FIRST} ${SECOND}", lookup); err == nil || !strings.Contains(err.Error(), "FIRST is not set") {
		t.Errorf("got %v", err)
	}
}
