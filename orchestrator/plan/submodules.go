package plan

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// superproject is a repository that workers will need, with its submodules.
type superproject struct {
	git     git.Repo
	proto   *proto.Repo
	commits []string
	// places are the URLs and folders where it is kept. They may contain credentials, so none is stored.
	places []string
	// public says that workers clone it themselves.
	public bool
}

// ship stores the repository and, at any depth, its submodules, where workers could not clone them.
// A submodule that cannot be had here either is left out, and the log of each job that misses it says so.
func (p superproject) ship(ctx context.Context, store Store, mirrors git.Mirrors) (err error) {
	if !p.public {
		p.proto.Bundle, err = p.bundle(ctx, store)
		if err != nil {
			return err
		}
	}
	all, err := p.git.Submodules(ctx, p.commits...)
	if err != nil {
		return err
	}
	byPath := map[string][]git.Submodule{}
	for _, pin := range all {
		if !slices.Contains(byPath[pin.Path], pin) {
			byPath[pin.Path] = append(byPath[pin.Path], pin)
		}
	}
	p.proto.Submodules = map[string]*proto.Repo{}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		sub, err := p.open(ctx, mirrors, byPath[path])
		if err != nil {
			return err
		}
		if len(sub.commits) == 0 {
			continue
		}
		if err := sub.ship(ctx, store, mirrors); err != nil {
			return err
		}
		if !sub.public || len(sub.proto.Submodules) > 0 {
			p.proto.Submodules[proto.Text(path)] = sub.proto
		}
	}
	return nil
}

// open gathers the commits that one path pins into one mirror, though its URL may have changed between them.
func (p superproject) open(ctx context.Context, mirrors git.Mirrors, pins []git.Submodule) (superproject, error) {
	sub := superproject{
		public: p.public, proto: &proto.Repo{Name: proto.Text(p.proto.Name + "/" + pins[0].Path), Id: pins[0].MirrorID(p.proto.Id)},
	}
	published := p.proto.Url+p.proto.Origin != ""
	for _, pin := range pins {
		sources := p.sources(pin)
		for _, source := range sources {
			if !slices.Contains(sub.places, source) {
				sub.public = sub.public && pin.PlainHTTP() && readableByAnyone(ctx, p.git, pin.URL)
				sub.places = append(sub.places, source)
			}
		}
		published = published && pin.PlainHTTP()
		for _, source := range sources {
			mirror, err := mirrors.Fetched(ctx, sub.proto.Id, source, []string{pin.Commit})
			if err == nil && mirror.Has(ctx, pin.Commit) {
				sub.git, sub.commits = mirror, append(sub.commits, pin.Commit)
				break
			}
		}
	}
	if published {
		sub.proto.Origin = proto.Text(pins[0].URL)
	}
	return sub, context.Cause(ctx)
}

// sources lists where a submodule may be, the copies inside a local clone first.
// Only a repository on this machine may name a folder on this machine.
func (p superproject) sources(pin git.Submodule) []string {
	var sources []string
	for _, place := range p.places {
		if filepath.IsAbs(place) {
			for _, inside := range []string{filepath.Join(pin.Path, ".git"), filepath.Join(".git", "modules", pin.Name),
				filepath.Join("modules", pin.Name)} {
				if _, err := os.Stat(filepath.Join(place, inside)); err == nil && filepath.IsLocal(inside) {
					sources = append(sources, filepath.Join(place, strings.TrimSuffix(inside, "/.git")))
				}
			}
		}
		url := git.ResolveURL(place, pin.URL)
		if (isNetworkURL(url) || (url != "" && !isNetworkURL(place))) && !slices.Contains(sources, url) {
			sources = append(sources, url)
		}
	}
	return sources
}

// isNetworkURL accepts git's own transports, with ssh's short form, and no helper program ("name::address").
func isNetworkURL(url string) bool {
	before, after, ok := strings.Cut(url, ":")
	if strings.HasPrefix(after, "//") {
		return slices.Contains([]string{"http", "https", "ssh", "git"}, before)
	}
	return ok && !strings.Contains(before, "/") && !strings.HasPrefix(after, ":")
}

// readableByAnyone asks without the user's configuration, and so without their credentials.
func readableByAnyone(ctx context.Context, in git.Repo, url string) bool {
	_, err := in.Output(ctx, "ls-remote", "--", url, "HEAD")
	return err == nil
}
