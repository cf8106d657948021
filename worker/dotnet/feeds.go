package dotnet

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"assay/internal/git"
)

var password = regexp.MustCompile(`(?i)key=["'][^"']*password["']\s+value=["']([^"']+)|value=["']([^"']+)["']\s+key=["'][^"']*password["']`)

// useFeeds gives a bench the worker's NuGet configuration, as a user's own would be: below the repository's.
func (b *Bench) useFeeds(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("ASSAY_NUGET_CONFIG: %w", err)
	}
	for _, m := range password.FindAllStringSubmatch(string(data), -1) {
		b.secrets = append(b.secrets, html.UnescapeString(m[1]+m[2]))
	}
	// It takes the fence's place too, which would clear its feeds.
	config := File{[]byte(strings.Replace(string(data), "<packageSources>", "<packageSources><clear />", 1)), 0o644}
	return errors.Join(Lay(b.Home(), map[string]File{".nuget/NuGet/NuGet.Config": config}), Lay(string(b.Dir), map[string]File{nugetConfig: config}))
}

func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return git.Redact(text)
}

// forgetFeeds takes out of a package folder where each package came from, since a feed's URL can hold a credential.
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
		if err = errors.Join(err, json.Unmarshal(data, &keys)); err == nil {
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
