package corpus

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/strict"
)

// isFuseManifest recognises Fuse's corpus-v2.json by the keys that ours does not have.
func isFuseManifest(doc *strict.Doc) bool {
	return doc.Has(strict.Place{"repos"}) && !doc.Has(strict.Place{"repos", 0, "changes"}) &&
		slices.ContainsFunc([]string{"tokenizer", "generated", "$comment", "$note"}, func(key string) bool { return doc.Has(strict.Place{key}) })
}

func (c *Corpus) addFuseManifest(doc *strict.Doc) error {
	var file struct {
		Repos []struct {
			Name   string `yaml:"name"`
			URL    string `yaml:"url"`
			Commit string `yaml:"commit"`
		} `yaml:"repos"`
	}
	if err := doc.DecodeLoose(&file); err != nil {
		return err
	}
	for i, r := range file.Repos {
		if err := c.add(doc, strict.Place{"repos", i}, &Repo{Name: r.Name, URL: r.URL, Commit: r.Commit, fromFuse: true}); err != nil {
			return err
		}
	}
	return nil
}

// addFuseChanges reads prs-v2.json, keeping its ids, titles and lists of files.
func (c *Corpus) addFuseChanges(doc *strict.Doc) error {
	var rows []struct {
		Repo    string   `yaml:"repo"`
		PR      *int     `yaml:"pr"`
		Merge   string   `yaml:"merge"`
		Base    string   `yaml:"base"`
		Head    string   `yaml:"head"`
		Title   string   `yaml:"title"`
		Changed []string `yaml:"changed_cs"`
	}
	if err := doc.DecodeLoose(&rows); err != nil {
		return err
	}
	for i, row := range rows {
		change := Change{Head: cmp.Or(row.Head, row.Merge), Base: row.Base, Title: row.Title, paths: row.Changed, errorf: doc.ErrorsAt(strict.Place{i})}
		if row.Repo == "" || change.Head == "" {
			return doc.Errorf(strict.Place{i}, "a list is read as Fuse's prs-v2.json, whose rows have repo, base and head; a manifest starts with repos:")
		}
		if len(c.Repos) == 0 {
			return doc.Errorf(strict.Place{i}, "this file lists changes but not where their repos are; give corpus-v2.json beside it")
		}
		at := slices.Index(c.Names(), row.Repo)
		if at < 0 {
			return doc.Errorf(strict.Place{i, "repo"}, "the corpus has no repo %q; %s", row.Repo, strict.Suggest(row.Repo, c.Names()))
		}
		if row.PR != nil {
			change.ID = fmt.Sprintf("%s#%d", row.Repo, *row.PR)
		}
		c.Repos[at].Changes = append(c.Repos[at].Changes, change)
	}
	return nil
}
