package embedded

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// DataMajor returns the major version of Postgres that made a home's data, or "" if it has none yet.
func DataMajor(home string) (string, error) {
	major, err := os.ReadFile(filepath.Join(home, "postgres", "cluster", "data", "PG_VERSION"))
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return strings.TrimSpace(string(major)), err
}
