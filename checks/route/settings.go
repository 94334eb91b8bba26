// Package route checks what a server answers to HTTP requests.
package route

import "time"

// Settings are the keys of a [[routes]] table, apart from its paths.
type Settings struct {
	Method  string            `toml:"method"`
	Headers map[string]string `toml:"headers" expand:"true"`
	Body    string            `toml:"body" expand:"true"`

	// Status lists the codes that pass. Without any, each 2xx does.
	Status      []int          `toml:"status"`
	Redirect    string         `toml:"redirect" expand:"true"`
	ContentType string         `toml:"content_type"`
	Contains    []string       `toml:"contains"`
	NotContains []string       `toml:"not_contains"`
	JSON        map[string]any `toml:"json"`
	MaxTime     time.Duration  `toml:"max_time"`
	// Allow switches default checks off.
	Allow []string `toml:"allow"`

	Timeout time.Duration `toml:"timeout"`
}
