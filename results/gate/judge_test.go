package gate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
	_ "assay/suites/all" // registers the suites
)

// cycle returns n tasks in 10 repositories, whose scores repeat the values.
func cycle(n int, values ...float64) (samples []*proto.Sample) {
	for i := range n {
		v := values[i%len(values)]
		samples = append(samples, &proto.Sample{
			Task: fmt.Sprint(i), Repo: fmt.Sprint(i * 10 / n), Value: v, Under: 0.5, Rollouts: 1, Values: []float64{v},
		})
	}
	return samples
}

// losing takes the answers of the first n tasks away.
func losing(n int, samples []*proto.Sample) []*proto.Sample {
	for i, s := range samples[:n] {
		samples[i] = &proto.Sample{Task: s.Task, Repo: s.Repo, Missing: 1}
	}
	return samples
}

func TestVerdicts(t *testing.T) {
	scorer, _ := score.For(&proto.Suite{Suite: "loop", Rollouts: 1})
	least := func(limit float64) *proto.Gate {
		return &proto.Gate{Metric: "pass_at_1", Statistic: proto.StatisticMean, Form: proto.FormValue, Limit: limit}
	}
	byValue := func(g *proto.Gate) *proto.Gate { g.ByValue = true; return g }
	within := &proto.Gate{Metric: "pass_at_1", Statistic: proto.StatisticMean, Form: proto.FormDifference, Limit: -0.05}
	times := func(metric, statistic string, limit float64) *proto.Gate {
		return &proto.Gate{Metric: metric, Statistic: statistic, Form: proto.FormRatio, Limit: limit, AtMost: true}
	}
	half := times("builds", proto.StatisticMean, 0.5)
	var slow, fast []float64
	for i := range 97 {
		ms := float64(100 + i*37%97)
		fast, slow = append(fast, ms), append(slow, 2*ms+float64(i%5))
	}
	for name, c := range map[string]struct {
		gate       *proto.Gate
		own, other []*proto.Sample
		want       Verdict
		says       string
	}{
		"above":                {least(0.6), cycle(200, 1, 1, 1, 1, 0), nil, Pass, "new's pass_at_1 is 80% ("},
		"below":                {least(0.6), cycle(200, 1, 0, 0), nil, Fail, "none of the interval"},
		"across":               {least(0.6), cycle(10, 1, 1, 0), nil, Inconclusive, "both sides"},
		"one task":             {least(0.6), cycle(1, 1), nil, Inconclusive, "too few"},
		"on the limit":         {byValue(least(0.6)), cycle(10, 0.1*6), nil, Pass, "the value meets"},
		"no answers":           {byValue(least(0)), losing(3, cycle(3, 1)), nil, Inconclusive, "no task has"},
		"harmless losses":      {least(0.6), losing(2, cycle(200, 1, 1, 1, 1, 0)), nil, Pass, "198 tasks"},
		"losses hide failures": {least(0.6), losing(80, cycle(200, 1)), nil, Inconclusive, "80 jobs without an answer"},
		"losses hide passes":   {least(0.6), losing(150, cycle(200, 0)), nil, Inconclusive, "could overturn"},
		"alike, and many":      {within, cycle(200, 1, 0), cycle(200, 1, 0), Pass, "differs by 0 points"},
		"alike, but few":       {within, cycle(10, 1, 0), cycle(10, 1, 0), Inconclusive, "both sides"},
		"the other's losses":   {within, cycle(200, 1, 0), losing(40, cycle(200, 1, 0)), Inconclusive, "could overturn"},
		"worse":                {within, cycle(200, 1, 0, 0), cycle(200, 1, 1, 0), Fail, "from that of old"},
		"a third":              {half, cycle(60, 1, 1, 2, 0), cycle(60, 3, 4, 2), Pass, "0.3333 times"},
		"none at all":          {half, cycle(70, 0), cycle(70, 3, 4, 2), Pass, "is 0 times"},
		"as many":              {half, cycle(70, 3, 4, 2), cycle(70, 3, 4, 2), Fail, "is 1 times"},
		"against zero":         {half, cycle(70, 3, 4, 2), cycle(70, 0), Fail, "which is 0"},
		"a lost amount":        {half, losing(1, cycle(60, 1, 1, 2, 0)), cycle(60, 3, 4, 2), Inconclusive, "1 job without"},
		"a ratio of means": {times("cost_per_solved_usd", proto.StatisticMean, 1.1), cycle(70, 3, 4, 2), cycle(70, 1, 2), Fail,
			"cost_per_solved_usd is 2 times"},
		"slower at P95":     {times("wall_ms", proto.StatisticP95, 1.15), cycle(200, slow...), cycle(200, fast...), Fail, "p95 wall_ms is 2"},
		"too few for a P95": {times("wall_ms", proto.StatisticP95, 1.15), cycle(20, fast...), cycle(20, slow...), Inconclusive, "too few"},
		"the same median": {times("wall_ms", proto.StatisticMedian, 1.15), losing(1, cycle(200, fast...)), cycle(200, fast...), Pass,
			"is 1 times"},
	} {
		c.gate.Arm, c.gate.Against = "new", "old"
		r := Judge(c.gate, Evidence{Metric: Metrics(scorer)[c.gate.Metric], Own: c.own, Reference: c.other})
		if r.Verdict != c.want || !strings.Contains(r.Sentence, c.says) {
			t.Errorf("%s: %s, want %s and %q: %s", name, r.Verdict, c.want, c.says, r.Sentence)
		}
	}
}

func TestQuantileIntervalsCover(t *testing.T) {
	const runs = 100
	random := rand.New(rand.NewPCG(7, 7))
	for _, p := range quantiles {
		covered := 0
		for range runs {
			a, b := cycle(80, 0), cycle(80, 0)
			var repo, effect float64
			var all []float64
			for i := range a {
				if i%8 == 0 {
					repo, effect = random.NormFloat64()/2, random.NormFloat64()/10
				}
				task := repo + random.NormFloat64()/2
				a[i].Values[0], b[i].Values[0] = 1.2*math.Exp(task+effect+random.NormFloat64()/5), math.Exp(task-effect+random.NormFloat64()/5)
				all = append(all, a[i].Values[0])
			}
			c := resample(a, b, p, 0.05)
			if got, want := c.value().Value, stats.Quantile(all, p); math.Abs(got-want) > 1e-12 {
				t.Fatalf("quantile %v is %v, and %v on the scorecard", p, got, want)
			}
			if e := c.ratio(); e.Low <= 1.2 && 1.2 <= e.High {
				covered++
			}
		}
		t.Logf("quantile %v: %d of %d", p, covered, runs)
		if covered < 93 {
			t.Error("too few intervals contain the true ratio")
		}
	}
}
