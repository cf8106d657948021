package compare

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/fault"
	"assay/internal/term"
	"assay/results"
	"assay/results/score"
)

// Leaderboard ranks the arms of several runs.
type Leaderboard struct {
	Format    int      `json:"format"`
	Runs      []string `json:"runs"`
	Rehearsal bool     `json:"rehearsal,omitempty"`
	Boards    []Board  `json:"suites"`
	Notes     []string `json:"notes"`
}

// Board ranks the arms of one suite on its deciding metric.
type Board struct {
	Suite  string `json:"suite"`
	Name   string `json:"name"`
	Metric string `json:"metric"`
	// Shared counts the tasks that every entry answered, and LeftOut the others that some run has.
	Shared  int `json:"shared_tasks"`
	LeftOut int `json:"left_out"`
	// Entries have the best mean first.
	Entries []Entry `json:"entries"`
	Pairs   []Duel  `json:"pairs"`

	metric score.Metric
}

// Entry is an arm of one run.
type Entry struct {
	// Name is the arm's, with its run's where that is needed to tell it from another.
	Name string `json:"name"`
	Run  string `json:"run"`
	Arm  string `json:"arm"`
	// Rank is 1 and the number of entries that are decidedly better.
	Rank  int           `json:"rank"`
	Value results.Value `json:"value"`
	// TiedWith names the entries from which its difference is not decided.
	TiedWith []string `json:"tied_with"`
	// Jobs accounts for all its jobs, on the shared tasks or not.
	Jobs results.Jobs `json:"jobs"`

	card   *results.Scorecard
	arm    results.Arm
	scorer score.Scorer
	cells  map[string]results.Cell // of the tasks that it answered
}

// Duel is the paired difference of an entry from one that stands above it.
type Duel struct {
	Entry      string        `json:"entry"`
	Above      string        `json:"above"`
	Difference results.Value `json:"difference"`
	Tied       bool          `json:"tied"`
	// Unearned says that they are tied because the lead of the one above does not come from answering the question.
	Unearned bool `json:"unearned,omitempty"`
}

// OtherArms reports whether two runs have a suite in common, but no arm to compare with itself.
func OtherArms(a, b *results.Scorecard) (other bool) {
	for _, s := range a.Suites {
		if counterpart := counterpartIn(b, &s); counterpart != nil &&
			slices.ContainsFunc(s.Arms, func(arm results.Arm) bool { return counterpart.ArmIndex(arm.Arm) >= 0 }) {
			return false
		}
		other = other || counterpart(a, b, &s) != nil
	}
	return other
}

// counterpart finds a suite of one run in another: by name, or as the only one of its kind in both.
func counterpart(own, other *results.Scorecard, s *results.Suite) *results.Suite {
	alike := func(card *results.Scorecard) []results.Suite {
		return slices.DeleteFunc(slices.Clone(card.Suites), func(t results.Suite) bool { return t.Suite != s.Suite })
	}
	if theirs := alike(other); len(theirs) == 1 && len(alike(own)) == 1 {
		return &theirs[0]
	}
	return counterpartIn(other, s)
}

// Rank makes a leaderboard for each suite that all the runs have. Tasks are matched by id.
func Rank(cards []*results.Scorecard) (*Leaderboard, error) {
	first := cards[0]
	l := &Leaderboard{Format: results.Format, Rehearsal: first.Rehearsal, Notes: []string{}}
	l.note(first.Rehearsal, "%s", results.RehearsalNote)
	for _, card := range cards {
		if slices.Contains(l.Runs, card.Run) {
			return nil, fault.Inputf("run %s is given twice; name each once", card.Run)
		} else if err := bothOrNeitherRehearsed(first, card); err != nil {
			return nil, err
		}
		l.Runs = append(l.Runs, card.Run)
		l.note(!card.Complete(), "Run %s is incomplete. The tasks that it has not answered are left out for all.", card.Run)
	}
	ranked := map[[2]string]bool{}
	for _, s := range first.Suites {
		var suites []*results.Suite
		for _, card := range cards {
			suites = append(suites, counterpart(first, card, &s))
		}
		if !slices.Contains(suites, nil) && l.addBoard(cards, suites) {
			for i, counterpart := range suites {
				ranked[[2]string{cards[i].Run, counterpart.Name}] = true
			}
		}
	}
	if len(l.Boards) == 0 {
		return nil, fault.Inputf("the runs share no task that all their arms answered in one suite, so there is nothing to rank; leave out " +
			"the run that differs")
	}
	for _, card := range cards {
		for _, s := range card.Suites {
			l.note(!ranked[[2]string{card.Run, s.Name}], "The suite %s of run %s is left out: the runs share no answered task in it.",
				s.Name, card.Run)
		}
	}
	return l, nil
}

func (l *Leaderboard) note(applies bool, format string, args ...any) {
	if applies {
		l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
	}
}

