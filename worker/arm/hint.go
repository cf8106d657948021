package arm

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"assay/internal/term"
	"assay/proto"
)

// hintBytes is how much of an output is searched for a hint.
const hintBytes = 64 << 10

var fileName = regexp.MustCompile(`[\w./\\-]+\.\w+`)

// hint says why an answer that names no file of the tree may have been misread. It is empty for any other answer.
func (t *tree) hint(pattern string, paths []string, output string) string {
	if strings.TrimSpace(output) == "" || int(t.outside(paths)) < len(paths) || (len(paths) == 0 && pattern == "") {
		return ""
	}
	fault, mend := "The pattern in extract matches nothing in the output.", ""
	if len(paths) > 0 {
		fault, mend = "None of the answer's paths is a file of the repository.", t.misplaced(paths)
	}
	if mend != "" {
		return fault + "\n" + mend
	}
	words, seen, first := fileName.FindAllString(colours.ReplaceAllString(output, ""), -1), map[string]bool{}, ""
	for _, word := range words {
		if e, ok := t.find(proto.CleanPath(word)); ok {
			seen[e.Path], first = true, cmp.Or(first, e.Path)
		}
	}
	if first != "" {
		return fmt.Sprintf("%s\nThe output names %s of the repository, such as %s. Try extract: '[\\w./-]+%s\\b'",
			fault, term.Count(len(seen), "file"), first, regexp.QuoteMeta(path.Ext(first)))
	}
	const nothing = "The output names no such file, so perhaps the tool found nothing or looked elsewhere than in {{workspace}}."
	return fault + "\n" + cmp.Or(t.misplaced(words), nothing)
}

// misplaced looks among the first paths for one that is a file's but for its leading folders.
func (t *tree) misplaced(paths []string) string {
	for _, p := range paths[:min(len(paths), 20)] {
		p = proto.CleanPath(p)
		for _, rest, more := strings.Cut(p, "/"); more; _, rest, more = strings.Cut(rest, "/") {
			if _, ok := t.find(rest); ok {
				prefix := strings.TrimSuffix(p, rest)
				return fmt.Sprintf("%s is a file without its prefix %s. Print paths from the repository's root, or try extract: '%s([\\w./-]+%s)\\b'",
					p, prefix, regexp.QuoteMeta(prefix), regexp.QuoteMeta(path.Ext(rest)))
			}
		}
		for _, e := range t.files {
			if strings.HasSuffix(e.Path, "/"+p) {
				return fmt.Sprintf("%s may stand for %s. Print paths from the repository's root.", p, e.Path)
			}
		}
	}
	return ""
}
