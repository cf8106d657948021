package corpus_test

import (
	"io"
	"path/filepath"
	"testing"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/testenv"
)

// Any file is a corpus whose repos have names, or is refused as bad input.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"repos: [{name: b, url: ../b, changes: [abc, {commit: def, title: T, reading_set: [a.cs]}], recipe: {setup: [[make]]}}]\n" +
			"slices: {s: [b]}",
		`{"generated": "x", "repos": [{"name": "b", "url": "https://localhost/b", "commit": "abc", "cs_files": 3}]}`,
		`[{"repo": "a", "pr": 1, "merge": "abc", "base": "def", "head": "abc", "title": "T", "changed_cs": ["a.cs"]}]`,
		`{"tasks": [{"repo": "a", "baseCommit": "abc", "mergeCommit": "def", "title": "T", "testFiles": []}]}`,
		`{"edges": [{"from": "a", "to": "b", "type": "calls"}]}`,
		`{"expectations": [{"id": "x", "kind": "vuln", "cwe": "CWE-78", "filePath": "a.js", "line": 9}]}`,
		"repo: a\nqueries: [{query: q, relevant_files: [a.go]}]",
		"repo: a\ntasks: [{id: t, type: architecture_quiz, question: q, answer_type: integer, ground_truth: {expected_answer: 3}}]",
		"repo,instance_id,base_commit,patch,test_patch,problem_statement,FAIL_TO_PASS,PASS_TO_PASS\no/a,o__a-1,abcdef1,p,t,s,\"['A.B']\",[]\n",
		`{"repo": "o/a", "instance_id": "o__a-1", "base_commit": "abcdef1", "patch": "p", "test_patch": "t", ` +
			`"problem_statement": "s", "FAIL_TO_PASS": "[\"a\"]"}` + "\n",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	testenv.Write(f, dir, map[string]string{"repos.yaml": "repos: [{name: a, url: a}]"})
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Write(t, dir, map[string]string{"file": text})
		c, err := corpus.Load(filepath.Join(dir, "repos.yaml"), filepath.Join(dir, "file"))
		if err != nil {
			if !fault.IsInput(err) {
				t.Fatalf("not refused as bad input: %v", err)
			}
			return
		}
		for _, r := range c.Repos {
			if r.Name == "" || r.URL == "" {
				t.Fatalf("read the repo %+v", r)
			}
		}
		if err := c.WriteManifest(io.Discard, dir, true); err != nil && !fault.IsInput(err) {
			t.Fatalf("cannot be written again: %v", err)
		}
	})
}
