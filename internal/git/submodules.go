package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
)

// Submodule is a commit of another repository that a tree pins, with what .gitmodules says of it.
type Submodule struct {
	Path, Commit string
	// Name and URL are empty if .gitmodules does not list the path.
	Name, URL string
}

// MirrorID names the submodule's mirror, given its parent's.
func (s Submodule) MirrorID(parent string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(parent+"\x00"+s.Path)))
}

// PlainHTTP reports whether the URL is an absolute HTTP one without a credential, the only kind that workers clone.
func (s Submodule) PlainHTTP() bool { return PlainHTTP(s.URL) }

// PlainHTTP reports whether a location is an absolute HTTP URL without a credential.
func PlainHTTP(location string) bool {
	u, err := url.Parse(location)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.User == nil && strings.HasPrefix(location, u.Scheme+"://")
}

// Submodules lists the submodules of those commits that have a .gitmodules, commit by commit.
func (r Repo) Submodules(ctx context.Context, commits ...string) ([]Submodule, error) {
	asked := make([]string, len(commits))
	for i, commit := range commits {
		asked[i] = commit + ":.gitmodules " + commit
	}
	out, err := r.Filter(ctx, asked, "cat-file", "--batch-check=%(objecttype) %(objectname) %(rest)")
	if err != nil {
		return nil, err
	}
	var all []Submodule
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) != 3 || fields[0] != "blob" {
			continue
		}
		entries, err := r.Tree(ctx, fields[2])
		if err != nil {
			return nil, err
		}
		config, err := r.Output(ctx, "config", "--no-includes", "--list", "-z", "--blob", fields[1])
		if err != nil && !Refused(err) { // a broken file lists nothing
			return nil, err
		}
		all = append(all, pinned(entries, config)...)
	}
	return all, nil
}

func pinned(entries []Entry, config string) (all []Submodule) {
	names, values := map[string]string{}, map[string]string{}
	for _, field := range Fields(config) {
		key, value, _ := strings.Cut(field, "\n")
		key = strings.TrimPrefix(key, "submodule.")
		values[key] = value
		if strings.HasSuffix(key, ".path") {
			names[strings.TrimSuffix(value, "/")] = strings.TrimSuffix(key, ".path")
		}
	}
	for _, e := range entries {
		if name := names[e.Path]; e.IsSubmodule() {
			all = append(all, Submodule{e.Path, e.ID, name, values[name+".url"]})
		}
	}
	return all
}

// ResolveURL resolves a submodule's URL against its parent's, as git does: the parent counts as a folder.
func ResolveURL(parent, location string) string {
	if !strings.HasPrefix(location, "./") && !strings.HasPrefix(location, "../") {
		return location
	}
	for parent = strings.TrimRight(parent, "/") + "/"; ; {
		if rest, ok := strings.CutPrefix(location, "./"); ok {
			location = rest
		} else if rest, ok := strings.CutPrefix(location, "../"); ok {
			location, parent = rest, parent[:strings.LastIndexAny(strings.TrimSuffix(parent, "/"), "/:")+1]
		} else {
			return parent + location
		}
	}
}
