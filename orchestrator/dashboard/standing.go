package dashboard

import (
	"context"
	"slices"
	"time"

	"assay/internal/ledger"
	"assay/proto"
)

// standing is how a run stands, and how fast it goes.
type standing struct {
	ledger.Status
	// Ended counts the jobs that have an outcome.
	Ended int
	pace  ledger.Pace
}

func (s *server) standing(ctx context.Context, run ledger.Run) (standing, error) {
	st, err := s.standings.get(ctx, s.Ledger, run.ID, func(ctx context.Context, run ledger.Run) (st standing, err error) {
		st.Status, err = s.Ledger.Status(ctx, run)
		if err != nil {
			return st, err
		}
		st.Ended = st.Jobs.Planned - st.Jobs.Left()
		if run.State == ledger.RunActive {
			st.pace, err = s.Ledger.Pace(ctx, run.ID)
		} else {
			st.skipPending()
		}
		return st, err
	})
	st.Workers = run.Workers // They come and go without changing the run.
	return st, err
}

// skipPending counts a stopped run's unfinished jobs as its scorecard does.
func (s *standing) skipPending() {
	var counts []ledger.Count
	for _, c := range s.Counts {
		if c.Status == ledger.StatusPending {
			c.Status, c.Reason, c.Detail = proto.Class_CLASS_SKIPPED.Word(), s.Reason, s.Detail
		}
		if same := slices.IndexFunc(counts, func(o ledger.Count) bool { o.Jobs, o.Detail = c.Jobs, c.Detail; return o == c }); same >= 0 {
			counts[same].Jobs += c.Jobs
		} else {
			counts = append(counts, c)
		}
	}
	s.Counts, s.Jobs = counts, ledger.TallyOf(counts)
}

// ETA is 0 where there is nothing to go by.
func (s standing) ETA() time.Duration { return s.pace.TimeFor(s.Jobs.Left(), time.Now()) }

// Overdue reports whether the jobs that are left have taken longer than the pace so far would have them.
func (s standing) Overdue() bool { return s.pace.Jobs > 0 && s.Jobs.Left() > 0 && s.ETA() == 0 }

// HasGaps reports whether a finished run has jobs that should have had an answer.
func (s standing) HasGaps() bool {
	return s.State == ledger.RunDone && slices.ContainsFunc(s.Counts, func(c ledger.Count) bool {
		return c.Reason == proto.ReasonToolAbsent || (c.Reason != "" && proto.SkipLeavesIncomplete(c.Reason))
	})
}
