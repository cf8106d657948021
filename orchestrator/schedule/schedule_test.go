package schedule

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap/zaptest"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func at(t *testing.T, text string) time.Time {
	moment, err := time.Parse("2006-01-02 15:04Z07:00", text)
	testenv.Check(t, err)
	return moment
}

func TestTicksOverChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ why, cron, zone, after, want string }{
		{"a time that is jumped over", "30 2 * * *", "Europe/Berlin", "2026-03-28 00:00Z", "28 02:30+01, 29 03:00+02, 30 02:30+02"},
		{"two of them", "0,30 2 * * *", "America/New_York", "2026-03-08 00:00Z", "08 03:00-04, 09 02:00-04, 09 02:30-04"},
		{"a time that is repeated", "30 2 * * *", "Europe/Berlin", "2026-10-24 00:00Z", "24 02:30+02, 25 02:30+02, 26 02:30+01"},
		{"from within the repeat", "30 1 * * *", "America/New_York", "2026-11-01 01:10-05:00", "02 01:30-05, 03 01:30-05, 04 01:30-05"},
		{"every hour", "@hourly", "Europe/Berlin", "2026-10-25 01:30+02:00", "25 02:00+02, 25 02:00+01, 25 03:00+01"},
		{"a midnight that is jumped over", "@daily", "America/Santiago", "2026-09-05 00:00Z", "05 00:00-04, 06 01:00-03, 07 00:00-03"},
		{"weekdays are the zone's", "0 1 * * mon", "Asia/Tokyo", "2026-06-01 00:00Z", "08 01:00+09, 15 01:00+09, 22 01:00+09"},
		{"the end of a leap year", "0 0 * * *", "Europe/Berlin", "2040-12-30 00:00Z", "31 00:00+01, 01 00:00+01, 02 00:00+01"},
	} {
		times, err := Parse(c.cron, c.zone)
		testenv.Check(t, err)
		var got []string
		for tick := at(t, c.after); len(got) < 3; {
			tick = times.Next(tick)
			got = append(got, tick.Format("02 15:04-07"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", c.why, got, c.want)
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for says, r := range map[string]Request{
		"expected exactly 5 fields": {Name: "n", Cron: "0 0 2 * * *", Zone: "UTC"},
		"0 is Sunday":               {Name: "n", Cron: "0 2 * * 7", Zone: "UTC"},
		"never comes":               {Name: "n", Cron: "0 2 30 2 *", Zone: "UTC"},
		"is an interval":            {Name: "n", Cron: "@every 1s", Zone: "UTC"},
		"--tz":                      {Name: "n", Cron: "TZ=UTC", Zone: "UTC"},
		`zone "Berlin"`:             {Name: "n", Cron: "@daily", Zone: "Berlin"},
		`zone "Local"`:              {Name: "n", Cron: "@daily", Zone: "Local"},
		"--name":                    {Name: "a b", Cron: "@daily", Zone: "UTC"},
	} {
		_, err := r.Check()
		testenv.Refused(t, err, says)
	}
}

func TestEachTickStartsOneRun(t *testing.T) {
	testenv.Slow(t)
	ctx, url := t.Context(), testenv.MigratedURL(t)
	l, other := testenv.OpenLedger(t, url), testenv.OpenLedger(t, url)
	request := Request{Name: "night", Cron: "30 2 * * *", Zone: "Europe/Berlin"}
	plan := &proto.Plan{Name: "sweep", Budget: &proto.Budget{Usd: 5}}
	testenv.Check(t, Add(ctx, l, at(t, "2026-10-24 12:00Z"), request, plan))
	var newest ledger.Schedule
	// Every pass is that of new tickers, as after a restart.
	pass := func(now, want string) {
		t.Helper()
		var passes sync.WaitGroup
		for _, l := range []*ledger.Ledger{l, other, l, other} {
			passes.Go(func() {
				if err := (Ticker{l, zaptest.NewLogger(t)}).StartDue(ctx, at(t, now)); err != nil {
					t.Error(err)
				}
			})
		}
		passes.Wait()
		runs, err := l.Runs(ctx, 100)
		testenv.Check(t, err)
		schedules, err := l.Schedules(ctx)
		testenv.Check(t, err)
		newest = schedules[0]
		if got := fmt.Sprintf("%d runs, %d skipped, next %s", len(runs), newest.Skipped, newest.Next.UTC().Format("01-02 15:04")); got != want {
			t.Fatalf("at %s: got %s, want %s", now, got, want)
		}
	}
	stop := func(state string) {
		_, err := l.Stop(ctx, newest.LastRun, state, &proto.Skip{Reason: "test"})
		testenv.Check(t, err)
	}
	pass("2026-10-25 02:29+02:00", "0 runs, 0 skipped, next 10-25 00:30")
	pass("2026-10-25 02:30+02:00", "1 runs, 0 skipped, next 10-26 01:30")
	stop(ledger.RunCancelled)
	pass("2026-10-25 02:30+01:00", "1 runs, 0 skipped, next 10-26 01:30")
	// A week of missed ticks is made up once, also if the schedule was given again meanwhile.
	testenv.Check(t, Add(ctx, l, at(t, "2026-11-02 11:00Z"), request, plan))
	pass("2026-11-02 12:00Z", "2 runs, 0 skipped, next 11-03 01:30")
	pass("2026-11-03 01:30Z", "2 runs, 1 skipped, next 11-04 01:30")
	pass("2026-11-04 01:30Z", "2 runs, 2 skipped, next 11-05 01:30")
	stop(ledger.RunPaused)
	pass("2026-11-04 02:00Z", "2 runs, 2 skipped, next 11-05 01:30")
	pass("2026-11-05 01:30Z", "3 runs, 0 skipped, next 11-06 01:30")

	var kinds []string
	for found := true; found; {
		var err error
		found, err = l.Deliver(ctx, []string{""}, time.Now(), func(e ledger.Event) *time.Time { kinds = append(kinds, e.Kind); return nil })
		testenv.Check(t, err)
	}
	if got := strings.Join(kinds, " "); got != "cancelled tick-skipped paused" {
		t.Errorf("the events are %s", got)
	}

	request.Cron = "@hourly"
	testenv.Refused(t, Add(ctx, l, at(t, "2026-11-05 03:10Z"), request, plan), "--replace")
	request.Replace = true
	testenv.Check(t, Add(ctx, l, at(t, "2026-11-05 03:10Z"), request, plan))
	pass("2026-11-05 03:10Z", "3 runs, 0 skipped, next 11-05 04:00")
}
