package all_test

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"assay/corpus"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
	"assay/suites/all/steps"
)

// example is the plan of a suite with all the built-in arms that it takes, and three rollouts.
func example(t *testing.T, def *suites.Definition, more string) (*proto.Plan, error) {
	builtins, err := sweep.Builtins(def.Arms.Name)
	testenv.Check(t, err)
	maps.DeleteFunc(builtins, func(_ string, a sweep.Arm) bool { return !slices.Contains(def.Kinds, a.Kind) })
	if len(builtins) == 0 && !def.ArmsOptional {
		t.Fatal("it takes none of its built-in arms")
	}
	arms := strings.Join(slices.Sorted(maps.Keys(builtins)), ", ")
	s, err := load(t, t.TempDir(), fmt.Sprintf("budget: {usd: 1}\nsuites: [{suite: %s, arms: [%s], rollouts: 3, %s}]", def.Name, arms, more))
	if err != nil {
		return nil, err
	}
	return plan.Check(s)
}

func TestEverySuiteKeepsTheContract(t *testing.T) {
	for _, def := range suites.All() {
		t.Run(def.Name, func(t *testing.T) {
			if def.About == "" || def.Settings == nil || def.Tasks == nil || def.Jobs == nil {
				t.Fatal("About, Settings, Tasks and Jobs are required")
			}
			if grows := def.Grow != nil; grows != (def.Grows != nil) || grows != (def.Outline != nil) {
				t.Error("Grow, Grows and Outline go together")
			}
			if (def.Scorer == nil) == (def.Layout == suites.ByArm) {
				t.Error("a suite has a scorer if, and only if, its report compares arms")
			}
			p, err := example(t, def, "")
			testenv.Check(t, err)
			checkKeys(t, def)
			checkJobs(t, p)
			if def.Scorer != nil {
				checkMetrics(t, p.Suites[0])
			}
		})
	}
}

func checkKeys(t *testing.T, def *suites.Definition) {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[sweep.Suite]()) {
		known = append(known, field.Tag.Get("yaml"))
	}
	for _, key := range def.Keys {
		if !slices.Contains(known, key) {
			t.Errorf("the key %s is no field of an entry; declare it in Options", key)
		}
	}
	if def.Options != nil {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(def.Options).Elem()) {
			if key := field.Tag.Get("yaml"); slices.Contains(known, key) {
				t.Errorf("the option %q is a field of every entry; list it in Keys", key)
			}
		}
	}
	foreign := "strict"
	if slices.Contains(def.Keys, foreign) {
		foreign = "keep_absent"
	}
	_, err := example(t, def, foreign+": true")
	testenv.Refused(t, err, "takes no "+foreign)
}

// checkJobs drafts the jobs of one task. Workers must know their steps, and every arm must be asked.
func checkJobs(t *testing.T, p *proto.Plan) {
	s := p.Suites[0]
	s.Tasks = []*proto.Task{{Id: "t", Repo: &proto.Repo{Name: "r"}, Change: new(proto.Change), Mutation: &proto.Mutation{Mutants: 1}}}
	testenv.Check(t, plan.Validate(p))
	asked := map[string]bool{}
	_, work, _ := plan.Start(plan.Outline(p), nil)
	for task := range work.Tasks {
		for i, job := range task.Jobs {
			asked[job.Arm] = true
			if steps.ByName[job.Step] == nil || proto.OwnVersions[job.Step] == 0 {
				t.Errorf("the step %s needs a function in suites/all/steps, and a version in proto/versions.go", job.Step)
			}
			if slices.ContainsFunc(job.Needs, func(need int) bool { return need >= i }) {
				t.Errorf("job %d (%s) needs %v, which do not all come before it", i, job.Step, job.Needs)
			}
		}
	}
	if len(asked) == 0 || slices.ContainsFunc(s.Arms, func(a *proto.Arm) bool { return !asked[a.Name] }) {
		t.Errorf("only these arms have jobs: %v", asked)
	}
}

