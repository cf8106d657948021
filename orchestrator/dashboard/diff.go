package dashboard

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// How much of a patch a page shows.
const (
	shownDiffLines = 3000
	shownDiffWidth = 2000
)

// diff is a git patch, ready to be coloured.
type diff struct {
	Files []*diffFile
	// Cut says that the patch goes on.
	Cut bool
}

type diffFile struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct {
	// Kind is "add", "del", "same", "hunk" or "note".
	Kind string
	// Old and New number the line before and after; 0 where it is not there.
	Old, New int
	Text     string
}

// parseDiff takes any text. What it does not know as part of a patch becomes a note.
func parseDiff(patch string) (d diff) {
	var (
		file                 *diffFile
		before, after, lines int
		inHunk, binary       bool
	)
	for text := range strings.Lines(patch) {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
		names, starts := strings.CutPrefix(text, "diff --git ")
		if lines >= shownDiffLines {
			d.Cut = true
			break
		}
		if starts || file == nil {
			file, inHunk, binary = &diffFile{Name: "patch"}, false, false
			d.Files, lines = append(d.Files, file), lines+1
			if starts {
				file.Name = clip(shownDiffWidth, newName(names))
				continue
			}
		}
		line := diffLine{Kind: "note", Text: clip(shownDiffWidth, text)}
		switch {
		case binary:
			continue
		case strings.HasPrefix(text, "@@ "):
			line.Kind, inHunk = "hunk", true
			_, added, _ := strings.Cut(text, " +")
			before, after = 0, 0
			_, _ = fmt.Sscanf(text, "@@ -%d", &before) // Without numbers, lines count from 0.
			_, _ = fmt.Sscanf(added, "%d", &after)
		case !inHunk && (strings.HasPrefix(text, "index ") || strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "+++ ")):
			continue
		case !inHunk:
			binary = text == "GIT binary patch"
		case strings.HasPrefix(text, "+"):
			line.Kind, line.New = "add", after
			after, file.Added = after+1, file.Added+1
		case strings.HasPrefix(text, "-"):
			line.Kind, line.Old = "del", before
			before, file.Removed = before+1, file.Removed+1
		case !strings.HasPrefix(text, `\`):
			line.Kind, line.Old, line.New = "same", before, after
			before, after = before+1, after+1
		}
		file.Lines, lines = append(file.Lines, line), lines+1
	}
	return d
}

// quoted is how git writes a name that is not plain ASCII.
var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// newName shortens "a/NAME b/NAME". A renamed file keeps both its names.
func newName(names string) string {
	names = quoted.ReplaceAllStringFunc(names, func(name string) string {
		plain, _ := strconv.Unquote(name)
		return cmp.Or(plain, name)
	})
	half := len(names) / 2
	if name, ok := strings.CutPrefix(names[:half], "a/"); ok && names[half:] == " b/"+name {
		return name
	}
	return names
}
