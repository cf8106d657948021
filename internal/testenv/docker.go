package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"assay/worker/sandbox/docker"
)

// Engine is a Docker engine that has the job image.
type Engine struct {
	// Sandbox runs boxes on it.
	*docker.Sandbox
	// Host is its address, and ImageID is the job image, as a sandbox.Spec takes it.
	Host, ImageID string

	t testing.TB
}

// Docker returns the engine at DOCKER_HOST. Tests reach no other, and never build the job image.
func Docker(t testing.TB) *Engine {
	t.Helper()
	return DockerWith(t, docker.Config{})
}

// DockerWith is [Docker] for a sandbox with settings of its own.
func DockerWith(t testing.TB, c docker.Config) *Engine {
	t.Helper()
	Slow(t)
	c.Host = os.Getenv("DOCKER_HOST")
	if c.Host == "" {
		Missing(t, "DOCKER_HOST names no engine; `make test` sets it")
	}
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	sb, err := docker.Connect(t.Context(), c)
	if err != nil {
		Missing(t, "%v", err)
	}
	t.Cleanup(sb.Close)
	id, err := sb.Find(t.Context(), sb.DefaultImage())
	Check(t, err)
	if id == "" {
		Missing(t, "the engine lacks %s; `make image` builds it", sb.DefaultImage())
	}
	return &Engine{sb, c.Host, id, t}
}

// CLI runs the docker command on the engine and returns what it printed.
func (e *Engine) CLI(args ...string) string {
	e.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(Tool(e.t, "docker"), append([]string{"--host", e.Host}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		e.t.Fatalf("docker %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Containers returns the ids of the containers, running or not, that mount something under a folder, such as a user's home.
func (e *Engine) Containers(dir string) []string {
	e.t.Helper()
	var ids []string
	for line := range strings.Lines(e.CLI("ps", "--all", "--no-trunc", "--format", "{{.ID}} {{.Mounts}}")) {
		if id, mounts, _ := strings.Cut(line, " "); strings.Contains(mounts, dir+"/") {
			ids = append(ids, id)
		}
	}
	return ids
}

// WithDocker gives the user the engine, which makes docker their default sandbox. Other users have none.
func (u *User) WithDocker() *Engine {
	u.t.Helper()
	engine := Docker(u.t)
	u.Env = append(u.Env, "DOCKER_HOST="+engine.Host)
	return engine
}
