package corpus

import (
	"context"
	"strings"

	"assay/corpus/github"
	"assay/internal/git"
)

// Pull is what a manifest keeps of a change's pull request, besides its title.
type Pull struct {
	PR int `yaml:"pr,omitempty" json:"pr,omitempty"`
	// Issue is the text of the issues that it closed.
	Issue string `yaml:"issue,omitempty" json:"issue,omitempty"`
}

// OnGitHub returns the repository there, by its URL or else by the remotes of its copy, or nil.
// A fork's pull requests are in its upstream.
func (s *Source) OnGitHub(ctx context.Context, client *github.Client) *github.Repo {
	if isRemote(s.Repo.URL) {
		return client.Repo(s.Repo.URL)
	}
	for _, remote := range []string{"upstream", "origin"} {
		location, _ := s.Git.Output(ctx, "config", "--get", "remote."+remote+".url") // it fails if there is none
		if repo := client.Repo(strings.TrimSpace(location)); repo != nil {
			return repo
		}
	}
	return nil
}

// addPull gives a change what GitHub knows of it.
func (c *Change) addPull(ctx context.Context, repo *github.Repo, commit git.Commit) error {
	pull, err := repo.Pull(ctx, commit)
	if pull != nil {
		c.Title, c.Pull = pull.Title, Pull{pull.Number, pull.Issue}
	}
	return err
}
