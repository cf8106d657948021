// Package imported reads the result files of Fuse's own harness as finished runs.
// Those files use the same columns for other things in each suite, so every shape is recognised by name or refused.
package imported

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/proto"
)

const (
	harness  = "fuse"
	baseline = "native"
	maxJobs  = 1_000_000
)

// suite is one file's results.
type suite struct {
	*proto.Suite
	doc   *strict.Doc
	step  string
	arms  []string
	tasks map[string]*task
	// spellings are the names of repos and arms, by what is left of each without case, width and padding.
	spellings map[string]string
}

type task struct {
	*proto.Task
	outcomes map[cell]*proto.Outcome
}

type cell struct {
	arm     string
	rollout int
}

func newSuite(doc *strict.Doc, name, step string) *suite {
	return &suite{Suite: &proto.Suite{Name: name, Suite: name, Rollouts: 1, Imported: harness}, doc: doc, step: step,
		tasks: map[string]*task{}, spellings: map[string]string{}}
}

func (s *suite) notef(format string, args ...any) {
	s.Notes = append(s.Notes, proto.Text(fmt.Sprintf(format, args...)))
}

func (s *suite) addArm(name string) {
	if !slices.Contains(s.arms, name) {
		s.arms = append(s.arms, name)
	}
}

func (s *suite) task(id, repo string) *task {
	if s.tasks[id] == nil {
		s.tasks[id] = &task{&proto.Task{Id: proto.Text(id), Repo: &proto.Repo{Name: proto.Text(repo)}}, map[cell]*proto.Outcome{}}
	}
	return s.tasks[id]
}

// add takes a row as a scored job.
func (s *suite) add(at strict.Place, id, repo string, c cell, o *proto.Outcome) error {
	if err := cmp.Or(s.spelledAlike(at, "repo", repo), s.spelledAlike(at, "arm", c.arm)); err != nil {
		return err
	}
	t := s.task(id, repo)
	switch {
	case t.outcomes[c] != nil:
		return s.doc.Errorf(at, "a second row for task %q, arm %q, rollout %d; it would count twice, so keep one", id, c.arm, c.rollout)
	case t.Repo.Name != proto.Text(repo):
		return s.doc.Errorf(at, "task %q is in repo %q here and in %q above; correct one", id, repo, t.Repo.Name)
	}
	s.addArm(c.arm)
	o.Class, t.outcomes[c], s.Rollouts = proto.Class_CLASS_SCORED, o, max(s.Rollouts, int32(c.rollout))
	return nil
}

// spelledAlike refuses a second spelling of a name, which would split its rows and unpair them.
func (s *suite) spelledAlike(at strict.Place, what, name string) error {
	key := what + " " + strings.ToLower(strings.Trim(norm.NFKC.String(name), " ."))
	if first, seen := s.spellings[key]; seen && first != name {
		return s.doc.Errorf(at, "the %s is %+q here and %+q above; spell it one way", what, name, first)
	}
	s.spellings[key] = name
	return nil
}

// require refuses a row that lacks a column, which would otherwise read as 0.
func (s *suite) require(at strict.Place, present map[string]bool) error {
	for _, key := range slices.Sorted(maps.Keys(present)) {
		if !present[key] {
			return s.doc.Errorf(at, "this row has no %s, which every row of Fuse's %s results has; import the file as the harness wrote it",
				key, s.Name)
		}
	}
	return nil
}

