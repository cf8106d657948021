package deploy_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/deploy"
	"assay/internal/testenv"
	"assay/results"
)

// stack is docker-compose.yml under a name of its own, on the engine of the tests.
type stack struct {
	*testenv.Engine
	t *testing.T
	// name is the project's, and that of its Assay image.
	name    string
	program []string
	// settings are the variables that are not secret, and secrets what `make .env` would write.
	settings, secrets []string
}

func newStack(t *testing.T) *stack {
	s := &stack{Engine: testenv.Docker(t), t: t, name: "assay-test-" + strings.ToLower(rand.Text()[:8])}
	socket, local := strings.CutPrefix(s.Host, "unix://")
	if !local {
		testenv.Missing(t, "DOCKER_HOST is no socket that a worker's container could be given")
	}
	for _, image := range []string{"assay-test-postgres", "assay-test-nats"} {
		id, err := s.Find(t.Context(), image)
		if testenv.Check(t, err); id == "" {
			testenv.Missing(t, "the engine lacks %s; `make test-images` builds it", image)
		}
	}
	if s.program = []string{"docker", "compose"}; exec.Command("docker", "compose", "version").Run() != nil {
		s.program = []string{testenv.Tool(t, "docker-compose")}
	}
	s.settings = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "DOCKER_HOST=" + s.Host, "ASSAY_ENGINE_SOCKET=" + socket,
		"ASSAY_POSTGRES_IMAGE=assay-test-postgres", "ASSAY_NATS_IMAGE=assay-test-nats", "ASSAY_SERVICE_IMAGE=" + s.name,
		"ASSAY_IMAGE=" + deploy.JobImage(), "ASSAY_PUBLISH=127.0.0.1:", "ASSAY_SLOTS=1",
	}
	secrets, err := exec.Command(filepath.Join(testenv.Root(), "scripts", "env.sh")).Output()
	testenv.Check(t, err)
	s.secrets = strings.Fields(string(secrets))
	return s
}

// buildImage runs the Assay image's recipe on a program that is built here, where the modules are.
func (s *stack) buildImage() {
	dir := s.t.TempDir()
	build := exec.CommandContext(s.t.Context(), "go", "build", "-ldflags=-s -w", "-o", dir, "assay/cmd/assay")
	build.Env = append(os.Environ(), "GOOS=linux")
	if out, err := build.CombinedOutput(); err != nil {
		s.t.Fatalf("build assay: %v\n%s", err, out)
	}
	recipe, err := os.ReadFile("assay.Dockerfile")
	testenv.Check(s.t, err)
	// The label finds the first stage again, which has no name.
	labelled := strings.Replace(string(recipe), " AS build\n", " AS build\nLABEL "+s.name+"=stage\n", 1)
	testenv.Write(s.t, dir, map[string]string{"Dockerfile": labelled})
	s.CLI("build", "--quiet", "--force-rm", "--network=none", "--tag", s.name,
		"--build-arg", "BUILDER="+deploy.JobImage(), "--build-arg", "BASE="+deploy.JobImage(), "--build-arg", "PACKAGES=", dir)
	s.t.Cleanup(func() {
		s.CLI("rmi", s.name)
		s.CLI("image", "prune", "--force", "--filter", "label="+s.name)
	})
}

// command never reads the checkout's own .env.
func (s *stack) command(secrets []string, args ...string) *exec.Cmd {
	args = slices.Concat(s.program[1:], []string{"--project-name", s.name, "--env-file", os.DevNull, "--file", "../docker-compose.yml"}, args)
	cmd := exec.CommandContext(context.Background(), s.program[0], args...)
	cmd.Env = slices.Concat(s.settings, secrets)
	return cmd
}

