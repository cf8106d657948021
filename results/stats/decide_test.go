package stats

import (
	"fmt"
	"testing"
)

func TestHolm(t *testing.T) {
	if got := fmt.Sprintf("%.2f", Holm([]float64{0.04, 0.01, 0.6, 0.03})); got != "[0.09 0.04 0.60 0.09]" {
		t.Error(got)
	}
}

func TestPOfALargeSampleAgreesWithTheInterval(t *testing.T) {
	for n := MaxExact + 1; n < 60; n++ {
		for _, spread := range []float64{0.1, 0.4, 0.7, 1.2} {
			var tasks []Task
			for i := range n {
				tasks = append(tasks, Task{Repo: fmt.Sprint(i), Value: -0.2 + spread*float64(i%3-1)})
			}
			e := ShareDifference(tasks)
			if p, ok := e.P(); !ok || (p < Alpha) != (e.High < 0) {
				t.Errorf("%d tasks, spread %v: p %v for %+v", n, spread, p, e)
			}
		}
	}
	if _, ok := ShareDifference([]Task{{Value: 1}}).P(); ok {
		t.Error("one task has a p-value")
	}
}

// Tables of power give 34 pairs for a difference of half a standard deviation.
func TestNeededAndDetectable(t *testing.T) {
	half := Estimate{Value: 0.5, N: 9, DF: 8, SE: 1.0 / 3, Distance: 1.5, ByTask: true}
	if tasks, repos := half.Needed(1); tasks != 34-9 || repos != 0 {
		t.Errorf("by task: %d tasks in %d repos", tasks, repos)
	}
	if d, ok := half.Detectable(34, 1, 1); !ok || fmt.Sprintf("%.2f", d) != "0.50" {
		t.Errorf("detectable %v", d)
	}
	half.N, half.ByTask = 27, false
	if tasks, repos := half.Needed(1); tasks != 75 || repos != 25 {
		t.Errorf("by repo: %d tasks in %d repos", tasks, repos)
	}
	same, _ := half.Detectable(27, 9, 1)
	if deeper, _ := half.Detectable(270, 9, 1); deeper != same {
		t.Errorf("the same repos promise %v for %v", deeper, same)
	}
	if tasks, _ := (Estimate{N: 9, DF: 8, SE: 1}).Needed(1); tasks != 0 {
		t.Errorf("%d tasks decide no difference", tasks)
	}
}

// With the normal distribution, (1.96 + 0.84)² × (1/4 + 2/9) / 3 / (1/6)² is 44.5 tasks. Student's t adds two.
func TestBinomialNoise(t *testing.T) {
	if n := BinomialTasks(0.5, 4.0/6, 3, 1); n != 47 {
		t.Errorf("%d tasks", n)
	}
	if gain, ok := BinomialDetectable(0.5, 47, 3, 1); !ok || fmt.Sprintf("%.3f", gain) != "0.166" {
		t.Errorf("a gain of %v", gain)
	}
	if _, ok := BinomialDetectable(0.5, 5, 10, 1); ok || BinomialTasks(0.5, 0.5, 3, 1) != 0 || BinomialTasks(0, 1, 3, 1) != fewestFlips {
		t.Error("five tasks or equal rates decide")
	}
}
