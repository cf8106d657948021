package dotnet

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/internal/files"
	"assay/internal/term"
)

// changes returns the files in which a bench differs from those that were built, unless MSBuild could overlook one of them.
func (p *Prebuilt) changes(now map[string]source) (names []string, ok bool) {
	names = differing(p.Sources, now)
	return names, !slices.ContainsFunc(names, func(name string) bool {
		return !p.tree.OnlyCompiled(name) || outputFolder.MatchString(name) || now[name].Link || p.Sources[name].Link
	})
}

// longAgo is older than any output.
var longAgo = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)

// StartFrom copies a build's outputs to a bench on which nothing has run, unless the two differ in more than code.
// Contents decide what is compiled again: every file's time is set from that.
func (b *Bench) StartFrom(p *Prebuilt) error {
	now, err := b.sources()
	if err != nil {
		return err
	}
	changed, ok := p.changes(now)
	newest := slices.MaxFunc(append(slices.Collect(maps.Values(p.Outputs)), longAgo), time.Time.Compare)
	if !ok || newest.After(time.Now()) { // after the clock is set back, what is built would seem older than what it replaces
		return nil
	}
	times := map[string]time.Time{targetsFile(b.Dir): longAgo}
	for name, f := range now {
		if _, edited := slices.BinarySearch(changed, name); edited {
			times[filepath.Join(b.Work(), name)] = newest.Add(2 * time.Second) // some disks keep whole seconds
		} else if !f.Link {
			times[filepath.Join(b.Work(), name)] = longAgo
		}
	}
	for name, at := range p.Outputs {
		if err := files.CopyFile(filepath.Join(p.entry.Dir, "work", name), filepath.Join(b.Work(), name)); err != nil {
			return err
		}
		times[filepath.Join(b.Work(), name)] = at
	}
	for file, at := range times {
		if err := os.Chtimes(file, at, at); err != nil {
			return err
		}
	}
	b.workInBox, b.earlier, b.unchanged = p.Work, p.Builds, len(changed) == 0
	b.sdk.Attempt.Logf("starting from the base's build, with %s", term.Count(len(changed), "changed file"))
	return nil
}

// Become gives the bench on which a build was made the files of another, on which nothing has run. It reports false,
// and does nothing, if the two differ in more than code.
func (b *Bench) Become(other *Bench, p *Prebuilt) (bool, error) {
	now, err := other.sources()
	changed, ok := p.changes(now)
	if err != nil || !ok {
		return false, err
	}
	b.earlier, b.unchanged = p.Builds, len(changed) == 0
	return true, b.Take(other, changed)
}
