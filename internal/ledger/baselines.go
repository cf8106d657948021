package ledger

import (
	"context"
	"fmt"
	"regexp"
	"time"
	"unicode/utf8"

	"assay/proto"
)

// BaselineStore keeps the names of the runs that later runs are compared with.
type BaselineStore struct{ pools }

// BaselineNames says what [IsBaselineName] accepts.
const BaselineNames = "a name has up to 200 letters, digits and the signs . _ / -, and starts with a letter or a digit"

// The length is counted apart: as a repeat it would take 8 MB to compile, at the start of every process.
var baselineName = regexp.MustCompile(`^[\pL\pN][\pL\pN._/-]*$`)

// IsBaselineName reports whether a baseline may be called so.
func IsBaselineName(name string) bool {
	return baselineName.MatchString(name) && utf8.RuneCountInString(name) <= 200
}

const selectBaseline = selectRuns + `WHERE id = (SELECT run FROM baselines b WHERE b.name = $1)`

// Baseline is a name for a run that later runs are compared with.
type Baseline struct {
	Name  string    `json:"baseline"`
	Run   string    `json:"run"`
	Sweep string    `json:"name"`
	SetAt time.Time `json:"set_at"`
}

// SetBaseline gives a run a name, which another may have had.
func (s BaselineStore) SetBaseline(ctx context.Context, name, run string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO baselines VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET run = $2, set_at = now() WHERE baselines.run <> $2`, name, run)
	return err
}

// Baselines returns all baselines, by name.
func (s BaselineStore) Baselines(ctx context.Context) ([]Baseline, error) {
	return list[Baseline](ctx, s.pool, `SELECT b.name, b.run, r.name, b.set_at FROM baselines b JOIN runs r ON r.id = b.run ORDER BY b.name`)
}

// Baseline returns the run that has a name.
func (s BaselineStore) Baseline(ctx context.Context, name string) (Run, error) {
	runs, err := list[Run](ctx, s.pool, selectBaseline, proto.Text(name))
	if err != nil {
		return Run{}, err
	} else if len(runs) == 0 {
		return Run{}, fmt.Errorf("baseline %q %w: `assay baseline list` lists them", name, ErrNotFound)
	}
	return runs[0], nil
}
