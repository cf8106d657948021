package fleettest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// forever is a patience that no test outlasts.
const forever = time.Hour

// slowFleet is for a test that waits for leases, retries or polls.
func slowFleet(t *testing.T) *Fleet {
	t.Helper()
	testenv.Slow(t)
	t.Parallel()
	return New(t)
}

// expect compares a value with how it should print.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// endings gives each job's class, with its reason and whether it was reused.
func endings(jobs []ledger.Job) (words []string) {
	for _, j := range jobs {
		word := strings.TrimSuffix(j.Outcome.GetClass().Word()+":"+j.Outcome.GetReason(), ":")
		if j.Source != 0 {
			word = "reused"
		}
		words = append(words, word)
	}
	return words
}
