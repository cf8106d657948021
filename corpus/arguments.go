package corpus

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/fault"
)

// FromArguments reads a command line's corpus files, and repositories given as a folder or a URL, as one corpus.
func FromArguments(args ...string) (*Corpus, error) {
	var files, locations []string
	for _, arg := range args {
		arg = strings.TrimPrefix(arg, "file://")
		info, err := os.Stat(arg)
		switch {
		case isRemote(arg) || (err == nil && info.IsDir()):
			locations = append(locations, arg)
		case os.IsNotExist(err) && !strings.HasPrefix(arg, BuiltinPrefix):
			return nil, fault.Inputf("there is no %s; give a repository's folder or URL, a corpus file, or one of %s",
				arg, strings.Join(Builtins(), ", "))
		default:
			files = append(files, arg)
		}
	}
	c, err := Load(files...)
	if err != nil {
		return nil, err
	}
	for _, location := range locations {
		if !isRemote(location) {
			location, err = rootOf(location)
			if err != nil {
				return nil, err
			}
		}
		r := &Repo{Name: nameOf(location), URL: location, Extensions: DefaultExtensions, errorf: fault.Inputf}
		for n := 2; slices.Contains(c.Names(), r.Name); n++ {
			if slices.ContainsFunc(c.Repos, func(other *Repo) bool { return other.URL == r.URL }) {
				return nil, fault.Inputf("%s is given twice, which would count its changes twice", withoutCredential(location))
			}
			r.Name = fmt.Sprintf("%s-%d", nameOf(location), n)
		}
		c.Repos = append(c.Repos, r)
	}
	return c, nil
}

// rootOf finds the repository that a folder lies in, as git would.
func rootOf(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for root := dir; ; root = filepath.Dir(root) {
		if isRepository(root) && filepath.Base(root) != ".git" {
			return root, nil
		}
		if root == filepath.Dir(root) {
			return "", fault.Inputf("%s is not in a git repository; give a repository's folder or URL, or a corpus file", dir)
		}
	}
}

func nameOf(location string) string {
	last := path.Base(withoutCredential(location))
	return strings.TrimSuffix(last[strings.LastIndexByte(last, ':')+1:], ".git")
}
