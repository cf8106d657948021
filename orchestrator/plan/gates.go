package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/gate"
	"assay/results/score"
)

// criterion is an entry of a sweep's gates, being checked.
type criterion struct {
	sweep.Gate
	doc *strict.Doc
	at  strict.Place
}

// addGates checks the sweep's gates, and adds one to the plan for each arm that an entry is about.
func (d *Draft) addGates() error {
	for i, entry := range d.sweep.Gates {
		c := criterion{entry, d.sweep.Doc, strict.Place{"gates", i}}
		suite, err := c.suite(d.Plan)
		if err != nil {
			return err
		}
		g, err := c.resolve(suite)
		if err != nil {
			return err
		}
		arms, err := c.arms(suite, g)
		if err != nil {
			return err
		}
		baselines := map[string]string{}
		if c.Against == "" && g.Against != "" && d.variesAgents(suite) {
			baselines = ownBaselines(suite)
		}
		if len(c.Arm) == 0 {
			arms = slices.DeleteFunc(arms, func(arm string) bool { return slices.Contains(slices.Collect(maps.Values(baselines)), arm) })
		}
		for _, arm := range arms {
			own := proto.Clone(g)
			own.Arm, own.Against = arm, cmp.Or(baselines[arm], g.Against)
			if g.Name != "" && len(arms) > 1 {
				own.Name += " (" + arm + ")"
			}
			d.Plan.Gates = append(d.Plan.Gates, own)
		}
	}
	return nil
}

// ownBaselines returns the arm that the scorecard compares each arm with, by name.
func ownBaselines(s *proto.Suite) map[string]string {
	baselines := map[string]string{}
	for i, arm := range s.Arms {
		baselines[arm.Name] = s.Arms[s.BaselineOf(i)].Name
	}
	return baselines
}

// oneOf refuses a setting whose value is not among the valid ones.
func (c criterion) oneOf(key, value string, valid ...string) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return c.doc.Errorf(c.at.In(key), "unknown %s %q; %s", key, value, strict.Suggest(value, valid))
}

