package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// Finished is a run that happened elsewhere.
type Finished struct {
	ID    string
	Plan  *proto.Plan
	Tasks []TaskDraft
	// Outcomes are by task, then by job.
	Outcomes [][]*proto.Outcome
}

// Import stores a finished run, whose outcomes no other run reuses. It reports false if the run is there already.
func (s ArchiveStore) Import(ctx context.Context, f Finished) (added bool, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, f.ID); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM runs WHERE id = $1)`, f.ID).Scan(&added); err != nil || !added {
			return err
		}
		run := NewRun{ID: f.ID, Identity: f.ID, Pool: f.ID, Plan: f.Plan, Work: Work{Tasks: slices.Values(f.Tasks)}}
		if err := createRun(ctx, tx, run); err != nil {
			return err
		}
		jobs, err := transitions.FinishImportedJobs(ctx, tx, jobsql.FinishImportedJobsParams{Run: f.ID})
		if err != nil {
			return err
		}
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"outcomes"}, []string{"job", "class", "reason", "detail", "data"},
			pgx.CopyFromSlice(len(jobs), func(i int) ([]any, error) {
				o := f.Outcomes[jobs[i].Task][jobs[i].N]
				return []any{jobs[i].ID, o.Class.Word(), o.Reason, o.Detail, proto.Encode(o)}, nil
			}))
		if err == nil {
			_, err = tx.Exec(ctx, `UPDATE runs SET state = 'done', copied = 'imported', finished_at = created_at WHERE id = $1`, f.ID)
		}
		return err
	})
	return added && err == nil, wrap("store the imported run", err)
}

// Sound reports whether the run has the shape that [ArchiveStore.Import] and a report rely on.
func (f Finished) Sound() bool {
	if !runID.MatchString(f.ID) || f.Plan == nil || slices.Contains(f.Plan.Suites, nil) || len(f.Tasks) != len(f.Outcomes) {
		return false
	}
	for n, t := range f.Tasks {
		if t.N != n || t.Task == nil || t.Stored != 0 || t.Suite < 0 || t.Suite >= len(f.Plan.Suites) ||
			len(t.Jobs) != len(f.Outcomes[n]) || slices.Contains(f.Outcomes[n], nil) {
			return false
		}
	}
	return true
}
