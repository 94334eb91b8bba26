// Package digest hashes strings into ids. The ids are stored in .verify/, so
// the hash must not change.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Of returns 32 hex digits that identify the parts.
func Of(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Short returns the first 16 digits of Of, for ids that are stored in bulk.
func Short(parts ...string) string {
	return Of(parts...)[:16]
}
