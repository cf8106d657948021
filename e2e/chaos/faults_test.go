package chaos

import (
	"slices"
	"sync"
	"syscall"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
)

// disturb strikes the run with every kind of fault, in seeded order, and returns when the last has passed.
// A freeze and a cut last beyond the lease, so the faults that follow overlap them.
func (f *fleet) disturb() {
	var lasting sync.WaitGroup
	defer lasting.Wait()
	pastTheLease := func(end func()) {
		length := ledger.DefaultLease + 2*time.Second + f.upTo(4*time.Second)
		lasting.Go(func() { time.Sleep(length); end() })
	}
	order := f.dice.Perm(len(f.workers))
	frozen, cut, killed := f.workers[order[0]], f.workers[order[1]], f.workers[order[2]]
	faults := []func() string{
		func() string { f.awaitBusy(killed).signal(syscall.SIGKILL); return "worker killed" },
		func() string { f.awaitBusy(killed).signal(syscall.SIGKILL); return "worker killed" },
		func() string { f.awaitBusy(killed).signal(syscall.SIGTERM); return "worker drained" },
		func() string {
			f.awaitBusy(frozen).signal(syscall.SIGSTOP)
			pastTheLease(func() { frozen.signal(syscall.SIGCONT) })
			return "worker frozen"
		},
		func() string {
			kind := f.cutOff(f.awaitBusy(cut))
			pastTheLease(func() { cut.postgres.Mend(); cut.nats.Mend() })
			return kind
		},
		f.restartPostgres,
		func() string {
			f.nats.Kill()
			time.Sleep(f.upTo(time.Second))
			f.nats.Start()
			return "NATS wiped"
		},
	}
	for _, m := range f.orchestrators {
		faults = append(faults, func() string { return f.killOrchestrator(m) })
	}
	f.strike(faults)
}

func (f *fleet) killOrchestrator(m *member) string {
	m.awaitReady()
	m.signal(syscall.SIGKILL)
	return "orchestrator killed"
}

// strike calls the faults in seeded order, and counts them by what they return.
func (f *fleet) strike(faults []func() string) {
	for _, n := range f.dice.Perm(len(faults)) {
		time.Sleep(f.upTo(500 * time.Millisecond))
		run, err := f.ledger.FindRun(f.t.Context(), f.run)
		kind := faults[n]()
		if err == nil && run.State != ledger.RunActive {
			kind = "too late to count"
		}
		f.faults[kind]++
	}
}

func (f *fleet) upTo(d time.Duration) time.Duration { return time.Duration(f.dice.Int64N(int64(d))) }

// awaitBusy waits until a worker is in the middle of a slow job, unless no job is left to start.
func (f *fleet) awaitBusy(m *member) *member {
	testenv.Eventually(f.t, m.name+" is busy", func() bool {
		id := m.awaitReady()
		running, _ := f.ledger.Running(f.t.Context(), f.run)
		mark, err := f.ledger.Mark(f.t.Context(), f.run)
		isSlow := func(j ledger.RunningJob) bool {
			return j.Worker == id && j.Arm != "" && (f.slowArm == "" || j.Arm == f.slowArm)
		}
		return err == nil && (mark.Unfinished == mark.Running || slices.ContainsFunc(running, isSlow))
	})
	return m
}

func (f *fleet) cutOff(m *member) string {
	switch f.dice.IntN(4) {
	case 0:
		m.postgres.Cut()
		m.nats.Cut()
		return "worker cut off, with resets"
	case 1:
		m.nats.Stall()
		return "worker cut off from NATS alone"
	}
	m.postgres.Stall()
	m.nats.Stall()
	return "worker cut off, in silence"
}

func (f *fleet) restartPostgres() string {
	stop, kind := f.postgres.Stop, "Postgres restarted"
	if f.dice.IntN(2) == 0 {
		stop, kind = f.postgres.Crash, "Postgres crashed"
	}
	stop()
	time.Sleep(f.upTo(2 * time.Second))
	f.postgres.Start()
	f.restarts = append(f.restarts, query[struct{ At time.Time }](f, `SELECT now()`)[0].At)
	return kind
}
