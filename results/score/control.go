package score

// Control says how much of its deciding score an answer could have got without regard to the question.
// It has either Files and Value, or Unearned.
type Control struct {
	// Files returns the part of a list that the deciding metric judges.
	Files func(Rollout) []string
	// Value is the score of a list of some length whose hits have these ranks, against a truth of some size.
	Value func(ranks []int, length, truth int) float64
	// Unearned returns that part of a rollout's deciding score.
	Unearned func(Scores) float64
	// Why says of an arm how such a score comes about.
	Why string
}

// AnyQuestion is the Why of a control on lists of files.
const AnyQuestion = "its lists also score on the repo's other tasks, or by chance"

// triedPlaces bounds the work of [Control.ByChance] in a large tree.
const triedPlaces = 100

// ByChance is the mean score of a list that is drawn blindly from a tree's files.
func (c *Control) ByChance(length, truth, tree int) float64 {
	if tree <= truth {
		return 0 // every file is right, or the tree's size is unknown
	}
	sum, tries := 0.0, min(tree, triedPlaces)
	for try := range tries {
		// The right files lie evenly through the tree, from another place each time.
		var ranks []int
		for i := range truth {
			if place := (try*tree/tries + i*tree/truth) % tree; place < length {
				ranks = append(ranks, place+1)
			}
		}
		sum += c.Value(ranks, length, truth)
	}
	return sum / float64(tries)
}
