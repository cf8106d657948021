package bench

import (
	"slices"
	"testing"
	"time"

	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func timed(fn func()) time.Duration {
	began := time.Now()
	fn()
	return time.Since(began)
}

// quantile interpolates between the nearest two times, and returns seconds.
func quantile(times []time.Duration, p float64) float64 {
	sorted := slices.Sorted(slices.Values(times))
	at := p * float64(len(sorted)-1)
	low, high := sorted[int(at)].Seconds(), sorted[min(int(at)+1, len(sorted)-1)].Seconds()
	return low + (high-low)*(at-float64(int(at)))
}

func median(times []time.Duration) float64 { return quantile(times, 0.5) }

// report replaces the time of an iteration, which includes the setting up, by the figures given.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

// scope is a benchmark whose cleanups run early, so that one side's servers are gone when the other starts.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Cleanup(fn func()) { s.cleanups = append(s.cleanups, fn) }

func alone[T any](b *testing.B, fn func(testing.TB) T) T {
	s := &scope{TB: b}
	defer func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
	}()
	return fn(s)
}
