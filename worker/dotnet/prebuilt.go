package dotnet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"assay/internal/files"
	"assay/proto"
	"assay/worker/cache"
)

// Prebuilt is a build of files that no subject wrote. A bench that starts from it compiles only what its own files change.
type Prebuilt struct {
	prebuiltRecord
	tree  *Tree
	entry *cache.Entry
}

type prebuiltRecord struct {
	// Unusable says why a build that starts from this one could come out differently from a clean one.
	Unusable string
	Builds   map[string]*Build
	// Sources are the files that it was built from, and Outputs has the times of those that it wrote, by which MSBuild goes.
	Sources map[string]source
	Outputs map[string]time.Time
	// Work is the workspace, as the outputs name it.
	Work string
}

// source is a file's contents or a link's target.
type source struct {
	Sum  [sha256.Size]byte
	Link bool
}

// CanPrebuild reports whether benches may share a build of these trees. Its outputs are full of absolute paths.
func (s *SDK) CanPrebuild(trees ...*Tree) bool {
	return !s.CleanBuilds && s.Sandbox.FixedPaths() && s.repo().Recipe.GetTest() == nil && !slices.ContainsFunc(trees, (*Tree).hasOwnSteps)
}

// Prebuild returns the build of some projects that is known by a name. If the worker has none, it calls open for a bench on which nothing
// has run, and builds there. It returns nil if no bench can start from that build. The caller closes the bench, and releases the result.
func (s *SDK) Prebuild(ctx context.Context, name string, projects []string, packages []*Packages, open func() (*Bench, error)) (
	*Prebuilt, error,
) {
	key := slices.Concat([]string{name, s.Language, targets}, projects)
	for _, p := range packages {
		info, err := os.Stat(p.entry.Dir) // a restore that is done again may find other versions
		if err != nil {
			return nil, err
		}
		key = append(key, p.Key, info.ModTime().UTC().String())
	}
	entry, err := s.Workspaces.Cache.GetShared(ctx, "build-"+proto.Hash(key...)[:20], func(dir string) error {
		b, err := open()
		if err != nil {
			return err
		}
		record, err := b.prebuild(ctx, projects, dir)
		return cmp.Or(err, record.write(dir))
	})
	if err != nil {
		return nil, err
	}
	p := &Prebuilt{tree: packages[len(packages)-1].Tree, entry: entry}
	if err := p.read(entry.Dir); err != nil || p.Unusable != "" {
		s.Attempt.Logf("building from scratch, since %s", cmp.Or(p.Unusable, "the base's build is unreadable"))
		entry.Release()
		return nil, nil
	}
	return p, nil
}

// Release lets the cache remove the build.
func (p *Prebuilt) Release() { p.entry.Release() }

func (r *prebuiltRecord) write(dir string) error {
	f, err := os.Create(filepath.Join(dir, "build.gob"))
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(f).Encode(r), f.Close())
}

func (r *prebuiltRecord) read(dir string) error {
	f, err := os.Open(filepath.Join(dir, "build.gob"))
	if err != nil {
		return err
	}
	defer f.Close()
	return gob.NewDecoder(f).Decode(r)
}

var outputFolder = regexp.MustCompile(`(?i)(^|/)(bin|obj)/|^artifacts/`)

// prebuild builds the projects, and copies what that wrote into a folder.
func (b *Bench) prebuild(ctx context.Context, projects []string, dir string) (r prebuiltRecord, err error) {
	r = prebuiltRecord{Builds: map[string]*Build{}, Outputs: map[string]time.Time{}}
	if r.Sources, err = b.sources(); err != nil {
		return r, err
	}
	for _, project := range projects {
		build, err := b.Build(ctx, project, "")
		if err != nil {
			return r, err
		} else if build.Failure != "" && !build.Refused() { // a build that was cut off may leave half a file
			return prebuiltRecord{Unusable: "the base's " + project + " fails with " + build.Failure}, nil
		}
		r.Builds[project] = build
	}
	r.Work = b.workInBox
	if _, err := b.afterBuild(); err != nil {
		return r, err
	}
	if installed, _ := os.ReadDir(filepath.Join(b.Home(), ".nuget", "packages")); len(installed) > 0 {
		return prebuiltRecord{Unusable: "the base's build installs packages"}, nil
	}
	after, err := b.sources()
	if err != nil {
		return r, err
	}
	written := differing(r.Sources, after)
	for _, name := range written {
		if _, had := r.Sources[name]; had || after[name].Link || !outputFolder.MatchString(name) {
			return prebuiltRecord{Unusable: "the base's build writes " + name}, nil
		}
	}
	for _, name := range written {
		info, err := os.Lstat(filepath.Join(b.Work(), name))
		if err = cmp.Or(err, files.CopyFile(filepath.Join(b.Work(), name), filepath.Join(dir, "work", name))); err != nil {
			return r, err
		}
		r.Outputs[name] = info.ModTime()
	}
	return r, nil
}

// sources sums the bench's files, but for git's. Anything else than a file counts as a link.
func (b *Bench) sources() (map[string]source, error) {
	all, buffer := map[string]source{}, make([]byte, 64<<10)
	return all, files.Walk(b.Work(), func(file, name string, info fs.FileInfo) error {
		switch {
		case info.IsDir() && info.Name() == ".git":
			return filepath.SkipDir
		case info.IsDir():
			return nil
		case !info.Mode().IsRegular():
			target, _ := os.Readlink(file)
			all[name] = source{sha256.Sum256([]byte(target)), true}
			return nil
		}
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		sum := sha256.New()
		_, err = io.CopyBuffer(sum, io.LimitReader(f, info.Size()), buffer)
		all[name] = source{Sum: [sha256.Size]byte(sum.Sum(nil))}
		return err
	})
}

func differing(before, after map[string]source) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	maps.DeleteFunc(all, func(name string, _ source) bool { return before[name] == after[name] })
	return slices.Sorted(maps.Keys(all))
}
