// Package sample is the bundled corpus: small .NET repositories, each with a history of fixes and
// features, that build and test with the SDK alone. They are written out as git repositories when
// first needed, with the same commit ids on every machine.
//
// Between them they contain what makes real repositories hard. Pantry has a .NET Framework target beside
// net10.0 and a snapshot file. Almanac pins an older SDK, keeps its solution in a subfolder, has test
// names that change on every run and a test that always fails. Permalink restores from a local feed,
// and its last change adds a package.
package sample

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"assay/internal/git"
	"assay/proto"
)

//go:embed history/*.txt
var histories embed.FS

var epoch = time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)

// Open returns the sample repository with this name, building it among the mirrors if need be.
func Open(ctx context.Context, mirrors git.Mirrors, name string) (git.Repo, error) {
	commits, err := commitsOf(name)
	if err != nil {
		return "", err
	}
	var stream bytes.Buffer
	if err := fastImport(&stream, commits); err != nil {
		return "", err
	}
	return mirrors.Imported(ctx, "sample-"+proto.Hash(stream.Bytes())[:16], &stream)
}

func commitsOf(name string) ([]commit, error) {
	if name == wiringName {
		return wiring()
	}
	common, _ := histories.ReadFile("history/common.txt")
	own, err := histories.ReadFile("history/" + name + ".txt")
	if err != nil || name == "common" {
		return nil, fmt.Errorf("the sample has no repository %q", name)
	}
	return parse(string(common) + string(own))
}

// fastImport writes the commits in git's fast-import format, a day apart.
func fastImport(w io.Writer, commits []commit) error {
	mark := 0
	for day, c := range commits {
		tree, err := c.tree()
		if err != nil {
			return err
		}
		write := func(message string, parents ...int) {
			mark++
			fmt.Fprintf(w, "commit %s\nmark :%d\ncommitter Assay <assay@localhost> %d +0000\ndata %d\n%s\n",
				git.DefaultBranch, mark, epoch.AddDate(0, 0, day).Unix(), len(message)+1, message)
			for i, parent := range parents {
				if parent > 0 {
					fmt.Fprintf(w, "%s :%d\n", []string{"from", "merge"}[i], parent)
				}
			}
			for _, path := range slices.Sorted(maps.Keys(tree)) {
				fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n", path, len(tree[path]), tree[path])
			}
		}
		previous := mark
		write(c.title, previous)
		if c.pull != "" {
			write(fmt.Sprintf("Merge pull request #%s from sample/change-%[1]s\n\n%s", c.pull, c.title), previous, mark)
		}
	}
	return nil
}
