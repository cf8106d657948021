package imported

import (
	"cmp"
	"fmt"

	"assay/internal/strict"
	"assay/proto"
)

// readPeers computes scores from each row's counts, since its recall and precision are rounded.
func readPeers(doc *strict.Doc) (*suite, error) {
	var rows []struct {
		Repo     string   `yaml:"repo"`
		PR       *int     `yaml:"pr"`
		Arm      string   `yaml:"arm"`
		Truth    *float64 `yaml:"truth"`
		Acquired *float64 `yaml:"acquired"`
		Hits     *float64 `yaml:"hits"`
		Tokens   *float64 `yaml:"tokens"`
		SetupMS  *float64 `yaml:"setup_ms"`
	}
	if err := doc.DecodeLoose(&rows); err != nil {
		return nil, err
	}
	s, empty := newSuite(doc, "peers", proto.StepRetrieve), 0
	for i, r := range rows {
		at := strict.Place{i}
		err := s.require(at, map[string]bool{"repo": r.Repo != "", "pr": r.PR != nil, "arm": r.Arm != "",
			"truth": r.Truth != nil, "acquired": r.Acquired != nil, "hits": r.Hits != nil, "tokens": r.Tokens != nil})
		if err == nil {
			err = s.amounts(at, *r.Truth, *r.Acquired, *r.Hits, *r.Tokens, *cmp.Or(r.SetupMS, new(0.0)))
		}
		if err != nil {
			return nil, err
		}
		if *r.Hits > min(*r.Truth, *r.Acquired) {
			return nil, doc.Errorf(at, "%v hits are more than the %v files to find or the %v acquired; import the file as the harness wrote it",
				*r.Hits, *r.Truth, *r.Acquired)
		}
		o := &proto.Outcome{Recorded: map[string]float64{},
			Detail: fmt.Sprintf("Imported: %v of %v files found, among %v named.", *r.Hits, *r.Truth, *r.Acquired)}
		if *r.Truth > 0 {
			o.Recorded = setScores(*r.Hits / *r.Truth, *r.Hits/max(*r.Acquired, 1))
		}
		o.Recorded["files"] = *r.Acquired
		if *r.Acquired == 0 {
			empty++
		}
		if r.Arm != harness {
			o.Recorded["tokens"] = *r.Tokens
		} else if *r.Tokens > 0 || *r.Acquired == 0 { // files without tokens were not read
			o.Recorded["file_tokens"] = *r.Tokens
		}
		if r.SetupMS != nil {
			o.Recorded["index_ms"] = *r.SetupMS
		}
		if err := s.add(at, fmt.Sprint(r.Repo, "#", *r.PR), r.Repo, cell{r.Arm, 1}, o); err != nil {
			return nil, err
		}
	}
	s.Tree = "head"
	s.notef("Imported from Fuse's harness. The head tree already contains the change. It counts the tokens of fuse's files in full, here " +
		"file_tokens, and those of the others' output.")
	if len(rows) < len(s.tasks)*len(s.arms) {
		s.notef("Some arms were asked fewer tasks than others, so compare them by their differences, not their means.")
	}
	if empty > 0 {
		s.notef("That harness records a tool that failed as an empty answer. Empty answers here: %d of %d.", empty, len(rows))
	}
	return s, nil
}
