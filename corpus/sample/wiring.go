package sample

import (
	"embed"
	"io/fs"
	"strings"
)

// wiringName is the fixture of the semantics suite. It has one commit, and is no part of builtin:sample.
const wiringName = "Lending"

//go:embed wiring/*.slnx wiring/nuget.config wiring/src/*/*.cs wiring/src/*/*.csproj wiring/src/*/*.json
var wiringFiles embed.FS

func wiring() ([]commit, error) {
	c := commit{title: "Lend books", files: map[string]string{}}
	err := fs.WalkDir(wiringFiles, "wiring", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := wiringFiles.ReadFile(path)
		c.files[strings.TrimPrefix(path, "wiring/")] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	return []commit{c}, err
}