// Read makes one run of the files, with a suite for each. Its id follows from what they say,
// not from their names or layout.
func Read(paths []string) (ledger.Finished, error) {
	run := ledger.Finished{Plan: &proto.Plan{Attempts: 1}}
	var digests, names, ids []string
	jobs, count := 0, map[string]int{}
	for _, path := range paths {
		s, err := readFile(path)
		if err != nil {
			return run, err
		}
		tasks, outcomes, digest := s.drafts()
		if slices.Contains(digests, digest) {
			continue
		}
		count[s.Name]++
		if count[s.Name] > 1 {
			s.Name = fmt.Sprint(s.Name, "-", count[s.Name])
		}
		for _, t := range tasks {
			t.N, t.Suite = len(run.Tasks), len(run.Plan.Suites)
			run.Tasks, ids, jobs = append(run.Tasks, t), append(ids, t.Task.Id), jobs+len(t.Jobs)
		}
		if jobs > maxJobs {
			return run, fault.Inputf("%s takes the run past the limit of %d jobs; import fewer results at once", path, maxJobs)
		}
		run.Plan.Suites, run.Outcomes = append(run.Plan.Suites, s.Suite), append(run.Outcomes, outcomes...)
		digests, names = append(digests, digest), append(names, s.Name)
	}
	run.ID, run.Plan.Name, run.Plan.CorpusHash = "import-"+proto.Hash(digests...)[:12], harness+"-"+strings.Join(names, "-"),
		proto.Hash(ids...)
	return run, nil
}

func readFile(path string) (*suite, error) {
	doc, err := strict.Read(path, strict.MaxInput)
	switch {
	case err != nil:
		return nil, err
	case doc.Has(strict.Place{"suite"}):
		return readResults(doc)
	case doc.Has(strict.Place{0, "arm"}) || doc.Has(strict.Place{0, "acquired"}):
		return readPeers(doc)
	}
	what := "this is not a result file of Fuse's harness"
	switch {
	case doc.Has(strict.Place{"reposTier1"}):
		what = "this is a report on a corpus's health, which compares no arms"
	case doc.Has(strict.Place{"format"}) && doc.Has(strict.Place{"suites"}):
		what = "this is a scorecard, which contains no outcomes to import"
	case doc.Has(strict.Place{"repos"}) || doc.Has(strict.Place{"tasks", 0, "baseCommit"}) || doc.Has(strict.Place{0, "changed_cs"}):
		what = "this is a corpus, to be named under corpus: in a sweep"
	}
	return nil, doc.Errorf(nil, "%s; %s", what, readable)
}

const readable = "import reads the results of Fuse's loop, localize, review, agent and peers suites"

// drafts lists the tasks and their outcomes in a fixed order, with a digest of them all.
func (s *suite) drafts() (tasks []ledger.TaskDraft, outcomes [][]*proto.Outcome, digest string) {
	if i := slices.Index(s.arms, baseline); i > 0 {
		s.arms = slices.Insert(slices.Delete(s.arms, i, i+1), 0, baseline)
	}
	for _, name := range s.arms {
		s.Arms = append(s.Arms, &proto.Arm{Name: proto.Text(name)})
	}
	parts := [][]byte{proto.Encode(s.Suite)}
	for _, id := range slices.Sorted(maps.Keys(s.tasks)) {
		t := s.tasks[id]
		draft, own := ledger.TaskDraft{Task: t.Task}, []*proto.Outcome{}
		parts = append(parts, proto.Encode(t.Task))
		for _, c := range slices.SortedFunc(maps.Keys(t.outcomes), func(a, b cell) int {
			return cmp.Or(cmp.Compare(a.arm, b.arm), a.rollout-b.rollout)
		}) {
			draft.Jobs, own = append(draft.Jobs, ledger.Draft{Step: s.step, Arm: proto.Text(c.arm), Rollout: c.rollout}), append(own, t.outcomes[c])
			parts = append(parts, fmt.Append(nil, c), proto.Encode(t.outcomes[c]))
		}
		tasks, outcomes = append(tasks, draft), append(outcomes, own)
	}
	return tasks, outcomes, proto.Hash(parts...)
}

// setScores are the recall, precision and F1 of one answer.
func setScores(recall, precision float64) map[string]float64 {
	scores := map[string]float64{"recall": recall, "precision": precision, "f1": 0}
	if recall+precision > 0 {
		scores["f1"] = 2 * recall * precision / (recall + precision)
	}
	return scores
}
