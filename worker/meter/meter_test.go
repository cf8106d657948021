package meter_test

import (
	"runtime"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/worker/cache"
	"assay/worker/meter"
	"assay/worker/sandbox"
)

const mb = 1 << 20

func TestInProcesses(t *testing.T) {
	t.Parallel()
	testMeter(t, sandbox.Processes{}, "")
}

func TestInContainers(t *testing.T) {
	t.Parallel()
	engine := testenv.Docker(t)
	testMeter(t, engine, engine.ImageID)
}

func testMeter(t *testing.T, sb sandbox.Sandbox, image string) {
	testenv.Slow(t)
	if runtime.GOOS != "linux" {
		t.Skip("the meter runs on Linux")
	}
	ctx, dir := t.Context(), sandbox.Dir(testenv.TempDir(t))
	m, err := meter.Open(ctx, &cache.Cache{Dir: testenv.TempDir(t), MaxBytes: 1 << 40})
	testenv.Check(t, err)
	defer m.Release()
	plain, err := sb.Open(ctx, sandbox.Spec{Dir: dir, Image: image, Mounts: []sandbox.Mount{m.Mount()}})
	testenv.Check(t, err)
	defer func() { testenv.Check(t, plain.Close()) }()
	box := m.Attach(ctx, plain, dir)
	testenv.Check(t, box.Problem)
	run := func(argv ...string) sandbox.Result {
		r, err := sandbox.Run(ctx, box, sandbox.Cmd{Argv: argv, Env: map[string]string{"a.b": "c"}}, 5*time.Minute)
		testenv.Check(t, err)
		return r
	}
	wantPeak := func(what string, least, most int64) {
		t.Helper()
		if peak := box.TakePeak(ctx); peak < least || peak > most {
			t.Errorf("%s: a peak of %d bytes, want %d to %d", what, peak, least, most)
		}
	}

	if r := run("sh", "-c", "dd if=/dev/zero of=/dev/null bs=64M count=1; echo out; exit 3"); r.Code != 3 || string(r.Stdout) != "out\n" {
		t.Errorf("%s, and %q", r.Describe(), r.Stdout)
	}
	wantPeak("a child that holds 64 MB", 64*mb, 72*mb)
	if r := run("printenv", "a.b"); string(r.Stdout) != "c\n" {
		t.Errorf("the variable is %q", r.Stdout)
	}
	wantPeak("a small program, without the meter's own memory", 1, 6*mb)

	// dd writes only once it has filled its buffer, and then waits for a reader that never goes on.
	run("sh", "-c", "mkfifo p; (dd if=/dev/zero bs=32M count=1 | (head -c 1 >p; exec sleep 600)) >/dev/null 2>&1 & cat p")
	wantPeak("what a command leaves running", 32*mb, 40*mb)
	run("sh", "-c", `mkdir "$(tr '\0' '\n' </proc/$PPID/cmdline | sed -n 2p)"`)
	wantPeak("a command whose reading is gone", 0, 0)
}
