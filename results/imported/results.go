package imported

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/strict"
	"assay/internal/term"
	"assay/proto"
)

// resultFile is the shape that all of Fuse's suites but peers write.
type resultFile struct {
	Suite     string `yaml:"suite"`
	Scorecard struct {
		TaskCount *int     `yaml:"taskCount"`
		Recall    float64  `yaml:"recall"`
		Low       float64  `yaml:"recallCiLow"`
		High      float64  `yaml:"recallCiHigh"`
		F1        *float64 `yaml:"f1"`
	} `yaml:"scorecard"`
	Tasks []row    `yaml:"tasks"`
	Notes []string `yaml:"notes"`
}

// row has its columns under the file's names, which say what they contain only in the suites that ask for files.
type row struct {
	ID        string   `yaml:"id"`
	Repo      string   `yaml:"repo"`
	Category  string   `yaml:"category"`
	Recall    *float64 `yaml:"recall"`
	Precision *float64 `yaml:"precision"`
	Tokens    *float64 `yaml:"tokens"`
	LatencyMS float64  `yaml:"latencyMs"`
	Hit       struct {
		Hits   []string `yaml:"hits"`
		Misses []string `yaml:"misses"`
		Extras []string `yaml:"extras"`
	} `yaml:"hit"`
	Checks    *float64 `yaml:"checks"`
	Passed    *bool    `yaml:"oraclePassed"`
	FalseDone *bool    `yaml:"falseDone"`
}

// note returns what the pattern captures in the first note that it matches.
func (f *resultFile) note(pattern string) string {
	wanted := regexp.MustCompile(pattern)
	for _, note := range f.Notes {
		if match := wanted.FindStringSubmatch(note); match != nil {
			return proto.Text(match[1])
		}
	}
	return ""
}

func readResults(doc *strict.Doc) (*suite, error) {
	var head struct {
		Suite string `yaml:"suite"`
	}
	if err := doc.DecodeLoose(&head); err != nil {
		return nil, err
	}
	s, convert := newSuite(doc, head.Suite, proto.StepRetrieve), (*suite).filesOutcome
	switch head.Suite {
	case "loop":
		s.step, convert = proto.StepEdit, (*suite).loopOutcome
	case "localize", "review", "agent":
	default:
		return nil, doc.Errorf(strict.Place{"suite"},
			"these are results of the suite %.60q, whose columns mean other things than their names; %s", head.Suite, readable)
	}
	var f resultFile
	if err := doc.DecodeLoose(&f); err != nil {
		return nil, err
	}
	if len(f.Tasks) == 0 {
		return nil, doc.Errorf(strict.Place{"tasks"},
			"the file has no rows under tasks, and a summary alone gives no intervals; import a run that recorded some")
	}
	s.notef("Imported from Fuse's harness. %s", meanings[f.Suite])
	s.Tree = map[string]string{"localize": "pinned", "review": "head", "agent": "head"}[f.Suite]
	driven := f.Suite == "loop" || f.Suite == "agent"
	version := f.note(`^model (\S+)$`)
	if cli := f.note(`^claude CLI version (\S+)`); cli != "" {
		version = strings.TrimPrefix(version+"; "+proto.AgentVersion(cli, ""), "; ")
	}
	for _, arm := range listed(f.note(`^arms: (.*)`)) {
		if driven {
			s.addArm(arm)
		}
	}
	for i, r := range f.Tasks {
		at := strict.Place{"tasks", i}
		id, c, err := s.identify(at, r, driven)
		if err != nil {
			return nil, err
		}
		o, err := convert(s, at, r)
		if err == nil {
			o.ToolVersion, o.LatencyMs = version, r.LatencyMS
			err = s.add(at, id, r.Repo, c, o)
		}
		if err != nil {
			return nil, err
		}
		s.describeTask(s.tasks[id], r, driven)
	}
	if f.Suite == "loop" && !slices.ContainsFunc(f.Tasks, func(r row) bool { return r.Passed != nil }) {
		return nil, doc.Errorf(strict.Place{"tasks"}, "no rollout has a verdict under oraclePassed, and a loop's recall only says that a "+
			"build was green; import a run that was checked against the gold tests")
	}
	s.describe(&f, driven)
	return s, s.addDropped(&f)
}

var meanings = map[string]string{
	"loop": "Its false_done is a rollout that once had a green build or test and did not pass; the file does not say what the agent " +
		"claimed. " +
		"That harness leaves the real change within the agent's reach.",
	"localize": "Its tokens are Fuse's own estimate, and the pinned tree already contains the change.",
	"review":   "Its tokens are Fuse's own estimate. The diff is both the question and the truth, so recall is high by construction.",
	"agent": "Its answer is the files that the agent read or was shown, its tokens are the model's input, and the head tree already " +
		"contains the change.",
}

// The ids of a model's rollouts, as in "Scrutor@26049af5/native#1" and "Serilog#1452/fuse/r1".
var rolloutID = regexp.MustCompile(`^(.+)/([^/#]+)(?:#|/r)([1-9]\d{0,3})$`)

