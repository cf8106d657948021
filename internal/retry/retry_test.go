package retry

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestALastingFailureIsToldOfOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said []string
		streak := Streak{What: "saving", Say: func(text string) { said = append(said, text) }}
		streak.Note(nil)
		for range 9 {
			streak.Note(errors.New("no room"))
			time.Sleep(10 * time.Second)
		}
		streak.Note(nil)
		streak.Note(nil)
		want := []string{
			"saving failed; trying again: no room", "saving has failed for 1m0s; still trying: no room", "saving works again after 1m30s",
		}
		if !slices.Equal(said, want) {
			t.Errorf("it said %q", said)
		}
	})
}

func TestDoEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken, said := errors.New("broken"), 0
		p := Policy{What: "saving", Say: func(string) { said++ }, First: time.Second, Longest: time.Second, Limit: 30 * time.Second}
		if err := p.Do(t.Context(), func() error { return Permanent(broken) }); !errors.Is(err, broken) || said != 0 {
			t.Errorf("a permanent error gave %v, and %d messages", err, said)
		}
		if err := p.Do(t.Context(), func() error { return broken }); !errors.Is(err, broken) || said != 1 {
			t.Errorf("the limit gave %v, and %d messages", err, said)
		}
		results := []error{broken, broken, nil}
		err := p.Do(t.Context(), func() (err error) { err, results = results[0], results[1:]; return err })
		if err != nil || said != 3 {
			t.Errorf("a passing failure gave %v, and %d messages in all", err, said)
		}
	})
}
