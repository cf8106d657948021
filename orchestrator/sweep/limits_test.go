package sweep_test

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/strict"
)

func TestASweepCannotMultiplyPastItsLimits(t *testing.T) {
	long, variables, values := strings.Repeat("x", 400_000), "", ""
	for n := range 1001 {
		variables += fmt.Sprintf("V%d: a, ", n)
	}
	for n := range 100 {
		values += fmt.Sprintf("%d, ", n)
	}
	for settings, says := range map[string]string{
		"run: [echo, &a " + long + ", *a, *a]":                                     "count towards its limit of 1 MB",
		"run: [echo, '{{params.n}}', " + long + "], matrix: {n: [" + values + "]}": "the arms exceed 32 MB",
		"run: [echo], env: {" + variables + "}":                                    "env has 1001 variables",
	} {
		s, err := load(t, minimal+"arms: {mine: {kind: command, "+settings+"}}")
		if err == nil {
			_, err = s.Arm("mine", "retrieval", strict.Place{"suites"})
		}
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %.200v, want %q", err, says)
		}
	}
}
