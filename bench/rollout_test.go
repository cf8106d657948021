package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"assay/corpus/sample"
	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
)

// BenchmarkSecondRollout times the rollouts after a task's first, beside a worktree and a restore on the host.
// The subject ends at once, and the whole attempt counts, which is more than the time until the subject starts.
func BenchmarkSecondRollout(b *testing.B) {
	testenv.Tool(b, "dotnet")
	for _, sandbox := range []string{"process", "docker"} {
		b.Run(sandbox, func(b *testing.B) {
			u := testenv.NewUser(b)
			if sandbox == "docker" {
				u.WithDocker()
			}
			u.Write(map[string]string{"sweep.yaml": `
corpus: builtin:sample
arms: {idle: {kind: command, run: ["true"]}}
suites: [{suite: loop, arms: [idle], repos: Permalink, per_repo: 1, rollouts: 6}]`})
			u.Run(0, "run", "sweep.yaml", "--slots", "1", "--sandbox", sandbox)
			repo, err := sample.Open(b.Context(), git.MirrorsIn(u.Home), "Permalink")
			testenv.Check(b, err)
			var jobs []results.Job
			u.Run(0, "status", "--jobs", "--json").JSON(&jobs)
			var ours, fresh []time.Duration
			for _, job := range jobs {
				if job.Step != proto.StepEdit {
					continue
				}
				u.Run(0, "show", fmt.Sprint(job.Job), "--json").JSON(&job)
				ours = append(ours, time.Duration(job.Attempts[0].ElapsedMS)*time.Millisecond)
				tree := filepath.Join(b.TempDir(), "tree")
				fresh = append(fresh, timed(func() {
					command(b, u.Env, string(repo), "git", "worktree", "add", "--quiet", "--detach", tree, job.Commit)
					command(b, append(u.Env, "DOTNET_CLI_TELEMETRY_OPTOUT=1"), tree, "dotnet", "restore", "--disable-build-servers")
				}))
			}
			ours, fresh = ours[1:], fresh[1:] // the first of each fills the caches
			report(b, map[string]float64{"assay-s": median(ours), "fresh-s": median(fresh), "ratio": median(fresh) / median(ours)})
		})
	}
}
