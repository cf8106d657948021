package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestABaselinesNameWorksWhereverARunsDoes(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [one, two], per_repo: 2", "gates: [{metric: recall, at_least: 0, decide: value}]")
	named := s.run().Run
	s.define("arms: [one], per_repo: 2", "")
	newest := s.run().Run
	s.Run(0, "baseline", "set", "release/1.0", named)

	takeARun := regexp.MustCompile(`(?m)^  assay [a-z ]+ .*RUN`)
	// The export comes first, so that the import shows that no other command changed the run.
	succeed := []string{"export -o run.assay", "status", "report", "rollouts --json", "gate", "rescore", "baseline set other",
		"resume --sandbox process", "retry --sandbox process", "compare latest"}
	commands := slices.Concat(succeed, []string{"pause", "cancel", "edges sample"})
	for _, command := range commands {
		status := 2
		if slices.Contains(succeed, command) {
			status = 0
		}
		args := strings.Fields(command)
		if said := s.Run(status, append(args, "release/1.0")...); !strings.Contains(said.Stdout+said.Stderr, named) && args[0] != "export" {
			t.Errorf("%s does not name run %s:\n%s%s", command, named, said.Stdout, said.Stderr)
		}
	}
	s.wantIn(s.Run(0, "import", "run.assay").Stderr, named)
	for _, listed := range regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(s.Run(0, "--help").Stdout, -1) {
		tried := false
		for _, command := range commands {
			tried = tried || strings.Fields(command)[0] == listed[1]
		}
		if !tried && takeARun.MatchString(s.Run(0, "help", listed[1]).Stdout) {
			t.Errorf("%s takes a run, so add it to this test", listed[1])
		}
	}

	s.Run(0, "baseline", "set", "counted", named)
	s.expect("the run of a name that is a sweep's too", s.card(0, "report", "counted", "--json").Run, newest)
	s.wantIn(s.Run(0, "compare", "counted", "latest").Stdout, "A is run "+named)

	rows := slices.Collect(strings.Lines(s.Run(0, "rollouts", "other", "--arm", "two", "--format", "csv").Stdout))
	s.expect("a header and two rollouts", len(rows), 3)
	s.wantIn(s.Run(2, "rollouts", "other", "--arm", "tow").Stderr, `"two"`)
	s.wantIn(s.Run(2, "rollouts", "-o", "rows.svg").Stderr, ".csv .json .txt")
}
