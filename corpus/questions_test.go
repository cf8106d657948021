package corpus

import (
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

func loadQuestions(t *testing.T, files map[string]string, paths ...string) (*Corpus, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, files)
	testenv.Write(t, dir, map[string]string{
		"corpus.yaml": "repos: [{name: express, url: a}, {name: redis, url: b}, {name: attocode, url: c}]",
	})
	for i, p := range paths {
		if !filepath.IsAbs(p) {
			paths[i] = filepath.Join(dir, p)
		}
	}
	return Load(append(paths, filepath.Join(dir, "corpus.yaml"))...)
}

func TestTheSamplesOfQuestions(t *testing.T) {
	var paths []string
	for _, name := range []string{"ground-truth-express_git", "ground-truth-redis", "ground-truth-redis_git-empty", "needle-tasks"} {
		paths = append(paths, testenv.Shared(t, "formats/attocode-"+name+".yaml"))
	}
	c, err := loadQuestions(t, nil, paths...)
	testenv.Check(t, err)
	for i, suite := range []string{proto.SuiteSearch, proto.SuiteSearch, proto.SuiteNeedle} {
		if got, want := len(c.Repos[i].Questions[suite].Tasks), []int{10, 5, 15}[i]; got != want {
			t.Errorf("%s has %d tasks, want %d", c.Repos[i].Name, got, want)
		}
	}
}

const questionRow = `{"task_id": "1", "prompt": "Why?", "repository_url": "https://github.com/acme/shop.git", ` +
	`"repository_base_commit": "abcdef1234", "language": "go", ` +
	`"rubric": "[{\"id\": 1, \"title\": \"Guesses\", \"annotations\": {\"type\": \"negative hli verifier\", \"importance\": \"must have\"}}]"}`

func TestEachFormOfAQuestionGivesTheSameTask(t *testing.T) {
	files := map[string]string{
		"q.jsonl": "\uFEFF" + questionRow + "\r\n\r\n", "q.json": "[" + questionRow + "]",
		"qa/task-1/task.toml": "[metadata]\nrepository = 'acme/shop'\nbase_commit = \"abcdef1234\"\nlanguage = 'go'\n[environment]\n" +
			"cpus = 2\n",
		"qa/task-1/tests/prompt.txt":   "Why?\n",
		"qa/task-1/tests/rubrics.json": `[{"title": "Guesses", "annotations": {"type": "negative"}}]`,
	}
	want := &proto.Task{
		Id: "1", Query: "Why?", Commit: "abcdef1234", Labels: map[string]string{"language": "go"},
		Rubric: []*proto.Criterion{{Text: "Guesses", Negative: true}},
	}
	for _, name := range []string{"q.jsonl", "q.json", "qa", "qa/task-1"} {
		c, err := loadQuestions(t, files, name)
		testenv.Check(t, err)
		r := c.repoNamed("shop")
		if got := r.Questions[proto.SuiteQnA].Tasks[0]; string(proto.Encode(got)) != string(proto.Encode(want)) ||
			!strings.HasPrefix(r.URL, "https://github.com/acme/shop") {
			t.Errorf("%s gives %v of %s", name, got, r.URL)
		}
	}
}

func TestFaultyQuestionsAreRefusedAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"repo: expres\nqueries: []":                                            `q:1: the corpus has no repo "expres"; did you mean "express"`,
		"repo: redis\nqueries:\n- query: a":                                    "q:3: this query needs relevant_files",
		"repo: redis\nqueries:\n- {query: a, relevant_file: [b]}":              `q:3: unknown key "relevant_file"`,
		"repo: redis\ntasks:\n- {id: a, type: find_dead_code}":                 "q:3: a task needs",
		"repo: redis\ntasks:\n- {id: a, type: architecture_quiz, question: b}": "q:3: no answer could pass",
		questionRow + "\n\n" + questionRow:                                     `q:3: two questions have the id "1"`,
		questionRow + "\n" + questionRow[:40]:                                  "q:2: not valid JSON",
		strings.Replace(questionRow, "must have", "nice to have", 1):           "q:1: the rubric has no item",
	} {
		if _, err := loadQuestions(t, map[string]string{"q": text}, "q"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
