package config

import "github.com/verify/verify/checks"

// Key identifies a check across kinds. The hooks store it.
type Key string

// NewKey returns the key of the check with this kind and name.
func NewKey(kind checks.Kind, name string) Key {
	return Key(string(kind) + " " + name)
}

// KeyOf returns the key of the check that gave a result.
func KeyOf(r checks.Result) Key {
	return NewKey(r.Kind, r.Check)
}

// Key returns the check's key.
func (c *Check) Key() Key {
	return NewKey(c.Kind, c.Name)
}
