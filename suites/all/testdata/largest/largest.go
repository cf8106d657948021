// Package largest is a toy suite, and the example of CONTRIBUTING.md.
package largest

import (
	"context"
	"embed"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

type options struct {
	// Ending picks the files that count.
	Ending string `yaml:"ending"`
}

// Suite asks which file of a repository is the largest.
var Suite = suites.Definition{
	Name:     "largest",
	About:    "Which file is the largest?",
	Arms:     &sweep.ArmSet{Name: "largest", Files: files},
	Kinds:    []string{proto.KindCommand},
	Options:  &options{Ending: ".cs"},
	Settings: func(_ *sweep.Suite, s *proto.Suite) { s.Tree = sweep.TreePinned },
	Tasks:    suites.PinnedTask,
	Finish: func(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
		tree, err := r.Tree(ctx, t.Commit)
		if err != nil {
			return err
		}
		most := -1
		t.Query = e.Options.(*options).Ending
		return r.Git.Read(ctx, tree.Entries, func(file git.Entry, data []byte) {
			if strings.HasSuffix(file.Path, t.Query) && len(data) > most {
				most, t.Truth = len(data), &proto.Truth{Files: []string{file.Path}}
			}
		})
	},
	Jobs: func(d *suites.Drafter) { d.AskAll(proto.StepAnswer) },
	Scorer: func(*proto.Suite) score.Scorer {
		return score.Scorer{
			Metrics: metrics("right_rate"), Headline: []string{"right_rate"},
			Score: func(r score.Rollout) score.Scores {
				return score.Scores{"right_rate": score.Is(slices.Contains(r.Task.Truth.GetFiles(), r.Steps[proto.StepAnswer].GetAnswer()))}
			},
		}
	},
	Summary: func(*proto.Suite) suites.Summary { return &answers{term.Table{{"arm", "answer"}}} },
}

type answers struct{ rows term.Table }

func (a *answers) Add(arm string, _ int, r score.Rollout) {
	a.rows.Add(arm, r.Steps[proto.StepAnswer].GetAnswer())
}

func (a *answers) Details() suites.Details {
	return suites.Details{Sections: []suites.Section{{Title: "Answers", Rows: a.rows}}}
}