// identify checks a row's common columns and says whose it is.
func (s *suite) identify(at strict.Place, r row, driven bool) (string, cell, error) {
	err := s.require(at, map[string]bool{
		"id": r.ID != "", "repo": r.Repo != "", "recall": r.Recall != nil, "precision": r.Precision != nil, "tokens": r.Tokens != nil,
	})
	if err != nil {
		return "", cell{}, err
	}
	if err := s.amounts(at, *r.Recall, *r.Precision, *r.Tokens, r.LatencyMS, *cmp.Or(r.Checks, new(0.0))); err != nil || !driven {
		return r.ID, cell{harness, 1}, err
	}
	match := rolloutID.FindStringSubmatch(r.ID)
	if match == nil || match[2] != r.Category {
		return "", cell{}, s.doc.Errorf(at,
			"the id %.100q does not name a task, the arm %.60q and a rollout, as in Repo@1a2b3c4d/native#1 or Repo#12/native/r1", r.ID, r.Category)
	}
	number, err := strconv.Atoi(match[3])
	return match[1], cell{match[2], number}, err
}

// amounts refuses what no count, time or share can be.
func (s *suite) amounts(at strict.Place, values ...float64) error {
	for _, v := range values {
		if v < 0 || v > 1e15 || math.IsNaN(v) {
			return s.doc.Errorf(at, "this row has the figure %v, and all must be from 0 to 1e15; import the file as the harness wrote it", v)
		}
	}
	return nil
}

// filesOutcome takes recall and precision as recorded, since the list of extra files is cut at 20.
func (s *suite) filesOutcome(at strict.Place, r row) (*proto.Outcome, error) {
	hits, truth := float64(len(r.Hit.Hits)), float64(len(r.Hit.Hits)+len(r.Hit.Misses))
	switch {
	case *r.Recall > 1 || *r.Precision > 1:
		return nil, s.doc.Errorf(at, "recall %v and precision %v are not both shares from 0 to 1, so this is no row of the %s suite",
			*r.Recall, *r.Precision, s.Name)
	case truth > 0 && math.Abs(hits/truth-*r.Recall) > 0.001:
		return nil, s.doc.Errorf(at, "recall is %v, but the row lists %v hits of %v files; import the file as the harness wrote it",
			*r.Recall, hits, truth)
	}
	o := &proto.Outcome{Recorded: setScores(*r.Recall, *r.Precision)}
	if truth == 0 && r.Hit.Misses != nil && *r.Recall == 1 {
		clear(o.Recorded) // there was nothing to find, which that harness counts as all found
	}
	o.Recorded["tokens"] = *r.Tokens
	if r.LatencyMS > 0 || s.Name != "agent" {
		o.Recorded["latency_ms"] = r.LatencyMS
	}
	o.Retrieval = &proto.Retrieval{Paths: texts(r.Hit.Hits, r.Hit.Extras), Tokens: int64(*r.Tokens)}
	o.Detail = "Imported: the order of the files is not recorded, nor more than 20 extra ones."
	return o, nil
}

func (s *suite) describeTask(t *task, r row, driven bool) {
	if s.step == proto.StepRetrieve {
		t.Truth = &proto.Truth{Files: slices.Sorted(slices.Values(texts(r.Hit.Hits, r.Hit.Misses)))}
	}
	if !driven && r.Category != "" {
		t.Labels = map[string]string{"bucket": proto.Text(r.Category)}
	}
}

// describe passes on what the file says of itself.
func (s *suite) describe(f *resultFile, driven bool) {
	if card := f.Scorecard; card.TaskCount != nil && *card.TaskCount != len(f.Tasks) {
		s.notef("The file's own summary counts %s, and it has %d.", term.Count(*card.TaskCount, "row"), len(f.Tasks))
	} else if !driven && card.F1 != nil {
		s.notef("By its authors' convention, recall is %.1f%% (%.1f to %.1f, resampling tasks whatever their repo) and F1, of the two means, "+
			"%.1f%%.",
			100*card.Recall, 100*card.Low, 100*card.High, 100**card.F1)
	}
	if modes := f.note(`^index modes: (.{1,200})`); modes != "" {
		s.notef("It gives index modes only in total (%s), so there is no breakdown by them.", modes)
	}
	if f.note(`^(REDUCED-SCOPE)`) != "" {
		s.ReducedScope = cmp.Or(f.note(`^REDUCED-SCOPE.*?minimums \(([^)]{1,200})\)`), "less than its authors' minimums")
	}
	if f.note(`^(SHORT STUDY)`) != "" {
		s.notef("Its authors call it a short study, and claim nothing from it.")
	}
}

// addDropped makes a lost job of each rollout that the file planned and has no row for.
func (s *suite) addDropped(f *resultFile) error {
	if planned, err := strconv.ParseInt(f.note(`^rollouts per [^:]*: (\d+)$`), 10, 32); err == nil {
		s.Rollouts = max(s.Rollouts, int32(planned))
	}
	for _, id := range listed(f.note(`^sampled (?:this run|PRs) \(\d+\): (.*)`)) {
		if end := strings.LastIndexAny(id, "@#"); end > 0 {
			s.task(id, id[:end])
		}
	}
	if jobs := float64(len(s.tasks)) * float64(len(s.arms)) * float64(s.Rollouts); jobs > maxJobs {
		return s.doc.Errorf(strict.Place{"tasks"}, "its tasks, arms and rollouts make %.0f jobs, and the limit is %d", jobs, maxJobs)
	}
	for _, t := range s.tasks {
		for _, arm := range s.arms {
			for n := range int(s.Rollouts) {
				if c := (cell{arm, n + 1}); t.outcomes[c] == nil {
					t.outcomes[c] = &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: "wedged",
						Detail: "the file has no row for it, since Fuse's harness drops a rollout that wedges"}
				}
			}
		}
	}
	return nil
}

func listed(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func texts(lists ...[]string) []string {
	all := slices.Concat(lists...)
	for i := range all {
		all[i] = proto.Text(all[i])
	}
	return all
}
