package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/term"
	"assay/orchestrator/plan"
)

//go:embed init_loop.yaml.tmpl
var starterLoop string

const (
	loopFile, loopCorpusFile = "loop.yaml", "loop-corpus.yaml"

	loopCorpus = `# Each change is a task: the agent is asked with its title, and graded by its tests.
# Where a title does not say what to do, write {commit: …, statement: …} in place of the commit.
# "assay corpus verify loop-corpus.yaml" says which changes are valid tasks. A run skips the others.
`
)

// firstLoop is a sweep in which an agent makes a repository's changes, with and without what the user wants to measure.
type firstLoop struct {
	Name string
	// Mined is how many changes of the repository it has. Without any it uses the bundled sample.
	Mined int
	Arm   starterArm

	// files are the texts to write, by name, and leftOut says what was found and cannot be used.
	files   map[string]string
	leftOut []string
}

// draftLoop takes the offers that the user has named, or else those in the repository. Without any, it has no files.
func draftLoop(ctx context.Context, starter *corpus.Starter, dir string, named []offer) (*firstLoop, error) {
	repo := starter.Repos[0]
	l := &firstLoop{Name: repo.Name + "-loop", Arm: starterArm{dir: dir, root: repo.URL}, files: map[string]string{}}
	offers := named
	if named == nil {
		offers = foundOffers(repo.URL)
	}
	for _, o := range offers {
		switch err := l.take(o); {
		case err != nil && named != nil:
			return nil, fault.Inputf("nothing was written, since %s cannot be used: %w", o.name, err)
		case err != nil:
			l.leftOut = append(l.leftOut, fmt.Sprintf("Left out %s: %v", o.name, err))
		}
	}
	if l.Arm.Given == nil { // the baseline alone is not worth paying for
		return l, nil
	}
	if repo.Extensions[0] == ".cs" { // any other language needs a recipe
		tested, err := starter.WithTests(ctx)
		if err != nil {
			return nil, err
		}
		l.Mined = len(tested.Repos[0].Changes)
		if l.Mined > 0 {
			var manifest strings.Builder
			if err := tested.WriteManifest(&manifest, dir, true); err != nil {
				return nil, err
			}
			l.files[loopCorpusFile] = loopCorpus + manifest.String()
		}
	}
	l.files[loopFile] = fill(starterLoop, l)
	return l, nil
}

// take gives the arm an offer, if a plan would accept the sweep with it.
func (l *firstLoop) take(o offer) error {
	with := *l
	with.Arm.Given, with.Arm.Servers = append(slices.Clip(l.Arm.Given), o.name), map[string][]string{}
	maps.Copy(with.Arm.Servers, l.Arm.Servers)
	if err := o.add(&with.Arm); err != nil {
		return err
	}
	file := filepath.Join(l.Arm.dir, loopFile)
	s, err := parseSweep(file, []byte(fill(starterLoop, with)))
	if err == nil {
		_, err = plan.Check(s)
	}
	if err != nil { // without the place, which is in a file that is not written
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), file), ": ")
		return fault.Inputf("%s", strings.TrimPrefix(cause, `arm "mine": `))
	}
	*l = with
	return nil
}

// printSteps takes the folder as the user named it.
func (l *firstLoop) printSteps(dir string) {
	sweepFile, corpusFile := filepath.Join(dir, loopFile), filepath.Join(dir, loopCorpusFile)
	if l.Mined > 0 {
		fmt.Printf("Wrote %s and %s, in which an agent makes %s that came with tests.\n",
			term.Line(sweepFile), term.Line(corpusFile), term.Count(l.Mined, "change"))
	} else {
		fmt.Printf("Wrote %s, in which an agent makes the changes of the bundled sample, since this repository has no C# change with tests.\n",
			term.Line(sweepFile))
	}
	fmt.Printf("Its arm mine has %s.\n", term.Line(strings.Join(l.Arm.Given, ", ")))
	var steps term.Table
	step := func(command, why string) { steps.Add(fmt.Sprintf("%d. %s", len(steps)+1, command), why) }
	if l.Mined > 0 {
		step("assay corpus verify "+quoted(corpusFile), "builds and tests each change, and says which are valid tasks")
	}
	step("assay plan "+quoted(sweepFile), "says what it may cost, and what it can decide")
	step("assay run "+quoted(sweepFile)+" --rehearse-tasks 1", "tries the arms on one task, with a scripted model")
	step("assay run "+quoted(sweepFile), "calls the model, for up to $50; it needs Docker and ASSAY_ANTHROPIC_KEY")
	fmt.Println("Take these steps, of which only the last costs money:")
	steps.Print(os.Stdout, "  ")
}

// inYAML writes a string or a list, which JSON does in a form that YAML reads.
func inYAML(value any) (string, error) {
	text, err := json.MarshalIndent(value, "", "")
	return strings.NewReplacer("[\n", "[", "\n]", "]", "\n", " ").Replace(string(text)), err
}
