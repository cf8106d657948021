package sample

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A history file is a series of commits. Its marks start a line:
//
//	== TITLE       begins a commit; "== #12 TITLE" merges it as that pull request
//	-- PATH        is followed by the whole file; "-- ARCHIVE!PATH" puts it in a zip archive
//	~~ PATH        is followed by one hunk, whose lines start with a space, - or +
type commit struct {
	title string
	// pull is the number of its pull request, or "".
	pull string
	// files is the whole tree after it.
	files map[string]string
}

func parse(history string) ([]commit, error) {
	var commits []commit
	files := map[string]string{}
	for _, section := range sections(history) {
		mark, name, body := section[0], section[1], section[2]
		switch mark {
		case "==":
			files = maps.Clone(files)
			c := commit{title: name, files: files}
			if rest, isPull := strings.CutPrefix(name, "#"); isPull {
				c.pull, c.title, _ = strings.Cut(rest, " ")
			}
			commits = append(commits, c)
		case "--":
			files[name] = body
		default:
			before, after := sides(body)
			if strings.Count(files[name], before) != 1 {
				return nil, fmt.Errorf("a hunk does not match exactly one place in %s:\n%s", name, body)
			}
			files[name] = strings.Replace(files[name], before, after, 1)
		}
	}
	return commits, nil
}

// sections splits a history into its marks, each with the rest of its line and the lines after it.
func sections(history string) [][3]string {
	var all [][3]string
	for line := range strings.Lines(strings.ReplaceAll(history, "\r\n", "\n")) {
		if mark, name, _ := strings.Cut(line, " "); mark == "==" || mark == "--" || mark == "~~" {
			all = append(all, [3]string{mark, strings.TrimSpace(name)})
		} else {
			all[len(all)-1][2] += line
		}
	}
	return all
}

func sides(hunk string) (before, after string) {
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}

// tree returns the commit's files, with the members of archives zipped. They are stored, not
// compressed, so that the bytes and with them the commits' ids never depend on the Go version.
func (c commit) tree() (map[string]string, error) {
	tree := map[string]string{}
	members := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		if archive, member, ok := strings.Cut(path, "!"); ok {
			members[archive] = append(members[archive], member)
		} else {
			tree[path] = c.files[path]
		}
	}
	for archive, names := range members {
		var data bytes.Buffer
		zipper := zip.NewWriter(&data)
		for _, name := range names {
			w, err := zipper.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: epoch})
			if err == nil {
				_, err = w.Write([]byte(c.files[archive+"!"+name]))
			}
			if err != nil {
				return nil, err
			}
		}
		if err := zipper.Close(); err != nil {
			return nil, err
		}
		tree[archive] = data.String()
	}
	return tree, nil
}
