package results

import (
	"fmt"
	"hash/fnv"
	"slices"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// list is what the control needs of one answer. Paths are hashed, since a run may have a million answers.
type list struct {
	paths []uint64
	// tree counts the source files that it could have named, or is 0 where that was not recorded.
	tree int
}

func hashPaths(paths []string) []uint64 {
	hashes := make([]uint64, len(paths))
	for i, p := range paths {
		hashes[i] = hashOf([]byte(proto.PathKey(p)))
	}
	return hashes
}

func hashOf(data []byte) uint64 {
	h := fnv.New64a()
	h.Write(data)
	return h.Sum64()
}

// addToControl takes in a rollout that has a deciding score.
func (c *Cell) addToControl(control *score.Control, r *Rollout, scores score.Scores) {
	switch {
	case control == nil:
	case control.Unearned != nil:
		c.unearned += control.Unearned(scores)
	default:
		c.lists = append(c.lists, list{hashPaths(control.Files(r.Rollout)), int(r.Job.Outcome.GetRetrieval().GetTreeFiles())})
	}
}

// otherTasks is against how many of its repository's other tasks a list is tried.
const otherTasks = 10

// control finds how much of each cell's deciding score needs no knowledge of the question.
func (t *table) control() {
	control, m := t.scorer.Control, t.scorer.Index(t.scorer.Deciding())
	if control == nil || m < 0 {
		return
	}
	byRepo := map[string][]*Row{}
	for _, r := range t.rows {
		if len(r.truth) > 0 {
			byRepo[r.Repo] = append(byRepo[r.Repo], r)
		}
	}
	for _, rows := range byRepo {
		controlLists(control, rows)
	}
	for arm := range t.suite.Arms {
		speaks := slices.ContainsFunc(t.rows, func(r *Row) bool { return r.Cells[arm].empty < r.Cells[arm].tally.Scored })
		for _, r := range t.rows {
			c := &r.Cells[arm]
			c.lists = nil
			if c.has(m) && speaks {
				c.unearned /= float64(c.counts[m])
			} else if c.has(m) {
				c.unearned = c.means[m]
			}
		}
	}
}

// controlLists scores each list of one repository on the tasks that follow its own, in a ring. An arm that always gives the same
// list thus gets just its own mean. Where no task has another truth, the control is a list drawn blindly.
func controlLists(control *score.Control, rows []*Row) {
	varied := slices.ContainsFunc(rows, func(r *Row) bool { return !slices.Equal(r.truth, rows[0].truth) })
	others := min(otherTasks, len(rows)-1)
	for i, r := range rows {
		for arm := range r.Cells {
			c := &r.Cells[arm]
			for _, l := range c.lists {
				if !varied {
					c.unearned += control.ByChance(len(l.paths), len(r.truth), l.tree)
					continue
				}
				for step := 1; step <= others; step++ {
					c.unearned += l.against(control, rows[(i+step)%len(rows)].truth) / float64(others)
				}
			}
		}
	}
}

// against scores the list on a sorted truth.
func (l list) against(control *score.Control, truth []uint64) float64 {
	var ranks []int
	for i, p := range l.paths {
		if _, hit := slices.BinarySearch(truth, p); hit {
			ranks = append(ranks, i+1)
		}
	}
	return control.Value(ranks, len(l.paths), len(truth))
}

// doubtfulShare is the part of a lead that may be unearned before the rest must be decided by itself.
const doubtfulShare = 1.0 / 3

// Unearned reports whether one arm's lead over another on the deciding metric rests on what needs no knowledge of the question.
// The arms are given by their places in the rows.
func Unearned(rows []*Row, metric string, leader, other int) bool {
	var lead, unearned float64
	var earned []stats.Task
	for _, r := range rows {
		a, b := &r.Cells[leader], &r.Cells[other]
		own, answered := a.Mean(metric)
		theirs, both := b.Mean(metric)
		if answered && both {
			lead, unearned = lead+own-theirs, unearned+a.unearned-b.unearned
			earned = append(earned, stats.Task{Repo: r.Repo, Value: (own - a.unearned) - (theirs - b.unearned)})
		}
	}
	if lead <= 0 || unearned < doubtfulShare*lead {
		return false
	}
	e := stats.ShareDifference(earned)
	p, tested := e.P()
	return !tested || p >= stats.Alpha || e.Value < 0
}

// UnearnedSentence says why a lead that is [Unearned] decides nothing.
func UnearnedSentence(scorer score.Scorer, leader string) string {
	return fmt.Sprintf("The lead of %s does not count, since it does not come from answering the question: %s.", leader, scorer.Control.Why)
}
