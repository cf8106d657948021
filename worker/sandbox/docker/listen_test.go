package docker_test

import (
	"fmt"
	"net"
	"testing"

	"assay/internal/testenv"
	"assay/worker/sandbox"
	"assay/worker/soundness"
)

const killRelay = `for p in /proc/[0-9]*; do read -r name <$p/comm
	case $name in relay-*) kill -9 ${p#/proc/} || echo refused ;; esac; done`

func TestTheRelayIsNotTheSubjects(t *testing.T) {
	engine := testenv.Docker(t)
	c := open(t, engine, sandbox.Spec{})
	ctx, watch := new(soundness.Monitor).Begin(t.Context())
	listener, err := sandbox.Listen(ctx, c.Box)
	testenv.Check(t, err)
	port := listener.Addr().(*net.TCPAddr).Port

	c.prints(killRelay, "refused")
	c.prints(`touch /assay/relay/* || echo refused`, "refused")
	c.prints(fmt.Sprintf(`perl -MIO::Socket::INET -e 'IO::Socket::INET->new(
		LocalAddr => "127.0.0.1:%d", Listen => 1, ReuseAddr => 1, ReusePort => 1) or print $!'`, port), "Address already in use")
	c.prints(`tail -n +2 /proc/net/route | wc -l`, "0")
	testenv.Check(t, soundness.Check(ctx))

	engine.CLI("exec", engine.Containers(string(c.dir))[0], "sh", "-c", killRelay)
	<-ctx.Done()
	if fault := watch.End(false); fault.Reason != soundness.ReasonSandboxDied {
		t.Errorf("a relay that was killed from outside: %+v", fault)
	}
}
