package corpus

import (
	"fmt"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// queryFile is a file of searches with the files that each should find.
type queryFile struct {
	Repo    string `yaml:"repo"`
	Queries []struct {
		Query string         `yaml:"query"`
		Files strict.Strings `yaml:"relevant_files"`
		// Commit is the one that a query was made from. It only tells equal queries apart.
		Commit string `yaml:"commit_sha"`
	} `yaml:"queries"`
}

func isQueryFile(doc *strict.Doc) bool { return has(doc, "queries") }

func (c *Corpus) addQueries(doc *strict.Doc) error {
	var file queryFile
	if err := doc.DecodeLoose(&file); err != nil {
		return err
	}
	r, err := c.subjectOf(doc, file.Repo)
	if err != nil {
		return err
	}
	asked, seen := r.asked(proto.SuiteSearch, TruthFile{doc.Path, doc.Text}), map[string]int{}
	for i, q := range file.Queries {
		at, text := strict.Place{"queries", i}, strings.TrimSpace(proto.Text(q.Query))
		if text == "" {
			return doc.Errorf(at, "this entry needs query: with the text to search for")
		} else if q.Files == nil {
			return doc.Errorf(at, "this query needs relevant_files: with the paths that it should find")
		}
		// The id follows from the text, so that it survives edits to the rest of the file.
		id := fmt.Sprintf("%s#%.12s", r.Name, proto.Hash(text, q.Commit))
		seen[id]++
		if seen[id] > 1 {
			id = fmt.Sprint(id, "-", seen[id])
		}
		if !asked.add(&proto.Task{Id: id, Query: text, Truth: &proto.Truth{Files: truthPaths(q.Files)}}) {
			return doc.Errorf(at, "an earlier file asks %.80q of %s too, which would count it twice; remove one", text, r.Name)
		}
	}
	return nil
}
