package dashboard

import (
	"cmp"
	"context"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"assay/internal/agentcli"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/mask"
	"assay/internal/transcript"
	"assay/proto"
	"assay/results"
	"assay/results/score"
	"assay/results/use"
)

// jobData is a job with the evidence of its whole rollout.
type jobData struct {
	*results.Job
	// Prefix keeps apart the anchors of two jobs on one page.
	Prefix string
	// Imported names the harness that it comes from, whose files have no patch, transcript or ranking.
	Imported string
	// Chain is the jobs of its rollout, after those that prepared the task.
	Chain []*results.Job
	// Others are the task's rollouts, its own among them.
	Others []*results.Rollout
	// Baseline is its arm's.
	Baseline string
	// Filters is the query of the table of tasks from which the visitor came.
	Filters template.URL
	// Tools are those that its arm offered the agent.
	Tools   []toolUse
	Figures []jobFigure
	Ranked  []rankedFile
	Diff    diff
	Turns   []*transcript.Turn
	// TurnsCut counts the turns that the page leaves out.
	TurnsCut int
	// TranscriptURL and PatchURL lead to the whole texts.
	TranscriptURL, PatchURL string
	Tries                   []try

	run   ledger.Run
	mask  mask.Mask
	agent *proto.Agent
}

type toolUse struct {
	use.Tool
	use.Counts
}

type rankedFile struct {
	Rank int
	Path string
	Hit  bool
}

// try is an attempt with its artifacts.
type try struct {
	ledger.Attempt
	Logs []artifact
}

type artifact struct{ Name, Text, URL string }

const (
	shownTurns = 300
	shownFiles = 500
)

func (s *server) job(r *http.Request) (*view, error) {
	j, err := s.loadJob(r, r.PathValue("job"))
	if err != nil {
		return nil, err
	}
	return &view{Template: "job", Title: cmp.Or(j.Arm, j.Step) + " on " + j.Task, Run: &j.run, Filters: j.Filters,
		Live: j.unfinished(), Data: j}, nil
}

func (s *server) compare(r *http.Request) (*view, error) {
	a, err := s.loadJob(r, param(r, "a"))
	if err != nil {
		return nil, err
	}
	b, err := s.loadJob(r, param(r, "b"))
	if err != nil {
		return nil, err
	}
	if a.Run != b.Run || a.Suite != b.Suite || a.Task != b.Task {
		return nil, fault.Inputf("jobs %d and %d are not of the same task; choose two from one row of a run's tasks", a.Job.Job, b.Job.Job)
	}
	a.Prefix, b.Prefix = "a-", "b-"
	return &view{Template: "compare", Title: a.Arm + " and " + b.Arm + " on " + a.Task, Run: &a.run, Filters: a.Filters,
		Live: a.unfinished() || b.unfinished(), Data: []*jobData{a, b}}, nil
}

func (j *jobData) unfinished() bool {
	return j.run.State != ledger.RunDone &&
		slices.ContainsFunc(j.Chain, func(step *results.Job) bool { return step.Status != proto.Class_CLASS_SCORED.Word() })
}

// Failure says why a scored rollout failed, also where it has no grading, as when it was imported or timed out.
func (j *jobData) Failure() string {
	if j.Verdict != nil {
		return j.Verdict.Failure
	} else if j.Status == proto.Class_CLASS_SCORED.Word() && slices.Contains(proto.FailureReasons, j.Reason) {
		return j.Reason
	}
	return ""
}

func (s *server) loadJob(r *http.Request, number string) (*jobData, error) {
	ctx := r.Context()
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return nil, fault.Inputf("%q is not a job's number", number)
	}
	j := &jobData{}
	j.Job, err = results.LoadJob(ctx, s.Ledger, id)
	if err != nil {
		return nil, err
	}
	j.run, err = s.Ledger.FindRun(ctx, j.Run)
	if err != nil {
		return nil, err
	}
	plan, err := s.Ledger.Plan(ctx, j.Run)
	if err != nil {
		return nil, err
	}
	j.mask = mask.OfPlan(plan)
	j.Hide(j.mask)
	task, err := s.Ledger.TaskOfJob(ctx, id)
	if err != nil {
		return nil, err
	}
	j.Others, j.Imported = results.Rollouts(j.run, task), plan.Suites[task.Suite].Imported
	slices.SortFunc(j.Others, func(a, b *results.Rollout) int {
		return cmp.Or(cmp.Compare(a.Arm, b.Arm), cmp.Compare(a.Number, b.Number))
	})
	suite := plan.Suites[task.Suite]
	if arm := slices.IndexFunc(suite.Arms, func(a *proto.Arm) bool { return a.Name == j.Arm }); arm >= 0 {
		j.Baseline, j.agent = suite.Arms[suite.BaselineOf(arm)].Name, suite.Arms[arm].Agent
	}
	filters, _ := url.ParseQuery(param(r, "tasks")) // It keeps the parameters that it can read.
	filters.Set("suite", j.Suite)
	j.Filters = template.URL(filters.Encode())
	for _, step := range task.Jobs {
		own := step.Arm == j.Arm && step.Rollout == j.Rollout
		if own || step.Arm == "" {
			j.Chain = append(j.Chain, results.Describe(j.run, plan, task, step))
		}
		if own {
			if err := s.addWork(ctx, j, step); err != nil {
				return nil, err
			}
		}
	}
	if scorer, ok := score.For(suite); ok {
		j.addFigures(scorer.ShownFor(suite.Arms, j.Scores[proto.CountedChecks] > 0), filters.Get("metric"))
	}
	for i, path := range j.Answer[:min(len(j.Answer), shownFiles)] {
		j.Ranked = append(j.Ranked, rankedFile{i + 1, path, slices.Contains(j.Hits, path)})
	}
	j.Diff = parseDiff(j.Patch)
	return j, j.addTries()
}

