package schedule

import (
	"strings"
	"time"
	_ "time/tzdata" // an orchestrator's image may have no zone files

	"github.com/robfig/cron/v3"

	"assay/internal/fault"
)

// Times are those that a cron expression names in a time zone.
type Times struct {
	spec cron.SpecSchedule
	zone *time.Location
}

const cronHelp = `give minute, hour, day, month and weekday (0 is Sunday), such as "30 2 * * mon-fri", ` +
	`or @hourly, @daily, @weekly or @monthly`

// Parse reads a cron expression of five fields and the IANA name of a time zone.
func Parse(expression, zone string) (Times, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "" || zone == "Local" { // the last would differ between orchestrators
		return Times{}, fault.Inputf("unknown time zone %q; give a name such as Europe/Berlin, America/New_York or UTC", zone)
	}
	if strings.Contains(expression, "TZ=") {
		return Times{}, fault.Inputf("cron expression %q names a time zone; give that with --tz", expression)
	}
	parsed, err := cron.ParseStandard(strings.TrimSpace(expression))
	if err != nil {
		return Times{}, fault.Inputf("cron expression %q: %w; %s", expression, err, cronHelp)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Times{}, fault.Inputf("cron expression %q is an interval; %s", expression, cronHelp)
	}
	spec.Location = time.UTC
	if spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Times{}, fault.Inputf("cron expression %q names a day that never comes; %s", expression, cronHelp)
	}
	return Times{*spec, location}, nil
}

// In returns a time as the zone's clocks show it.
func (t Times) In(at time.Time) time.Time { return at.In(t.zone) }

// Next returns the first tick after a time. A time of day ticks once a day even if the clocks repeat it or jump over it,
// where the library alone would tick twice or not at all. An expression for every hour follows the hours as they pass.
func (t Times) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	if spec := t.spec; spec.Hour&everyHour == everyHour {
		spec.Location = t.zone
		return t.In(spec.Next(after))
	}
	// What the clocks show, as a time in UTC, which has no jumps.
	_, offset := t.In(after).Zone()
	shown := after.UTC().Add(time.Duration(offset) * time.Second)
	for {
		shown = t.spec.Next(shown)
		if shown.IsZero() {
			return shown
		}
		if at := t.reached(shown); at.After(after) {
			return t.In(at)
		}
	}
}

// reached returns the first moment at which the zone's clocks show a time, or a later one.
func (t Times) reached(shown time.Time) time.Time {
	for from := t.In(shown.Add(-24 * time.Hour)); ; {
		_, offset := from.Zone()
		_, until := from.ZoneBounds()
		switch at := shown.Add(-time.Duration(offset) * time.Second); {
		case at.Before(from):
			return from
		case !until.After(from) || at.Before(until):
			return at
		}
		from = until
	}
}
