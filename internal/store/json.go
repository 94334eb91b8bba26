package store

import (
	"encoding/json"

	"github.com/verify/verify/internal/atomicfile"
)

// readJSON returns the zero value if the file is missing or damaged.
func readJSON[T any](path string) (value T) {
	if data, err := atomicfile.Read(path); err != nil || json.Unmarshal(data, &value) != nil {
		var zero T // Unmarshal may have filled a part
		return zero
	}
	return value
}

func (s Store) writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.replace(path, data, 0o600)
}
