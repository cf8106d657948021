package plan

import (
	"fmt"

	"assay/corpus"
	"assay/orchestrator/sweep"
)

// loadCorpora returns the corpus of each suite: its own, or else the sweep's.
// Suites that name the same files share one, so that its repositories are read once.
func loadCorpora(s *sweep.Sweep) ([]*corpus.Corpus, error) {
	loaded := map[string]*corpus.Corpus{}
	load := func(files []string) (c *corpus.Corpus, err error) {
		key := fmt.Sprintf("%q", files)
		if loaded[key] == nil {
			loaded[key], err = corpus.Load(files...)
		}
		return loaded[key], err
	}
	var err error
	common := s.Loaded
	if common == nil {
		common, err = load(s.Corpus)
	}
	corpora := make([]*corpus.Corpus, len(s.Suites))
	for i := 0; err == nil && i < len(corpora); i++ {
		corpora[i] = common
		if len(s.Suites[i].Corpus) > 0 {
			corpora[i], err = load(s.Suites[i].Corpus)
		}
	}
	return corpora, err
}

// allRepos joins corpora, keeping the first repository of each name.
func allRepos(corpora []*corpus.Corpus) *corpus.Corpus {
	all, seen := new(corpus.Corpus), map[string]bool{}
	for _, c := range corpora {
		for _, r := range c.Repos {
			if !seen[r.Name] {
				seen[r.Name], all.Repos = true, append(all.Repos, r)
			}
		}
	}
	return all
}
