package dashboard

import (
	"context"
	"regexp"
	"slices"

	"assay/internal/ledger"
	"assay/internal/mask"
	"assay/internal/term"
)

// history is what the progress page tells of a run's past: why it lost jobs, and which workers it had.
type history struct {
	// Losses are the commonest, and OtherLosses counts the jobs of the rest.
	Losses      []*loss
	OtherLosses int

	lostArms  []string
	sightings []ledger.Sighting
	mask      mask.Mask
}

// loss is an arm's jobs that were lost in the same way, with the first of them.
type loss struct {
	ledger.LostJob
	LastWords string
	Jobs      int
}

// particulars are what differs between two jobs that failed alike: paths, ids, times and line numbers.
var particulars = regexp.MustCompile(`\S*[\d/\\]\S*`)

func (s *server) history(ctx context.Context, run ledger.Run) (h history, err error) {
	plan, err := s.Ledger.Plan(ctx, run.ID)
	if err != nil {
		return h, err
	}
	h.mask = mask.OfPlan(plan)
	lost, err := s.Ledger.Lost(ctx, run.ID)
	if err != nil {
		return h, err
	}
	h.addLosses(lost)
	if run.State == ledger.RunActive {
		h.sightings, err = s.Ledger.Sightings(ctx, run.ID)
	}
	return h, err
}

func (h *history) addLosses(lost []ledger.LostJob) {
	alike := map[[5]string]*loss{}
	for _, job := range lost {
		job.Detail = h.mask.Text(job.Detail)
		words := term.LastWords(job.Detail)
		key := [5]string{job.Suite, job.Arm, job.Step, job.Reason, particulars.ReplaceAllString(words, "")}
		if alike[key] == nil {
			alike[key] = &loss{LostJob: job, LastWords: words}
			h.Losses = append(h.Losses, alike[key])
		}
		alike[key].Jobs++
		if !slices.Contains(h.lostArms, job.Arm) {
			h.lostArms = append(h.lostArms, job.Arm)
		}
	}
	slices.SortStableFunc(h.Losses, func(a, b *loss) int { return b.Jobs - a.Jobs })
	shown := min(len(h.Losses), listed)
	for _, l := range h.Losses[shown:] {
		h.OtherLosses += l.Jobs
	}
	h.Losses = slices.Clone(h.Losses[:shown])
}
