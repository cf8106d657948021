package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"assay/internal/fault"
	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// question is a free-text question with a rubric, as a row of SWE-Atlas QnA has it.
type question struct {
	ID       string `yaml:"task_id"`
	Prompt   string `yaml:"prompt"`
	Rubric   rubric `yaml:"rubric"`
	URL      string `yaml:"repository_url"`
	Commit   string `yaml:"repository_base_commit"`
	Category string `yaml:"category"`
	Language string `yaml:"language"`
}

type rubric []rubricItem

type rubricItem struct {
	Title       string `yaml:"title"`
	Annotations struct {
		Type       string `yaml:"type"`
		Importance string `yaml:"importance"`
	} `yaml:"annotations"`
}

// DecodeStrict takes the list itself, or its JSON in a string.
func (r *rubric) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind != yaml.ScalarNode {
		return decode((*[]rubricItem)(r))
	}
	doc, err := strict.Parse("its text", []byte(node.Value))
	if err != nil {
		return err
	}
	return doc.DecodeLoose((*[]rubricItem)(r))
}

func (r rubric) criteria() (criteria []*proto.Criterion, _ error) {
	for i, item := range r {
		text, importance := strings.TrimSpace(item.Title), strings.ToLower(cmp.Or(item.Annotations.Importance, "must"))
		if text == "" {
			return nil, fmt.Errorf("item %d of the rubric needs a title that says what an answer does", i+1)
		}
		criteria = append(criteria, &proto.Criterion{
			Text: text, Negative: strings.Contains(strings.ToLower(item.Annotations.Type), "negative"),
			Optional: !strings.Contains(importance, "must"),
		})
	}
	if !slices.ContainsFunc(criteria, func(c *proto.Criterion) bool { return !c.Optional }) {
		return nil, errors.New(`the rubric has no item of the importance "must have", so any answer would pass; add one`)
	}
	return criteria, nil
}

// addQuestion adds a question that stands at a place in a file, and its repository if no manifest has that.
func (c *Corpus) addQuestion(doc *strict.Doc, at strict.Place, q question, answers ...TruthFile) error {
	q.ID, q.Prompt = strings.TrimSpace(q.ID), strings.TrimSpace(q.Prompt)
	q.URL, q.Commit = strings.TrimSpace(q.URL), strings.TrimSpace(q.Commit)
	criteria, err := q.Rubric.criteria()
	switch {
	case q.ID == "" || q.Prompt == "" || q.URL == "":
		return doc.Errorf(at, "a question needs an id, a prompt and a repository; a row has them as task_id, prompt and repository_url")
	case q.Commit != "" && !git.IsID(q.Commit):
		return doc.Errorf(at, "%q is no commit's id; give the id, or nothing for the repo's pinned commit", q.Commit)
	case err != nil:
		return doc.Errorf(at, "%w", err)
	}
	r := c.repoAt(doc, q.URL)
	if r == nil {
		r = &Repo{Name: nameOf(q.URL), URL: locationOf(doc, q.URL), Commit: q.Commit, Changes: []Change{}, unlisted: true}
		if c.repoNamed(r.Name) != nil {
			r.Name = filepath.Base(filepath.Dir(q.URL)) + "/" + r.Name
		}
		if err := c.add(doc, at, r); err != nil {
			return err
		}
	}
	t := &proto.Task{Id: q.ID, Query: q.Prompt, Commit: q.Commit, Rubric: criteria, Labels: map[string]string{}}
	for label, value := range map[string]string{proto.LabelCategory: q.Category, "language": q.Language} {
		if value != "" {
			t.Labels[label] = value
		}
	}
	if slices.ContainsFunc(c.Repos, func(r *Repo) bool { a := r.Questions[proto.SuiteQnA]; return a != nil && a.ids[t.Id] }) {
		return doc.Errorf(at, "two questions have the id %q, which would count it twice; remove or rename one", q.ID)
	}
	for _, file := range answers {
		r.asked(proto.SuiteQnA, file)
	}
	r.Questions[proto.SuiteQnA].add(t)
	return nil
}

// locationOf reads owner/name as GitHub's, unless there is such a folder.
func locationOf(doc *strict.Doc, given string) string {
	switch {
	case isRemote(given):
		return given
	case strings.Count(given, "/") == 1 && filepath.IsLocal(given) && !isFolder(doc.Resolve(given)):
		return "https://github.com/" + given
	}
	return doc.Resolve(strings.TrimPrefix(given, "file://"))
}

// repoAt returns the repository at a location or, failing that, the one that a manifest calls by its name.
func (c *Corpus) repoAt(doc *strict.Doc, given string) *Repo {
	plain := func(url string) string { return strings.TrimSuffix(strings.TrimRight(url, "/"), ".git") }
	location := plain(locationOf(doc, given))
	if i := slices.IndexFunc(c.Repos, func(r *Repo) bool { return plain(r.URL) == location }); i >= 0 {
		return c.Repos[i]
	}
	if r := cmp.Or(c.repoNamed(given), c.repoNamed(nameOf(given))); r != nil && !r.unlisted {
		return r
	}
	return nil
}

