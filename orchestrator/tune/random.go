package tune

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"assay/orchestrator/sweep"
)

// steps returns untried settings that each change one to three parameters of the best so far.
func (t *Tuning) steps(round int) (trials []*Trial) {
	spec := t.sweep.Tune
	random, names := rand.New(rand.NewPCG(uint64(t.sweep.Seed), uint64(round))), slices.Sorted(maps.Keys(spec.Params))
	for draws := 0; len(trials) < spec.Candidates && draws < 100*spec.Candidates; draws++ {
		params := t.best.Params.With(nil)
		for _, i := range random.Perm(len(names))[:1+random.IntN(min(3, len(names)))] {
			params[names[i]] = step(spec.Params[names[i]], params[names[i]], random)
		}
		if t.isNew(params, trials) {
			trials = append(trials, &Trial{Round: round, Params: params})
		}
	}
	return trials
}

// step draws evenly among listed values or a range's steps. In another range it moves by a normal step, a fifth of the range wide.
func step(d sweep.Domain, from string, random *rand.Rand) string {
	if d.Min == nil {
		return d.Values[random.IntN(len(d.Values))]
	}
	width := *d.Max - *d.Min
	x, err := strconv.ParseFloat(from, 64)
	if d.Step > 0 || err != nil {
		return d.Nearest(*d.Min + random.Float64()*(width+d.Step) - d.Step/2)
	}
	grain := math.Pow(10, math.Floor(math.Log10(width))-2)
	return d.Nearest(grain * math.Round((x+random.NormFloat64()*width/5)/grain))
}