func (c criterion) suite(p *proto.Plan) (*proto.Suite, error) {
	var names []string
	for _, s := range p.Suites {
		if s.Name == c.Suite || (c.Suite == "" && len(p.Suites) == 1) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	if c.Suite == "" {
		return nil, c.doc.Errorf(c.at, "this gate needs suite: with one of %s", strings.Join(names, ", "))
	}
	return nil, c.oneOf("suite", c.Suite, names...)
}

// resolve returns the gate without its arm.
func (c criterion) resolve(suite *proto.Suite) (*proto.Gate, error) {
	scorer, _ := score.For(suite)
	metrics := gate.Metrics(scorer)
	if _, listed := metrics[c.Metric]; !listed && scorer.Reported != nil && scorer.Reported(c.Metric) {
		metrics[c.Metric] = gate.Metric{Metric: score.Reported(c.Metric)} // only the run shows whether the tool prints it
	}
	m, known := metrics[c.Metric]
	g := &proto.Gate{
		Name: c.Name, Suite: suite.Name, Metric: c.Metric, Statistic: cmp.Or(c.Statistic, proto.StatisticMean),
		ByValue: c.Decide == "value", Against: c.Against, Baseline: c.Baseline,
	}
	switch {
	case len(metrics) == 0:
		return nil, c.doc.Errorf(c.at, "suite %s has no metrics, so it takes no gate", suite.Name)
	case c.Metric == "":
		return nil, c.doc.Errorf(c.at, "this gate needs metric: with a metric's name, such as %s", scorer.Deciding())
	case !known && slices.ContainsFunc(scorer.Metrics, func(m score.Metric) bool { return m.Name == c.Metric }):
		return nil, c.doc.Errorf(c.at.In("metric"), "%s has no value for a single task; put the gate on a metric that it follows from", c.Metric)
	}
	err := cmp.Or(c.oneOf("metric", c.Metric, slices.Collect(maps.Keys(metrics))...),
		c.oneOf("decide", cmp.Or(c.Decide, "interval"), "interval", "value"),
		c.oneOf("statistic", g.Statistic, proto.StatisticMean, proto.StatisticMedian, proto.StatisticP95))
	if err != nil {
		return nil, err
	}
	if g.Statistic != proto.StatisticMean && (!m.HasQuantiles() || m.Under != "") {
		return nil, c.doc.Errorf(c.at.In("statistic"), "only times and tokens have a %s, and %s has a mean; remove statistic",
			g.Statistic, c.Metric)
	}
	return g, c.setLimit(g, m)
}

func (c criterion) setLimit(g *proto.Gate, m gate.Metric) error {
	limits := map[string]float64{"at_least": c.AtLeast, "at_most": c.AtMost, "within_points": c.WithinPoints,
		"within_percent": c.WithinPercent, "at_least_times": c.AtLeastTimes, "at_most_times": c.AtMostTimes}
	all := slices.Sorted(maps.Keys(limits))
	given := slices.DeleteFunc(slices.Clone(all), func(key string) bool { return !c.doc.Has(c.at.In(key)) })
	if len(given) != 1 {
		return c.doc.Errorf(c.at, "a gate takes exactly one limit, and this has %d; choose from %s", len(given), strings.Join(all, ", "))
	}
	key, limit, refuse := given[0], limits[given[0]], c.doc.ErrorsAt(c.at.In(given[0]))
	g.Limit, g.AtMost = limit, strings.HasPrefix(key, "at_most")
	worse := -float64(m.Better)
	switch key {
	case "within_points":
		g.Form, g.Limit, g.AtMost = proto.FormDifference, worse*limit/100, worse > 0
	case "within_percent":
		g.Form, g.Limit, g.AtMost = proto.FormRatio, 1+worse*limit/100, worse > 0
	case "at_least_times", "at_most_times":
		g.Form = proto.FormRatio
	default:
		g.Form = proto.FormValue
	}
	switch {
	case !(limit >= 0) || math.IsInf(limit, 0):
		return refuse("%s must be a number from 0 up, not %v", key, limit)
	case strings.HasPrefix(key, "within") && m.Better == score.Neutral:
		return refuse("%s is neither better nor worse for being higher; use at_least_times or at_most_times", c.Metric)
	case g.Form == proto.FormDifference && m.Kind == score.Amount:
		return refuse("%s is an amount, and points are for shares and rates; use within_percent", c.Metric)
	case g.Form == proto.FormValue && m.Kind != score.Amount && limit > 1:
		return refuse("%s lies from 0 to 1; for %v%% write %v", c.Metric, limit, limit/100)
	case g.Form == proto.FormValue && c.Against+c.Baseline != "":
		return refuse("%s is absolute; to compare with %s use within_points, within_percent or %[1]s_times", key, cmp.Or(c.Against, c.Baseline))
	case c.Against != "" && c.Baseline != "":
		return c.doc.Errorf(c.at.In("baseline"), "a gate is against an arm or against a baseline run; remove one of against and baseline")
	case c.doc.Has(c.at.In("baseline")) && !ledger.IsBaselineName(c.Baseline):
		return c.doc.Errorf(c.at.In("baseline"), "%q cannot name a baseline: %s", c.Baseline, ledger.BaselineNames)
	}
	return nil
}

// arms returns the arms that a gate is about, and sets the one that they are compared with.
func (c criterion) arms(suite *proto.Suite, g *proto.Gate) ([]string, error) {
	var names []string
	for _, arm := range suite.Arms {
		names = append(names, arm.Name)
	}
	if g.Form != proto.FormValue && g.Baseline == "" {
		g.Against = cmp.Or(g.Against, names[0])
		if !slices.Contains(names, g.Against) {
			return nil, c.doc.Errorf(c.at.In("against"), "suite %s has no arm %q; %s. For a named run, use baseline:",
				suite.Name, g.Against, strict.Suggest(g.Against, names))
		}
	}
	for _, arm := range c.Arm {
		if !slices.Contains(names, arm) {
			return nil, c.doc.Errorf(c.at.In("arm"), "suite %s has no arm %q; %s", suite.Name, arm, strict.Suggest(arm, names))
		} else if arm == g.Against {
			return nil, c.doc.Errorf(c.at.In("arm"), "this would compare %s with itself; name another arm under against:, or a run under baseline:",
				arm)
		}
	}
	if len(c.Arm) > 0 {
		return c.Arm, nil
	}
	names = slices.DeleteFunc(names, func(arm string) bool { return arm == g.Against })
	if len(names) == 0 {
		return nil, c.doc.Errorf(c.at, "suite %s has no arm to compare with %s; add one, or name a run under baseline:", suite.Name, g.Against)
	}
	return names, nil
}
