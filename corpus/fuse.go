package corpus

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/strict"
)

// isFuseManifest recognises Fuse's corpus-v2.json by the keys that ours does not have.
func isFuseManifest(doc *strict.Doc) bool {
	return has(doc, "repos") && !has(doc, "repos", 0, "changes") &&
		slices.ContainsFunc([]string{"tokenizer", "generated", "$comment", "$note"}, func(key string) bool { return has(doc, key) })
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
		Reading []string `yaml:"reading_set"`
	}
	if err := doc.DecodeLoose(&rows); err != nil {
		return err
	}
	for i, row := range rows {
		change := Change{Head: cmp.Or(row.Head, row.Merge), Base: row.Base, Title: row.Title, ReadingSet: row.Reading,
			paths: row.Changed, errorf: doc.ErrorsAt(strict.Place{i})}
		if row.Repo == "" || change.Head == "" {
			return doc.Errorf(strict.Place{i},
				"a list is read as Fuse's prs-v2.json, whose rows have repo, base and head; a manifest starts with repos:")
		}
		r, err := c.repoOfRow(doc, strict.Place{i}, row.Repo)
		if err != nil {
			return err
		}
		if row.PR != nil {
			change.ID = fmt.Sprintf("%s#%d", row.Repo, *row.PR)
		}
		r.Changes = append(r.Changes, change)
	}
	return nil
}

// isFuseTasks recognises Fuse's corpus-tasks-v2.json.
func isFuseTasks(doc *strict.Doc) bool {
	return has(doc, "tasks") && !has(doc, "repos") && !has(doc, "suites")
}

// addFuseTasks reads corpus-tasks-v2.json, keeping its ids and titles. Its test filters are not
// read, since verification finds the expected tests.
func (c *Corpus) addFuseTasks(doc *strict.Doc) error {
	var file struct {
		Tasks []struct {
			Repo  string `yaml:"repo"`
			Base  string `yaml:"baseCommit"`
			Head  string `yaml:"mergeCommit"`
			Title string `yaml:"title"`
		} `yaml:"tasks"`
	}
	if err := doc.DecodeLoose(&file); err != nil {
		return err
	}
	if len(file.Tasks) == 0 {
		return doc.Errorf(strict.Place{"tasks"}, "this file is read as Fuse's corpus-tasks-v2.json, and lists no tasks")
	}
	if beside := "corpus-v2.json"; len(c.Repos) == 0 && hasFile(doc.Resolve("."), beside) {
		repos, err := strict.Read(doc.Resolve(beside), strict.MaxInput)
		if err == nil {
			err = c.addFuseManifest(repos)
		}
		if err != nil {
			return err
		}
	}
	for i, row := range file.Tasks {
		at := strict.Place{"tasks", i}
		if row.Repo == "" || row.Base == "" || row.Head == "" {
			return doc.Errorf(at, "a task of Fuse's corpus-tasks-v2.json has repo, baseCommit and mergeCommit; a manifest starts with repos:")
		}
		r, err := c.repoOfRow(doc, at, row.Repo)
		if err != nil {
			return err
		}
		// Another file may list the same change, which must count once.
		if !slices.ContainsFunc(r.Changes, func(listed Change) bool { return listed.Head == row.Head }) {
			r.Changes = append(r.Changes, Change{
				ID: fmt.Sprintf("%s@%.8s", row.Repo, row.Base), Head: row.Head, Base: row.Base, Title: row.Title, errorf: doc.ErrorsAt(at),
			})
		}
	}
	return nil
}

// repoOfRow finds the repository that a row of one of Fuse's lists names.
func (c *Corpus) repoOfRow(doc *strict.Doc, row strict.Place, name string) (*Repo, error) {
	if len(c.Repos) == 0 {
		return nil, doc.Errorf(row, "this file lists changes but not where their repos are; give corpus-v2.json beside it")
	}
	at := slices.Index(c.Names(), name)
	if at < 0 {
		return nil, doc.Errorf(row.In("repo"), "the corpus has no repo %q; %s", name, strict.Suggest(name, c.Names()))
	}
	return c.Repos[at], nil
}
