package use

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/proto"
)

// change finds the files of the real change in what tools print. Its files and working directories are as [plain] writes them.
type change struct{ files, dirs []string }

func newChange(files, dirs []string) (c change) {
	for _, file := range files {
		c.files = append(c.files, proto.PathKey(proto.CleanPath(file)))
	}
	for _, dir := range dirs {
		c.dirs = append(c.dirs, proto.PathKey(proto.CleanPath(dir))+"/")
	}
	return c
}

// search returns 1 for checked if the files are known, and for named if the answer has one that the arguments lack.
func (c change) search(answer, arguments string) (checked, named int) {
	if len(c.files) == 0 {
		return 0, 0
	}
	answer, arguments = plain(answer), plain(arguments)
	if slices.ContainsFunc(c.files, func(file string) bool { return c.names(answer, file) && !c.names(arguments, file) }) {
		return 1, 1
	}
	return 1, 0
}

var separators = strings.NewReplacer(`\\`, "/", `\/`, "/", `\`, "/")

// plain returns a text, or the strings of a JSON document, in lower case and with forward slashes.
func plain(text string) string {
	if json.Valid([]byte(text)) {
		var texts []string
		tokens := json.NewDecoder(strings.NewReader(text))
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			if s, ok := token.(string); ok {
				texts = append(texts, s)
			}
		}
		text = strings.Join(texts, "\n")
	}
	return proto.PathKey(separators.Replace(text))
}

// goesOn matches what makes a longer name of a path, as "proj" does after "App.cs".
var goesOn = regexp.MustCompile(`^\.?[\pL\pN_/]`)

func inPath(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./", r)
}

// names reports whether a text has the file's whole path, and not only another that ends alike.
func (c change) names(text, file string) bool {
	for {
		before, after, found := strings.Cut(text, file)
		if !found {
			return false
		}
		if !goesOn.MatchString(after) && c.isRoot(before[len(strings.TrimRightFunc(before, inPath)):]) {
			return true
		}
		text = after
	}
}

// isRoot takes an absolute folder outside the working directory for the root too, since an index may have been built elsewhere.
func (c change) isRoot(folder string) bool {
	for _, dir := range c.dirs {
		if _, within, ok := strings.Cut(folder, dir); ok {
			return within == "" || within == "./"
		}
	}
	return slices.Contains([]string{"", "./", "a/", "b/"}, folder) || strings.HasPrefix(folder, "/") && strings.HasSuffix(folder, "/")
}
