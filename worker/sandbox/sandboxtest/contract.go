// Package sandboxtest checks what every sandbox promises.
package sandboxtest

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/worker/sandbox"
)

// Contract tests a sandbox. Its default image needs bash, coreutils and setsid.
func Contract(t *testing.T, sb sandbox.Sandbox) {
	image, err := sb.Image(t.Context(), "")
	testenv.Check(t, err)
	t.Setenv("WORKER_ONLY", "hidden")
	t.Setenv("HTTPS_PROXY", "http://proxy.invalid")
	for name, test := range map[string]func(*box){
		"environment": environment, "home": home, "streams": streams, "absent program": absent, "output cap": outputCap,
		"timeout": timeout, "cancel": cancelled, "daemon": daemon, "dialogue": dialogue,
		"connections": connections, "large body": largeBody, "closes": closes, "listener ends with its box": listenerEndsWithBox,
	} {
		t.Run(name, func(t *testing.T) {
			dir := sandbox.Dir(testenv.TempDir(t))
			opened, err := sb.Open(t.Context(), sandbox.Spec{Dir: dir, Image: image})
			testenv.Check(t, err)
			defer func() { testenv.Check(t, opened.Close()) }()
			test(&box{t, opened, dir})
		})
	}
	t.Run("hidden tool", func(t *testing.T) { hiddenTool(t, sb, image) })
}

func hiddenTool(t *testing.T, sb sandbox.Sandbox, image string) {
	if image == "" {
		testenv.Tool(t, "claude")
	}
	for hidden, want := range map[string]int{"claude": 127, "codex": 0} {
		dir := sandbox.Dir(testenv.TempDir(t))
		opened, err := sb.Open(t.Context(), sandbox.Spec{Dir: dir, Image: image, Hides: func(tool string) bool { return tool == hidden }})
		testenv.Check(t, err)
		if r := (&box{t, opened, dir}).run(shell("claude --version")); r.Code != want {
			t.Errorf("with %s hidden: %s", hidden, r.Describe())
		}
		testenv.Check(t, opened.Close())
	}
}

type box struct {
	*testing.T
	box sandbox.Box
	dir sandbox.Dir
}

func shell(script string, args ...string) sandbox.Cmd {
	return sandbox.Cmd{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

func (b *box) run(cmd sandbox.Cmd) sandbox.Result {
	r, err := sandbox.Run(b.Context(), b.box, cmd, time.Hour)
	testenv.Check(b, err)
	return r
}

func environment(b *box) {
	cmd := shell(`echo "$WORKER_ONLY|$HTTPS_PROXY|$GIVEN|$(pwd)"`)
	cmd.Env = map[string]string{"GIVEN": "a $b"}
	if got, want := string(b.run(cmd).Stdout), "||a $b|"+b.box.Path(b.dir.Work())+"\n"; got != want {
		b.Errorf("got %q, want %q", got, want)
	}
	r := b.run(sandbox.Cmd{Argv: []string{"printenv", "my-feed.key"}, Env: map[string]string{"my-feed.key": "x"}})
	if string(r.Stdout) != "x\n" {
		b.Errorf("a name that no shell takes: %s", r.Describe())
	}
}

func home(b *box) {
	b.run(shell(`echo x > "$HOME/a"; echo x > "$TMPDIR/a"; echo x > a`))
	for _, dir := range []string{b.dir.Home(), b.dir.Temp(), b.dir.Work()} {
		_, err := os.Stat(filepath.Join(dir, "a"))
		testenv.Check(b, err)
	}
}

func streams(b *box) {
	cmd := shell(`cat; printf '%s|' "$@" >&2; exit 7`, "$(x) 'é'", "", "-n")
	input := strings.Repeat("more than a pipe holds\n", 20_000)
	cmd.Stdin = strings.NewReader(input)
	if r := b.run(cmd); string(r.Stdout) != input || string(r.Stderr) != "$(x) 'é'||-n|" || r.Code != 7 || r.Truncated || r.Elapsed <= 0 {
		b.Errorf("%d bytes of %d, then %s", len(r.Stdout), len(input), r.Describe())
	}
	if r := b.run(shell(`cat; kill -9 $$`)); len(r.Stdout) > 0 || r.Code != 137 {
		b.Errorf("without input: %s", r.Describe())
	}
}

// dialogue is what an MCP server needs: each answer arrives while the input is still open.
func dialogue(b *box) {
	stdin, requests := io.Pipe()
	answers, stdout := io.Pipe()
	process, err := b.box.Start(b.Context(), sandbox.Cmd{Argv: []string{"cat"}, Stdin: stdin, Stdout: stdout})
	testenv.Check(b, err)
	for _, request := range []string{"one\n", "two\n"} {
		_, err := io.WriteString(requests, request)
		testenv.Check(b, err)
		answer := make([]byte, len(request))
		if _, err := io.ReadFull(answers, answer); err != nil || string(answer) != request {
			b.Fatalf("%q, %v", answer, err)
		}
	}
	testenv.Check(b, requests.Close())
	if exit, err := process.Wait(); err != nil || exit.Code != 0 {
		b.Errorf("%+v, %v", exit, err)
	}
}

func absent(b *box) {
	for _, program := range []string{"no-such-program", "./no-such-program"} {
		if _, err := sandbox.Run(b.Context(), b.box, sandbox.Cmd{Argv: []string{program}}, time.Hour); !errors.Is(err, sandbox.ErrNoProgram) {
			b.Errorf("%s: %v", program, err)
		}
	}
}

func outputCap(b *box) {
	testenv.Slow(b)
	if r := b.run(shell("head -c 70000000 /dev/zero")); len(r.Stdout) != sandbox.MaxOutput || !r.Truncated || r.Code != 0 {
		b.Errorf("kept %d bytes, cut %t, status %d", len(r.Stdout), r.Truncated, r.Code)
	}
}

func timeout(b *box) {
	if r, err := sandbox.Run(b.Context(), b.box, shell("trap '' TERM; sleep 3600"), 100*time.Millisecond); err != nil || !r.TimedOut {
		b.Errorf("%s, %v", r.Describe(), err)
	}
}

func cancelled(b *box) {
	ctx, cancel := context.WithTimeout(b.Context(), 100*time.Millisecond)
	defer cancel()
	if r, err := sandbox.Run(ctx, b.box, shell("sleep 3600"), time.Hour); err == nil || r.TimedOut {
		b.Errorf("the caller's end is not the subject's time limit: %s, %v", r.Describe(), err)
	}
}

// daemon watches a named pipe that the daemon holds open, since its process id may mean nothing on the host.
func daemon(b *box) {
	b.run(shell(`mkfifo held ready; (setsid sh -c 'exec 3<>held; echo > ready; exec sleep 3600' &); cat ready`))
	alive := func() bool {
		pipe, err := os.OpenFile(filepath.Join(b.dir.Work(), "held"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err == nil && pipe.Close() == nil
	}
	if !alive() {
		b.Fatal("a daemon should live as long as its box")
	}
	testenv.Check(b, b.box.Close())
	if alive() {
		b.Error("the daemon outlived its box")
	}
}