func isQuestionRows(in *input) bool {
	var first map[string]json.RawMessage
	rows := json.NewDecoder(bytes.NewReader(bytes.TrimLeft(in.text, "[ \t\r\n")))
	return rows.Decode(&first) == nil && (first["rubric"] != nil || (first["task_id"] != nil && first["prompt"] != nil))
}

// addQuestionRows reads a JSON list of rows, or one after another.
func (c *Corpus) addQuestionRows(in *input) error {
	answers := TruthFile{in.path, in.text}
	if bytes.HasPrefix(bytes.TrimSpace(in.text), []byte("[")) {
		var rows []question
		doc, err := in.parse()
		if err == nil {
			err = doc.DecodeLoose(&rows)
		}
		for i := 0; err == nil && i < len(rows); i++ {
			err = c.addQuestion(doc, strict.Place{i}, rows[i], answers)
		}
		return err
	}
	if len(in.text) > strict.MaxDoc {
		return fault.Inputf("%s is larger than the limit of %d MB for such a file", in.path, strict.MaxDoc>>20)
	}
	for rest, line, values := in.text, 1, 0; ; {
		row := bytes.TrimLeft(rest, " \t\r\n")
		line += bytes.Count(rest[:len(rest)-len(row)], []byte("\n"))
		if len(row) == 0 {
			return nil
		}
		var raw json.RawMessage
		if err := json.NewDecoder(bytes.NewReader(row)).Decode(&raw); err != nil {
			return fault.Inputf("%s:%d: not valid JSON: %w; each line contains one whole question", in.path, line, err)
		}
		var q question
		doc, err := strict.ParseFile(in.path, raw)
		if err == nil {
			values += moveDown(doc.Root, line-1)
			err = doc.DecodeLoose(&q)
		}
		if err == nil && values > strict.MaxValues { // each question keeps its row
			err = doc.Errorf(nil, "the file has more keys and values than can be read in 1 GB of memory; split it")
		}
		if err == nil {
			err = c.addQuestion(doc, nil, q, answers)
		}
		if err != nil {
			return err
		}
		rest, line = row[len(raw):], line+bytes.Count(raw, []byte("\n"))
	}
}

// moveDown gives a row's values the lines that they have in the file, and returns how many they are.
func moveDown(node *yaml.Node, lines int) (values int) {
	node.Line += lines
	for _, child := range node.Content {
		values += moveDown(child, lines)
	}
	return values + 1
}

// questionFolders finds the folders with a task.toml and a rubric, at any depth.
func questionFolders(root string) (found []string, err error) {
	err = filepath.WalkDir(root+string(filepath.Separator), func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if hasFile(dir, "task.toml") && (hasFile(dir, "tests/rubrics.json") || hasFile(dir, "tests/prompt.txt")) {
			found = append(found, filepath.Clean(dir))
			return fs.SkipDir
		} else if entry.Name() == ".git" || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}

func isQuestionFolder(in *input) bool {
	if !in.folder {
		return false
	}
	found, _ := questionFolders(in.path)
	return len(found) > 0
}

func (c *Corpus) addQuestionFolders(in *input) error {
	found, err := questionFolders(in.path)
	for i := 0; err == nil && i < len(found); i++ {
		err = c.addQuestionFolder(found[i])
	}
	return err
}

func (c *Corpus) addQuestionFolder(dir string) error {
	var task struct {
		Metadata struct {
			Category, Language, Repository string
			Commit                         string `toml:"base_commit"`
		}
	}
	path := filepath.Join(dir, "task.toml")
	settings, err := strict.ReadText(path, strict.MaxInput)
	if err != nil {
		return err
	} else if err := toml.Unmarshal(settings, &task); err != nil {
		return fault.Inputf("%s: %w; check the quotes and brackets", path, err)
	} else if task.Metadata.Repository == "" {
		return fault.Inputf(`%s: the task names no repository; add repository = "owner/name" under [metadata]`, path)
	}
	prompt, err := strict.ReadText(filepath.Join(dir, "tests", "prompt.txt"), strict.MaxInput)
	if err != nil {
		return err
	}
	doc, err := strict.Read(filepath.Join(dir, "tests", "rubrics.json"), strict.MaxInput)
	if err != nil {
		return err
	}
	m := task.Metadata
	q := question{
		ID: strings.TrimPrefix(filepath.Base(dir), "task-"), Prompt: proto.Text(string(prompt)), URL: m.Repository, Commit: m.Commit,
		Category: m.Category, Language: m.Language,
	}
	if err := doc.DecodeLoose(&q.Rubric); err != nil {
		return err
	} else if _, err := q.Rubric.criteria(); err != nil {
		return doc.Errorf(nil, "%w", err)
	}
	return c.addQuestion(&strict.Doc{Path: path, Root: &yaml.Node{Line: 1}}, nil, q, TruthFile{doc.Path, doc.Text},
		TruthFile{Path: "answer.txt"})
}
