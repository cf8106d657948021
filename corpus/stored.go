package corpus

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
	"assay/proto"
)

// CloneOf returns the local clone of a stored run's repository, or "". The URL is an HTTP one, or empty.
func (l Locator) CloneOf(name, url string) string {
	if !filepath.IsLocal(name) || path.Base(url) == ".." {
		return l.Clones[name]
	}
	return l.clone(&Repo{Name: name, URL: url})
}

func recipeOf(r *proto.Recipe) *Recipe {
	if r == nil {
		return nil
	}
	recipe := &Recipe{Projects: r.Projects, Solution: r.Solution, Framework: r.Framework, Properties: r.Properties, Env: r.Env,
		Timeout: time.Duration(r.TimeoutMs) * time.Millisecond,
		Test:    r.Test.GetArgv(), Reports: r.Test.GetReports(), TestFiles: r.Test.GetFiles()}
	for _, command := range r.Setup {
		recipe.Setup = append(recipe.Setup, command.GetArgv())
	}
	return recipe
}

// CheckRecipe holds a stored recipe to the rules for one in a manifest, and corrects the spelling of its paths as a manifest's.
func CheckRecipe(stored *proto.Recipe) (*proto.Recipe, error) {
	if stored == nil {
		return nil, nil
	}
	text, err := yaml.Marshal(recipeOf(stored))
	if err != nil {
		return nil, err
	}
	doc, err := strict.Parse("recipe", text)
	if err != nil {
		return nil, err
	}
	var recipe Recipe
	if err := doc.Decode(&recipe); err != nil {
		return nil, err
	}
	err = recipe.check(doc, nil)
	return recipe.proto(), err
}

// WriteTasks writes the manifest that yields a stored suite's tasks again. It lists no SWE-bench instance, only its repository.
// issues says that the tasks were asked with their issues, and url where each repository is.
func WriteTasks(w io.Writer, tasks []*proto.Task, issues bool, url func(*proto.Repo) string) error {
	var file manifest[manifestChange]
	for _, t := range tasks {
		at := slices.IndexFunc(file.Repos, func(r manifestRepo[manifestChange]) bool { return r.Name == t.Repo.Name })
		if at < 0 {
			at, file.Repos = len(file.Repos), append(file.Repos, manifestRepo[manifestChange]{
				Name: t.Repo.Name, URL: url(t.Repo), Extensions: t.Repo.Extensions, Image: t.Repo.Image, Recipe: recipeOf(t.Repo.Recipe),
			})
		}
		repo := &file.Repos[at]
		if t.Skip == nil {
			repo.Commit = cmp.Or(repo.Commit, t.Commit)
		}
		if t.Change == nil || t.Change.Instance != nil {
			continue
		}
		c := manifestChange{Commit: t.Change.Head, Base: t.Change.Base, Title: t.Query, ReadingSet: t.Truth.GetReadingSet()}
		switch {
		case issues:
			c.Title, c.Issue = "", t.Query
		case t.Wording.GetSource() == proto.QueryStatement:
			c.Title, c.Statement, c.StatementBy = t.Wording.Title, t.Query, t.Wording.Author
		case t.Wording != nil:
			c.Title = t.Wording.Title
		}
		repo.Changes = append(repo.Changes, c)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return encoder.Encode(file)
}
