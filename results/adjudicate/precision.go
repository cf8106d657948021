package adjudicate

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/sets"
	"assay/internal/strict"
	"assay/results"
	"assay/results/stats"
)

// Tally is the verdicts on the sampled edges of one type, or of all.
type Tally struct {
	Type string `json:"type,omitempty"`
	// Pool is how many edges they were drawn from, if the file says.
	Pool    int `json:"pool,omitempty"`
	Correct int `json:"correct"`
	Wrong   int `json:"wrong"`
	Unsure  int `json:"unsure"`
	// Open have no verdict yet.
	Open int `json:"open"`
	// Precision is nil where none is correct or wrong.
	Precision *results.Value `json:"precision"`
}

// Estimate is the precision that a filled-in sample shows.
type Estimate struct {
	Tally
	// Weighted says that each type counts by its pool, so that the whole speaks for the arm and not only for the sample.
	Weighted bool `json:"weighted"`
	// LeftOut are the types without a decided edge, of which the whole says nothing.
	LeftOut []string `json:"left_out"`
	Types   []Tally  `json:"types"`
}

// z is the normal quantile of a 95% interval. The edges are drawn singly, so they need no clustering.
const z = 1.959964

func wilson(p, size float64, n int) *results.Value {
	low, high := stats.Wilson(p, size, z)
	return &results.Value{Value: p, Low: &low, High: &high, N: n}
}

// Precision reads a filled-in sample.
func Precision(path string) (*Estimate, error) {
	doc, err := strict.Read(path, strict.MaxInput)
	if err != nil {
		return nil, err
	}
	types, err := tally(doc)
	if err != nil {
		return nil, err
	}
	e := &Estimate{Types: types, LeftOut: []string{}, Weighted: !slices.ContainsFunc(types, func(t Tally) bool { return t.Pool == 0 })}
	var total, sum, squares float64
	for i, t := range types {
		e.Tally = Tally{
			Pool: e.Pool + t.Pool, Correct: e.Correct + t.Correct, Wrong: e.Wrong + t.Wrong, Unsure: e.Unsure + t.Unsure, Open: e.Open + t.Open,
		}
		decided := float64(t.Correct + t.Wrong)
		if decided == 0 {
			e.LeftOut = append(e.LeftOut, t.Type)
			continue
		}
		p, weight := float64(t.Correct)/decided, decided
		types[i].Precision = wilson(p, decided, int(decided))
		if e.Weighted {
			weight = float64(t.Pool)
		}
		total, sum, squares = total+weight, sum+weight*p, squares+weight*weight/decided
	}
	if total == 0 {
		return nil, doc.Errorf(nil, `no edge has a verdict yet; set "verdict" to "correct" or "wrong"`)
	}
	// Unequal weights are worth fewer verdicts than there are: Kish's effective size.
	e.Precision = wilson(sum/total, total*total/squares, e.Correct+e.Wrong)
	return e, nil
}

func tally(doc *strict.Doc) ([]Tally, error) {
	var rows []Row
	if doc.Root.Kind != yaml.SequenceNode {
		return nil, doc.Errorf(nil, "a sample is a list of edges, as `assay edges sample` writes it")
	} else if err := doc.DecodeLoose(&rows); err != nil {
		return nil, err
	}
	byType, seen := map[string]Tally{}, map[Row]bool{}
	for i, r := range rows {
		edge, whole := r.Proto()
		t, known := byType[edge.Type]
		key, at := Row{Edge: sets.Edge{From: edge.From, To: edge.To, Type: edge.Type}, Repo: r.Repo}, strict.Place{i}
		switch {
		case !whole:
			return nil, doc.Errorf(at, "an edge needs from, to and type")
		case seen[key]:
			return nil, doc.Errorf(at, "this edge stands twice, which would count it twice; remove one")
		case known && r.Pool != t.Pool:
			return nil, doc.Errorf(at.In("pool"),
				"an earlier %s edge has the pool %d, so the two are from different samples; keep each sample in its own file", edge.Type, t.Pool)
		case r.Pool != 0 && r.Pool <= t.Correct+t.Wrong+t.Unsure+t.Open:
			return nil, doc.Errorf(at.In("pool"), "the file has more %s edges than their pool of %d; restore the number that the sample gave",
				edge.Type, r.Pool)
		}
		switch strings.ToLower(strings.TrimSpace(r.Verdict)) {
		case "correct", "true", "yes":
			t.Correct++
		case "wrong", "incorrect", "false", "no":
			t.Wrong++
		case "unsure":
			t.Unsure++
		case "":
			t.Open++
		default:
			return nil, doc.Errorf(at.In("verdict"), "unknown verdict %q; %s",
				r.Verdict, strict.Suggest(r.Verdict, []string{"correct", "wrong", "unsure"}))
		}
		t.Type, t.Pool = edge.Type, r.Pool
		byType[edge.Type], seen[key] = t, true
	}
	return slices.SortedFunc(maps.Values(byType), func(a, b Tally) int { return strings.Compare(a.Type, b.Type) }), nil
}
