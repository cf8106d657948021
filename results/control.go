package results

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// list is what the control needs of one answer. Paths are numbered, since a run may have a million answers.
type list struct {
	arm int
	// tree counts the source files that it could have named, or is 0 where that was not recorded.
	tree  int
	paths []uint32
}

// lists are a row's, as varints: for each its arm, its tree, its length and its paths.
type lists []byte

func (all *lists) add(l list) {
	for _, n := range []int{l.arm, l.tree, len(l.paths)} {
		*all = binary.AppendUvarint(*all, uint64(n))
	}
	for _, p := range l.paths {
		*all = binary.AppendUvarint(*all, uint64(p))
	}
}

// each yields the lists in the order added. Each one's paths are overwritten by the next.
func (all lists) each(yield func(list) bool) {
	next := func() uint64 {
		n, size := binary.Uvarint(all)
		all = all[size:]
		return n
	}
	for l := (list{}); len(all) > 0; {
		l.arm, l.tree, l.paths = int(next()), int(next()), l.paths[:0]
		for range next() {
			l.paths = append(l.paths, uint32(next()))
		}
		if !yield(l) {
			return
		}
	}
}

// number returns a number for each path, which is the same throughout the table.
func (t *table) number(paths []string) []uint32 {
	numbers := make([]uint32, len(paths))
	for i, p := range paths {
		hash := hashOf([]byte(proto.PathKey(p)))
		n, known := t.paths[hash]
		if !known {
			n = uint32(len(t.paths))
			t.paths[hash] = n
		}
		numbers[i] = n
	}
	return numbers
}

func hashOf(data []byte) uint64 {
	h := fnv.New64a()
	h.Write(data)
	return h.Sum64()
}

// addToControl takes in a rollout that has a deciding score.
func (t *table) addToControl(row *Row, arm int, r *Rollout, scores score.Scores) {
	switch control := t.scorer.Control; {
	case control == nil:
	case control.Unearned != nil:
		row.Cells[arm].unearned += control.Unearned(scores)
	default:
		row.lists.add(list{arm, int(r.Job.Outcome.GetRetrieval().GetTreeFiles()), t.number(control.Files(r.Rollout))})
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
			r.lists = nil
			if c.has(m) && speaks {
				c.unearned /= float64(c.counts[m])
			} else if c.has(m) {
				c.unearned = c.values[m]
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
		for l := range r.lists.each {
			c := &r.Cells[l.arm]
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

// against scores the list on a sorted truth.
func (l list) against(control *score.Control, truth []uint32) float64 {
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
