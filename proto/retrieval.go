package proto

// RankDepth is how many files of a ranked answer decide a verdict.
const RankDepth = 10

// Admitted counts the files before the first that would exceed a budget of tokens. One always fits.
func Admitted(sizes []int64, budget int64) int {
	for i, size := range sizes {
		budget -= size
		if budget < 0 {
			return max(i, 1)
		}
	}
	return len(sizes)
}
