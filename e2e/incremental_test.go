package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/internal/testenv/edits"
	"assay/proto"
	"assay/results"
)

// backdating makes the fix, and then gives every source a time before any build's.
const backdating = `#!/bin/sh
set -e
git apply "$1/$(git rev-parse HEAD)"
git ls-files -z -co --exclude-standard -- '*.cs' | xargs -0 touch -c -d 1999-01-01
`

// It runs on a task of the sample. `make agree` runs it on real repositories.
func TestIncrementalAndCleanBuildsAgree(t *testing.T) {
	t.Parallel()
	kinds := []string{"renamed", "only-deleted", "excluded"}
	if edits.CorpusGiven() {
		kinds = append(kinds, "fix", "unfixed", "deleted")
	}
	sample := filepath.Join(t.TempDir(), "sample.yaml")
	manifest := "repos: [{name: Pantry, url: 'sample://Pantry', changes: [" + cheatedChange + "]}]"
	testenv.Check(t, os.WriteFile(sample, []byte(manifest), 0o600))
	// grade returns what each job found, and the jobs that started from the base's build.
	grade := func(builds string) (found map[string]string, started []string) {
		u := testenv.NewUser(t)
		u.WithDocker()
		u.Env = append(u.Env, "ASSAY_BUILDS="+builds)
		tasks, arms := edits.Write(t, u, sample, append([]string{"commented"}, kinds...)...)
		for _, task := range tasks {
			u.Write(map[string]string{"fixes/" + task.Base: task.Patches["commented"]})
		}
		u.Write(map[string]string{"backdate": backdating, "sweep.yaml": "corpus: corpus.yaml\narms:\n" + arms +
			`  backdated: {kind: command, files: [backdate, fixes], run: ["{{arm}}/backdate", "{{arm}}/fixes"]}` +
			"\nsuites: [{suite: loop, arms: [noop, backdated, " + strings.Join(kinds, ", ") + "]}]"})
		var card results.Scorecard
		u.Run(0, "run", "sweep.yaml", "--sandbox", "docker", "--json").JSON(&card)
		found = map[string]string{}
		for _, j := range loopJobs(u, card.Run, func(j results.Job) bool { return j.Step != proto.StepEdit }) {
			name := j.Task + " " + j.Arm
			if v := j.Verdict; j.Step == proto.StepVerify {
				found[name] = fmt.Sprint(j.Verification.Status, j.Verification.NewAPI, j.Verification.MissingNames, j.Verification.Expected)
			} else if v == nil || (!v.Passed && j.Arm == "fix") {
				t.Errorf("with %s builds, %s is %s (%s): %+v", builds, name, j.Status, j.Detail, v)
			} else {
				found[name] = fmt.Sprintf("%s %d/%d", v.Failure, v.ExpectedPassed, v.Expected)
			}
			if len(j.Attempts) > 0 && strings.Contains(j.Attempts[0].Artifacts["log"], "starting from the base's build") {
				started = append(started, j.Arm)
			}
		}
		return found, started
	}
	fast, started := grade("incremental")
	t.Logf("%d of %d verifications and gradings started from the base's build", len(started), len(fast))
	for _, arm := range append(kinds, "noop", "backdated") {
		if slices.Contains(started, arm) == (arm == "excluded") {
			t.Errorf("%s: those that started from the base's build are %q", arm, started)
		}
	}
	// The sample's clean builds come out like this.
	plain, none := map[string]string{}, []string(nil)
	for verdict, arms := range map[string]string{" 4/4": "renamed backdated", "tests 3/4": "noop", "compile 0/4": "only-deleted excluded"} {
		for arm := range strings.FieldsSeq(arms) {
			plain["Pantry@"+cheatedChange[:10]+" "+arm] = verdict
		}
	}
	if edits.CorpusGiven() {
		plain, none = grade("clean")
	}
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		if fast[name] != plain[name] || len(none) > 0 {
			t.Errorf("%s:\nincremental: %.1000s\nclean:       %.1000s, of which %q were not clean", name, fast[name], plain[name], none)
		}
	}
}