// checkMetrics demands that the scores and the declared metrics are the same names.
func checkMetrics(t *testing.T, s *proto.Suite) {
	scorer, _ := score.For(s)
	declared := score.Names(scorer.Metrics)
	if len(slices.Compact(slices.Sorted(slices.Values(declared)))) < len(declared) || !slices.Contains(declared, scorer.Deciding()) {
		t.Errorf("each metric must be listed once, the deciding one among them: %v", declared)
	}
	for _, m := range scorer.Metrics {
		if !strings.HasSuffix(m.About, ".") || strings.Contains(m.About, ". ") || m.HasQuantiles() != (m.Unit == "ms" || m.Unit == "tokens") {
			t.Errorf("%+v needs one sentence, and a name that ends in its unit if that is ms or tokens", m)
		}
	}
	given := score.Scores{}
	var all []score.Scores
	for r := range rollouts(s) {
		all = append(all, scorer.Score(r))
		maps.Copy(given, all[len(all)-1])
	}
	if scorer.Across != nil {
		maps.Copy(given, scorer.Across(all, len(all)))
	}
	if scorer.Derive != nil {
		maps.Copy(given, scorer.Derive(given))
	}
	for _, ratio := range scorer.Ratios {
		given[ratio.Name], given[ratio.Over], given[ratio.Under] = 0, 0, 0
	}
	for _, saving := range scorer.Savings {
		given[saving.Name], given[saving.Of] = 0, 0
	}
	for name := range given {
		if !slices.Contains(declared, name) && (scorer.Reported == nil || !scorer.Reported(name)) {
			t.Errorf("the score %q is not among the scorer's Metrics, so no scorecard would show it", name)
		}
	}
	for _, name := range declared {
		if _, ok := given[name]; !ok && !slices.Contains(neverScored[s.Suite], name) {
			t.Errorf("no rollout has the metric %s; if it needs a certain value in an outcome, add that to rollouts", name)
		}
	}
}

// neverScored are the metrics that those rollouts cannot have. The agent suite scores model_tokens under the name tokens,
// and iterations_to_green needs a transcript, as in the tests of results/score.
var neverScored = map[string][]string{"agent": {"model_tokens"}, "loop": {"iterations_to_green"}}

// rollouts yields outcomes of every step in which all fields are set, with each of the values that scorers tell apart.
func rollouts(s *proto.Suite) iter.Seq[score.Rollout] {
	return func(yield func(score.Rollout) bool) {
		for n := range 12 {
			flag := n%2 == 0
			task, o := new(proto.Task), new(proto.Outcome)
			fill(task.ProtoReflect(), flag, 4)
			fill(o.ProtoReflect(), flag, 4)
			task.Labels = map[string]string{
				"bucket": []string{"", "", corpus.NoSignal}[n%3], proto.LabelFamily: proto.FamilyCurated,
				proto.LabelClass: []string{proto.ClassBreaking, proto.ClassCrossFile, proto.ClassNeutral}[n%3],
			}
			task.Truth.Verdict.Word, o.Retrieval.Grade, o.TimedOut = proto.VerdictBroken, "confident", n >= 9
			if flag {
				task.Truth.Needle.Number = nil
			}
			timing := o.Measurement.Timings[0]
			timing.Name = proto.OperationIndex
			for _, arm := range s.Arms {
				for _, op := range arm.Operations {
					o.Measurement.Timings = append(o.Measurement.Timings, &proto.Timing{Name: op.Name, ElapsedMs: timing.ElapsedMs, PeakBytes: 1})
				}
			}
			for _, level := range s.Settings.GetLevels() {
				o.Reduction.Tokens[level] = 1
			}
			activity := score.ActivityOfAgent(new(transcript.Transcript), &proto.Agent{Busy: "busy"})
			r := score.Rollout{Task: task, Steps: map[string]*proto.Outcome{}, Activity: activity}
			for step := range steps.ByName {
				r.Steps[step] = o
			}
			r.Beside = func(string) map[string]*proto.Outcome { return r.Steps }
			if !yield(r) {
				return
			}
		}
	}
}

// fill sets each field of a message: numbers to 1, texts to "x", and lists and maps to one element.
func fill(m protoreflect.Message, flag bool, depth int) {
	value := func(field protoreflect.FieldDescriptor, zero protoreflect.Value) protoreflect.Value {
		switch field.Kind() {
		case protoreflect.MessageKind:
			fill(zero.Message(), flag, depth-1)
			return zero
		case protoreflect.StringKind:
			return protoreflect.ValueOf("x")
		case protoreflect.BoolKind:
			return protoreflect.ValueOf(flag)
		case protoreflect.BytesKind:
			return zero
		}
		return protoreflect.ValueOf(reflect.ValueOf(1).Convert(reflect.TypeOf(zero.Interface())).Interface())
	}
	for i := 0; depth > 0 && i < m.Descriptor().Fields().Len(); i++ {
		field := m.Descriptor().Fields().Get(i)
		v := m.NewField(field)
		switch {
		case field.IsList():
			v.List().Append(value(field, v.List().NewElement()))
		case field.IsMap():
			v.Map().Set(value(field.MapKey(), field.MapKey().Default()).MapKey(), value(field.MapValue(), v.Map().NewValue()))
		default:
			v = value(field, v)
		}
		m.Set(field, v)
	}
}
