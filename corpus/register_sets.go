package corpus

import "assay/internal/strict"

func init() {
	readers = append(readers,
		docReader(stageRepos, isCaseTruth, func(c *Corpus, doc *strict.Doc) error { return c.addCase(doc, "") }),
		reader{stage: stageRepos, knows: isCaseFolder, add: (*Corpus).addCases},
	)
}
