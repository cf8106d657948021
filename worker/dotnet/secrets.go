package dotnet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/git"
)

func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return git.Redact(text)
}

// forgetFeeds takes out of a package folder where each package came from, since a feed's URL can contain a credential.
func forgetFeeds(packages string) error {
	root, err := os.OpenRoot(packages)
	if err != nil {
		return err
	}
	defer root.Close()
	notes, err := fs.Glob(root.FS(), "*/*/.nupkg.metadata")
	for _, note := range notes {
		if info, err := root.Lstat(note); err != nil || !info.Mode().IsRegular() {
			continue
		}
		var keys map[string]json.RawMessage
		data, err := root.ReadFile(note)
		err = errors.Join(err, json.Unmarshal(data, &keys))
		if err == nil {
			delete(keys, "source")
			data, _ = json.Marshal(keys)
			err = root.WriteFile(note, data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(packages, note), err)
		}
	}
	return err
}
