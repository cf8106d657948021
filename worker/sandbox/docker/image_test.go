package docker_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"assay/internal/testenv"
	"assay/worker/sandbox/docker"
)

func TestMissingImageIsSoughtOnce(t *testing.T) {
	for _, c := range []struct {
		name, standIn string
		online        bool
		want, said    string
		builds, pulls int32
	}{
		{"", "", true, "sha256:made", "RUN install", 1, 0},
		{"", "", false, "no registry answers", "building the job image", 1, 0},
		{"", "", true, "sha256:made", "set ASSAY_IMAGE=assay-job:earlier", 1, 0},
		{"mine:1", "", true, "sha256:made", "pulling the image mine:1", 0, 1},
		{"", "other:2", false, "cannot pull the image other:2", "pulling", 0, 1},
	} {
		engine := testenv.NewEmptyEngine(t)
		engine.Online.Store(c.online)
		said := make(chan string, 100)
		sb, err := docker.Connect(t.Context(), docker.Config{Host: engine.Host, Dir: t.TempDir(), Image: c.standIn, Say: func(line string) {
			said <- line
		}})
		testenv.Check(t, err)
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				if got := fmt.Sprint(sb.Image(t.Context(), c.name)); !strings.Contains(got, c.want) {
					t.Errorf("%+v: %s", c, got)
				}
			})
		}
		callers.Wait()
		sb.Close()
		progress := ""
		for len(said) > 0 {
			progress += <-said
		}
		if engine.Builds.Load() != c.builds || engine.Pulls.Load() != c.pulls || !strings.Contains(progress, c.said) {
			t.Errorf("%+v: %d builds, %d pulls, and said %q", c, engine.Builds.Load(), engine.Pulls.Load(), progress)
		}
	}
}
