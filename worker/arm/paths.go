package arm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"assay/proto"
)

// maxPaths is how many files of an answer are kept: more than any tree has, fewer than a flood.
const maxPaths = 100_000

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// read finds the ranked files in a reply.
func (s *Session) read(reply Reply, job *proto.Job) (*proto.Retrieval, error) {
	data := reply.Text
	if reply.Listing != nil && s.arm.Extract == "" && s.arm.Format == "" {
		data = reply.Listing
	}
	if reply.Truncated {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	text := colours.ReplaceAllString(strings.ReplaceAll(decode(data), "\r\n", "\n"), "")
	found := &proto.Retrieval{}
	var err error
	switch {
	case s.arm.Extract != "":
		found.Paths, err = extract(s.arm.Extract, text)
	case s.arm.Format != "":
		found, err = formats[s.arm.Format].files(text, job)
	default:
		found.Paths, err = s.lines(text)
	}
	if err != nil {
		return nil, err
	}
	found.Paths = s.distinct(found.Paths, maxPaths)
	return found, nil
}

// distinct returns the first paths, as the tree writes them and without repeats.
func (s *Session) distinct(given []string, most int) (paths []string) {
	seen := map[string]bool{}
	for _, p := range given {
		p, _ = s.resolve(p)
		if p != "." && !seen[proto.PathKey(p)] && len(seen) < most {
			seen[proto.PathKey(p)] = true
			paths = append(paths, p)
		}
	}
	return paths
}

// extract returns the [matches] of an arm's pattern.
func extract(pattern, text string) ([]string, error) {
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, err
	}
	return matches(re, text), nil
}

// matches returns each match of a pattern: its first group that matched, or else all of it.
func matches(re *regexp.Regexp, text string) (found []string) {
	for _, match := range re.FindAllStringSubmatch(text, -1) {
		found = append(found, cmp.Or(append(match[1:], match[0])...))
	}
	return found
}

var (
	// pathLike is a path without spaces, or one that has spaces and ends in an extension.
	pathLike = regexp.MustCompile(`^(?:[^\s:"{}<>]*[\pL\pN]|[^\t:"{}<>]+\.[A-Za-z]\w{0,7})$`)
	// decorated splits a line into what may be a path among other fields.
	decorated = regexp.MustCompile(`[^\s:",]+`)
)

// lines reads a path a line. A path that is not in the tree is a wrong answer. But output in which
// no line names a file and some line is no path, or which has a file's name amid other fields,
// is a message or another format, and scoring it would give a wrong number.
func (s *Session) lines(text string) ([]string, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("the output is not text; print a path a line")
	}
	var paths []string
	var odd, wrapped string
	inTree, seen := 0, map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || seen[line] {
			continue
		}
		seen[line], paths = true, append(paths, line)
		if len(paths) > maxPaths {
			break
		}
		if p, ok := s.resolve(line); ok {
			inTree++
		} else if !pathLike.MatchString(p) {
			odd = cmp.Or(odd, line)
		} else if wrapped == "" && strings.ContainsAny(p, " ,") && s.namesFile(p) {
			wrapped = line
		}
	}
	if line := cmp.Or(odd, wrapped); inTree == 0 && line != "" {
		return nil, fmt.Errorf("expected a path a line, but got %.200q; for other output, set extract: to a pattern for the paths", line)
	}
	return paths, nil
}

func (s *Session) namesFile(line string) bool {
	for _, field := range decorated.FindAllString(line, 20) {
		if _, ok := s.resolve(field); ok {
			return true
		}
	}
	return false
}

// resolve writes a path as the tree does, and reports whether it is there.
func (s *Session) resolve(p string) (string, bool) {
	if e, ok := s.tree.find(p); ok {
		return e.Path, true
	}
	p = strings.TrimSpace(p)
	if unquoted, err := strconv.Unquote(p); err == nil && p[0] == '"' { // as git prints unusual names
		p = unquoted
	}
	if u, err := url.Parse(p); err == nil && u.Scheme == "file" {
		p = u.Path
	}
	p = strings.TrimPrefix(proto.CleanPath(p), s.shell.values["workspace"]+"/")
	if e, ok := s.tree.find(p); ok {
		return e.Path, true
	}
	return p, false
}
