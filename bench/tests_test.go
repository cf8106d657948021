package bench

import (
	"os"
	"testing"

	"assay/internal/testenv"
)

// BenchmarkMakeTest times the project's own tests. Their tools and images are ready, as on any run but a machine's first.
func BenchmarkMakeTest(b *testing.B) {
	env := append(os.Environ(), "CI=true") // a skipped test would save its time
	command(b, env, testenv.Root(), "make", "tools", "test-images")
	whole := used(b, func() { command(b, env, testenv.Root(), "make", "test") })
	short := func() { command(b, env, testenv.Root(), "go", "test", "-short", "-count=1", "./...") }
	short() // compiles without the race detector
	report(b, map[string]float64{
		"min": whole.wall / 60, "target-min": 12, "cores-busy": whole.busy, "short-s": timed(short).Seconds(), "short-target-s": 60,
	})
}