// addWork adds the transcript and the patch of a step, from its last checkpoint if it has no answer.
func (s *server) addWork(ctx context.Context, j *jobData, step ledger.Job) error {
	blobs := step.Outcome.GetArtifacts()
	var checkpoint *proto.Checkpoint
	if step.Outcome.GetClass() != proto.Class_CLASS_SCORED && blobs[proto.ArtifactTranscript] == "" {
		var err error
		checkpoint, err = s.Ledger.LatestCheckpoint(ctx, step.ID)
		if err != nil {
			return err
		}
		blobs = checkpoint.GetArtifacts()
	}
	if blob := blobs[proto.ArtifactPatch]; blob != "" && j.PatchURL == "" {
		j.PatchURL = artifactURL(step.ID, blob)
		if j.Patch == "" {
			patch, err := s.Ledger.ArtifactOf(ctx, checkpoint, blob)
			if err != nil {
				return err
			}
			j.Patch = string(patch)
		}
	}
	blob := blobs[proto.ArtifactTranscript]
	if blob == "" {
		return nil
	}
	said, err := s.Ledger.ArtifactOf(ctx, checkpoint, blob)
	if err != nil || string(said) == ledger.RemovedNote { // its attempt says that it was removed
		return err
	}
	format, err := agentcli.For(cmp.Or(step.Outcome.GetTranscriptFormat(), checkpoint.GetTranscriptFormat()))
	if err != nil {
		return err
	}
	t := transcript.Parse(format, []byte(j.mask.Text(string(said))))
	j.Turns, j.TurnsCut, j.TranscriptURL = t.Turns[:min(len(t.Turns), shownTurns)], max(len(t.Turns)-shownTurns, 0), artifactURL(step.ID, blob)
	j.addTools(t)
	return nil
}

func (j *jobData) addTools(t *transcript.Transcript) {
	if j.agent == nil {
		return
	}
	offer := use.OfferOf(t, j.agent)
	called := use.Of(t, j.agent, offer, nil).Called
	tools := slices.AppendSeq(offer.Tools, maps.Keys(called))
	slices.SortFunc(tools, func(a, b use.Tool) int {
		return cmp.Or(called[b].Calls-called[a].Calls, cmp.Compare(a.String(), b.String()))
	})
	for _, tool := range slices.Compact(tools) {
		j.Tools = append(j.Tools, toolUse{tool, called[tool]})
	}
}

type jobFigure struct{ Name, Text, About string }

// addFigures adds the headline scores, and the one that was chosen in the table of tasks.
func (j *jobData) addFigures(scorer score.Scorer, chosen string) {
	names := scorer.Headline
	if !slices.Contains(names, chosen) {
		names = append([]string{chosen}, names...)
	}
	for _, name := range names {
		i := slices.IndexFunc(scorer.Metrics, func(m score.Metric) bool { return m.Name == name })
		value, ok := j.Scores[name]
		if !ok || i < 0 {
			continue
		}
		text := figure(scorer.Metrics[i], value)
		if scorer.Metrics[i].Kind == score.Rate && (value == 0 || value == 1) {
			text = []string{"no", "yes"}[int(value)]
		}
		j.Figures = append(j.Figures, jobFigure{name, text, scorer.Metrics[i].About})
	}
}

func (j *jobData) addTries() error {
	for _, a := range j.Attempts {
		outcome, err := proto.Decode[proto.Outcome](a.Outcome)
		if err != nil {
			return err
		}
		t := try{Attempt: a.Attempt}
		for _, name := range slices.Sorted(maps.Keys(a.Artifacts)) {
			log := artifact{name, a.Artifacts[name], artifactURL(j.Job.Job, outcome.Artifacts[name])}
			if log.Text == "" || log.URL == j.PatchURL || log.URL == j.TranscriptURL {
				continue
			}
			if name == proto.ArtifactTranscript {
				log.Text = results.ReadableAs(a.TranscriptFormat, []byte(log.Text))
			}
			t.Logs = append(t.Logs, log)
		}
		j.Tries = append(j.Tries, t)
	}
	return nil
}