func (s *stack) compose(args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(s.secrets, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("compose %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func (s *stack) up(args ...string) {
	s.t.Helper()
	s.compose(append([]string{"up", "--detach", "--wait", "--wait-timeout=600", "--no-build", "--pull=never"}, args...)...)
}

// client runs assay on the stack's network, knowing only the orchestrator's address and the token, and decodes what it prints.
func (s *stack) client(dir string, into any, args ...string) {
	s.t.Helper()
	token := s.secrets[slices.IndexFunc(s.secrets, func(v string) bool { return strings.HasPrefix(v, "ASSAY_TOKEN=") })]
	out := s.CLI(append([]string{
		"run", "--rm", "--network", s.name + "_default", "--volume", dir + ":/work:ro", "--workdir", "/work",
		"--env", "ASSAY_SERVER=http://orchestrator:7420", "--env", token, s.name,
	}, args...)...)
	if err := json.Unmarshal([]byte(out), into); err != nil {
		s.t.Fatalf("%v in:\n%s", err, out)
	}
}

func TestComposeHasNoDefaultSecretAndPublishesOnlyTheDashboard(t *testing.T) {
	s := newStack(t)
	for i, secret := range s.secrets {
		name, _, _ := strings.Cut(secret, "=")
		out, err := s.command(slices.Delete(slices.Clone(s.secrets), i, i+1), "config", "--quiet").CombinedOutput()
		if refused := err != nil && strings.Contains(string(out), name); refused != (name != "ASSAY_READ_TOKEN") {
			t.Errorf("without %s: %v\n%s", name, err, out)
		}
	}
	s.settings = append(s.settings, "ASSAY_PUBLISH=")
	var config struct {
		Services map[string]struct {
			Ports []struct {
				Host   string `json:"host_ip"`
				Target int
			}
		}
	}
	testenv.Check(t, json.Unmarshal([]byte(s.compose("config", "--format", "json")), &config))
	var published []string
	for name, service := range config.Services {
		for _, port := range service.Ports {
			published = append(published, fmt.Sprint(name, " ", port))
		}
	}
	if !slices.Equal(published, []string{"orchestrator {127.0.0.1 7420}"}) {
		t.Errorf("published: %q", published)
	}
}

// In a rehearsal the real Claude Code reaches its worker's gateway through a socket, edits and builds.
const sampleSweep = `
name: stack
corpus: builtin:sample
attempts: 1
budget: {usd: 5}
arms:
  mine: {kind: command, files: [search], run: ["{{arm}}/search"]}
suites:
  - {suite: localize, arms: [grep, mine], per_repo: 1}
  - {suite: loop, arms: [native], tasks: 1, rollouts: 1}
`

const sampleSearch = `#!/bin/sh
set -e
test "$PWD $(id -u)" = "/workspace 65532"
if env | grep -E 'PGPASSWORD|_URL|_TOKEN'; then exit 1; fi
git ls-files '*.cs'
`

func TestComposeRunsASweepOnTwoWorkers(t *testing.T) {
	s := newStack(t)
	s.buildImage()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.compose("logs", "--tail=40"))
		}
		s.compose("down", "--volumes", "--timeout=5")
	})
	s.up("--scale", "worker=2")
	homes := strings.Fields(s.CLI(append([]string{"inspect", "--format", `{{range .Mounts}}{{if eq .Type "volume"}}{{.Source}}{{end}}{{end}}`},
		strings.Fields(s.compose("ps", "--quiet", "worker"))...)...))
	if len(homes) != 2 || homes[0] == homes[1] {
		t.Fatalf("want a volume for each of two workers, got %q", homes)
	}

	dir := t.TempDir()
	testenv.Check(t, os.Chmod(dir, 0o755))
	testenv.Write(t, dir, map[string]string{"sweep.yaml": sampleSweep, "search": sampleSearch})
	var card results.Scorecard
	s.client(dir, &card, "run", "sweep.yaml", "--rehearse", "--json")
	mine, native := card.Suites[0].Arms[1], card.Suites[1].Arms[0]
	if mine.Jobs.Scored != mine.Jobs.Planned || mine.Metrics["recall"].Value == 0 {
		t.Errorf("localize: %+v", mine)
	}
	if native.Jobs.Scored != 1 || native.Metrics["pass_at_1"].Value != 1 {
		t.Errorf("loop: %+v", native)
	}
	for _, worker := range []string{"1", "2"} {
		if logs := s.compose("logs", "--index", worker, "worker"); !strings.Contains(logs, "attempt ended") {
			t.Errorf("worker %s ran no job:\n%s", worker, logs)
		}
	}
	logs := s.compose("logs")
	for _, secret := range s.secrets {
		if name, value, _ := strings.Cut(secret, "="); strings.Contains(logs, value) {
			t.Errorf("the logs hold %s", name)
		}
	}

	s.compose("rm", "--stop", "--force", "--volumes", "worker")
	for _, home := range homes {
		if left := s.Containers(home); len(left) > 0 {
			t.Errorf("job containers outlived their worker: %q", left)
		}
	}
	s.backUpAndRestore()
	var kept results.Scorecard
	if s.client(dir, &kept, "report", card.Run, "--json"); kept.Suites[1].Arms[0].Jobs != native.Jobs {
		t.Errorf("after a restore, the run has %+v", kept.Suites[1].Arms[0].Jobs)
	}
}

// backUpAndRestore does as docs/operations.md says. The dump is from a new container, so the volume must have held the data.
func (s *stack) backUpAndRestore() {
	s.compose("down")
	s.up("postgres")
	dump := s.compose("exec", "-T", "postgres", "pg_dump", "-U", "assay", "--format=custom")
	s.compose("down", "--volumes")
	s.up("postgres")
	restore := s.command(s.secrets, "exec", "-T", "postgres",
		"pg_restore", "-U", "assay", "--no-owner", "--single-transaction", "--dbname", "assay")
	restore.Stdin = strings.NewReader(dump)
	if out, err := restore.CombinedOutput(); err != nil {
		s.t.Fatalf("pg_restore: %v\n%s", err, out)
	}
	s.up("orchestrator")
}
