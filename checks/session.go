package checks

import (
	"encoding/json"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Session is a signed-in browser's state.
type Session struct {
	// Cookies apply to the host in their Domain. A leading dot includes its subdomains.
	Cookies []*http.Cookie
	// Storage holds what pages have stored, by origin.
	Storage map[string]Storage
	// Headers holds the headers that the browser adds to its requests, by origin.
	Headers map[string]map[string]string
}

// Storage is one origin's local storage, session storage and IndexedDB.
type Storage struct {
	Local     map[string]string `json:"local,omitempty"`
	Session   map[string]string `json:"session,omitempty"`
	Databases []Database        `json:"databases,omitempty"`
}

// Database is an IndexedDB database, as the browser's page script writes it.
type Database struct {
	Schema  json.RawMessage `json:"schema"`
	Records []Record        `json:"records"`
}

// Record is a key and a value of one of a database's stores.
type Record struct {
	Store string          `json:"store"`
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
}

// Stored yields the name and value of all that is stored, in a fixed order. A structured value is JSON.
func (s Session) Stored() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, origin := range slices.Sorted(maps.Keys(s.Storage)) {
			stored := s.Storage[origin]
			for _, area := range []map[string]string{stored.Local, stored.Session} {
				for _, key := range slices.Sorted(maps.Keys(area)) {
					if !yield(key, area[key]) {
						return
					}
				}
			}
			for _, database := range stored.Databases {
				for _, record := range database.Records {
					if !yield(record.entry()) {
						return
					}
				}
			}
		}
	}
}

// entry returns a record as local storage would hold it.
func (r Record) entry() (name, value string) {
	if json.Unmarshal(r.Value, &value) != nil {
		value = string(r.Value)
	}
	return strings.Trim(string(r.Key), `"`), value
}