// addBoard ranks one suite, given as each run has it, and reports whether it had a task for that.
func (l *Leaderboard) addBoard(cards []*results.Scorecard, suites []*results.Suite) bool {
	first := suites[0]
	b := Board{Suite: first.Suite, Name: first.Name, Metric: sharedMetric(suites...), Pairs: []Duel{}}
	b.metric = first.Scorer.Metric(b.Metric)
	if b.metric.Name == "" {
		return false
	}
	tasks := map[string]bool{}
	for i, s := range suites {
		l.note(s.Tree != first.Tree || s.NewAPI != first.NewAPI,
			"In %s, runs %s and %s differ in tree or new_api, so their arms were not asked alike.", b.Name, cards[0].Run, cards[i].Run)
		l.note(s.Scorer.Deciding() != first.Scorer.Deciding(),
			"In %s, runs %s and %s are decided by different metrics, so their answers may not be cut alike.",
			b.Name, cards[0].Run, cards[i].Run)
		for n, arm := range s.Arms {
			setbacks := s.SetbackSentence(n)
			l.note(setbacks != "", "In %s of run %s, %s", b.Name, cards[i].Run, setbacks)
			e := Entry{Run: cards[i].Run, Arm: arm.Arm, Rank: 1, TiedWith: []string{}, Jobs: arm.Jobs,
				card: cards[i], arm: arm, scorer: s.Scorer, cells: map[string]results.Cell{}}
			for _, r := range s.Rows {
				tasks[r.Task] = true
				if _, answered := r.Cells[n].Mean(b.Metric); answered {
					e.cells[r.Task] = r.Cells[n]
				}
			}
			l.note(len(e.cells) == 0, "In %s, %s of run %s answered no task, and is not ranked.", b.Name, e.Arm, e.Run)
			if len(e.cells) > 0 {
				b.Entries = append(b.Entries, e)
			}
		}
	}
	rows := b.sharedRows(first.Rows)
	if len(rows) == 0 {
		return false
	}
	b.Shared, b.LeftOut = len(rows), len(tasks)-len(rows)
	b.nameEntries()
	b.rank(first.Rows)
	for _, e := range b.Entries {
		missing := term.Count(e.arm.Missing(), results.MissingNoun(e.arm))
		l.note(e.arm.Missing() > 0, "In %s, %s has %s, which could change its place.", b.Name, e.Name, missing)
		if slices.ContainsFunc(b.Pairs, func(d Duel) bool { return d.Unearned && d.Above == e.Name }) {
			l.note(true, "In %s: %s", b.Name, results.UnearnedSentence(e.scorer, e.Name))
		}
	}
	l.note(b.Entries[0].Value.ByTask, "In %s, the shared tasks come from too few repos to speak for others.", b.Name)
	l.Boards = append(l.Boards, b)
	return true
}

// sharedRows returns those of the rows that every entry answered, with the entries' cells.
func (b *Board) sharedRows(rows []*results.Row) (shared []*results.Row) {
	for _, r := range rows {
		row := &results.Row{Task: r.Task, Repo: r.Repo}
		for _, e := range b.Entries {
			if cell, answered := e.cells[r.Task]; answered {
				row.Cells = append(row.Cells, cell)
			}
		}
		if len(row.Cells) > 0 && len(row.Cells) == len(b.Entries) {
			shared = append(shared, row)
		}
	}
	return shared
}

func (b *Board) nameEntries() {
	for i := range b.Entries {
		e := &b.Entries[i]
		e.Name = e.Arm
		for _, other := range b.Entries {
			if other.Arm != e.Arm || other.Run == e.Run {
				continue
			}
			e.Name = e.card.Name + "/" + e.Arm
			if other.card.Name == e.card.Name {
				e.Name = e.Run + "/" + e.Arm
				break
			}
		}
	}
}

func (b *Board) rank(rows []*results.Row) {
	means, _ := results.Among(b.sharedRows(rows), b.metric)
	for i := range b.Entries {
		b.Entries[i].Value = means[i]
	}
	slices.SortStableFunc(b.Entries, func(x, y Entry) int {
		if b.metric.Better == score.Lower {
			return cmp.Compare(x.Value.Value, y.Value.Value)
		}
		return cmp.Compare(y.Value.Value, x.Value.Value)
	})
	rows = b.sharedRows(rows)
	_, differences := results.Among(rows, b.metric)
	for i := range b.Entries {
		for j, d := range differences[i] {
			e, above := &b.Entries[i], &b.Entries[j]
			unearned := d.Decided() && results.Unearned(rows, b.Metric, j, i)
			duel := Duel{Entry: e.Name, Above: above.Name, Difference: d, Tied: !d.Decided() || unearned, Unearned: unearned}
			b.Pairs = append(b.Pairs, duel)
			if !duel.Tied {
				e.Rank++
			} else {
				e.TiedWith, above.TiedWith = append(e.TiedWith, above.Name), append(above.TiedWith, e.Name)
			}
		}
	}
}
