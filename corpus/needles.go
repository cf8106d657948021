package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// needleFile is a file of tasks that each have one findable answer.
type needleFile struct {
	Repo  string       `yaml:"repo"`
	Path  string       `yaml:"repo_path"`
	Tasks []needleTask `yaml:"tasks"`
}

type needleTask struct {
	ID           string `yaml:"id"`
	Type         string `yaml:"type"`
	Description  string `yaml:"description"`
	Question     string `yaml:"question"`
	Function     string `yaml:"target_function"`
	TargetSymbol string `yaml:"target_symbol"`
	Symbol       string `yaml:"symbol"`
	File         string `yaml:"target_file"`
	Scope        string `yaml:"scope"`
	Depth        int32  `yaml:"max_depth"`
	AnswerType   string `yaml:"answer_type"`
	Truth        struct {
		Callers     strict.Strings `yaml:"direct_callers"`
		Transitive  strict.Strings `yaml:"transitive_callers"`
		Callees     strict.Strings `yaml:"direct_callees"`
		MustInclude strict.Strings `yaml:"must_include"`
		AnyOf       strict.Strings `yaml:"must_include_any"`
		Acceptable  strict.Strings `yaml:"acceptable_answers"`
		Expected    strict.Strings `yaml:"expected_answer"`
		Definitions strict.Strings `yaml:"definition_files"`
		MinAffected int32          `yaml:"min_affected_files"`
		MinUsages   int32          `yaml:"min_usage_files"`
		Tolerance   int64          `yaml:"tolerance"`
	} `yaml:"ground_truth"`
}

func isNeedleFile(doc *strict.Doc) bool {
	return has(doc, "tasks") && (has(doc, "repo") || has(doc, "repo_path") || has(doc, "tasks", 0, "type"))
}

func (c *Corpus) addNeedles(doc *strict.Doc) error {
	var file needleFile
	if err := doc.DecodeLoose(&file); err != nil {
		return err
	}
	if c.repoNamed(file.Repo) == nil && file.Path != "" {
		r := &Repo{Name: file.Repo, URL: file.Path, Changes: []Change{}}
		if root, err := rootOf(doc.Resolve(".")); err == nil && filepath.Clean(file.Path) == "." {
			r.URL = root // such a file lies somewhere in the repository that it asks about
		}
		file.Repo = cmp.Or(r.Name, nameOf(doc.Resolve(r.URL)))
		r.Name = file.Repo
		if c.repoNamed(r.Name) == nil {
			if err := c.add(doc, strict.Place{"repo_path"}, r); err != nil {
				return err
			}
		}
	}
	r, err := c.subjectOf(doc, file.Repo)
	if err != nil {
		return err
	}
	asked := r.asked(proto.SuiteNeedle, TruthFile{doc.Path, doc.Text})
	for i, given := range file.Tasks {
		t, err := given.task(r.Name)
		if err != nil {
			return doc.Errorf(strict.Place{"tasks", i}, "%w", err)
		} else if !asked.add(t) {
			return doc.Errorf(strict.Place{"tasks", i, "id"}, "two tasks of %s have the id %q; rename one", r.Name, given.ID)
		}
	}
	return nil
}

func (n needleTask) task(repo string) (*proto.Task, error) {
	t := &proto.Task{
		Id: repo + "#" + n.ID, Query: strings.TrimSpace(cmp.Or(n.Question, n.Description)), Labels: map[string]string{proto.LabelType: n.Type},
		Subjects: map[string]string{"type": n.Type, "symbol": cmp.Or(n.Function, n.TargetSymbol, n.Symbol), "file": n.File, "scope": n.Scope},
	}
	if n.ID == "" || n.Type == "" || t.Query == "" {
		return nil, fmt.Errorf("a task needs id:, type: (%s), and description: or question:", strings.Join(proto.NeedleTypes, ", "))
	}
	truth, rule := n.Truth, new(proto.Needle)
	switch n.Type {
	case proto.NeedleCallChain:
		rule.Wanted, t.Subjects["depth"] = truth.Callers, fmt.Sprint(cmp.Or(n.Depth, 3))
	case proto.NeedleDeadCode:
	case proto.NeedleImpact:
		rule.Wanted, rule.MinFiles = truth.MustInclude, truth.MinAffected
	case proto.NeedleSymbol:
		rule.Wanted, rule.MinFiles = truth.Definitions, truth.MinUsages
	case proto.NeedleQuiz:
		if err := n.setQuizAnswer(rule); err != nil {
			return nil, err
		}
	default:
		t.Skip = &proto.Skip{
			Reason: proto.ReasonTaskInvalid, Detail: fmt.Sprintf("unknown type %q; %s", n.Type, strict.Suggest(n.Type, proto.NeedleTypes)),
		}
	}
	rule.Wanted = truthPaths(rule.Wanted)
	t.Truth = &proto.Truth{Needle: rule, Files: truthPaths(rule.Wanted, truth.Transitive, truth.Callees, truth.MustInclude)}
	return t, nil
}

func (n needleTask) setQuizAnswer(rule *proto.Needle) error {
	switch truth, kinds := n.Truth, []string{"file_path", "file_list", "integer"}; {
	case !slices.Contains(kinds, cmp.Or(n.AnswerType, "file_path")):
		return fmt.Errorf("unknown answer_type %q; %s", n.AnswerType, strict.Suggest(n.AnswerType, kinds))
	case n.AnswerType == "integer":
		number, err := strconv.ParseInt(strings.Join(truth.Expected, " "), 10, 64)
		rule.Number, rule.Tolerance = &number, truth.Tolerance
		if err != nil || truth.Tolerance < 0 {
			return errors.New("this quiz needs ground_truth: with a whole number as expected_answer:, and no tolerance: below 0")
		}
		return nil
	case n.AnswerType == "file_list":
		rule.Wanted = truth.AnyOf
	case len(truth.Acceptable) > 0:
		rule.Wanted = truth.Acceptable
	default:
		rule.Wanted = truth.Expected
	}
	if len(rule.Wanted) == 0 {
		return errors.New("no answer could pass this quiz; give its ground_truth: an expected_answer: or, for a file_list, must_include_any:")
	}
	return nil
}
