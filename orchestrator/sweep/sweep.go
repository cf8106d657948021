// Package sweep reads sweep files, which say what to measure.
package sweep

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/corpus"
	"assay/internal/strict"
)

// The stated limits.
const (
	MaxSize = 1 << 20
	MaxJobs = 1_000_000
)

// Sweep is a sweep file.
type Sweep struct {
	Name   string         `yaml:"name"`
	Corpus strict.Strings `yaml:"corpus"`
	// Clones is a folder of local clones, or a mapping from repository to clone.
	Clones   Clones           `yaml:"clones"`
	Seed     int64            `yaml:"seed"`
	Priority int32            `yaml:"priority"`
	Attempts int32            `yaml:"attempts"`
	Entries  map[string]Entry `yaml:"arms"`
	Suites   []Suite          `yaml:"suites"`
	Budget   Budget           `yaml:"budget"`
	Minimums *Minimums        `yaml:"minimums"`
	Gates    []Gate           `yaml:"gates"`
	// Prices add to the built-in ones, and replace them, by model.
	Prices    map[string]Price    `yaml:"prices"`
	Providers map[string]Provider `yaml:"providers"`
	// Agents are defaults, by the kind of agent.
	Agents map[string]AgentDefaults `yaml:"agents"`
	// Tune is read by `assay tune` alone.
	Tune *Tune `yaml:"tune"`

	// Arms are the entries, with an arm for each cell of a matrix and each ablation.
	Arms map[string]Arm
	// Loaded, if set, is the corpus, in place of the files that Corpus names.
	Loaded *corpus.Corpus
	// Rehearsal says that the model is to be scripted.
	Rehearsal bool
	// Doc locates a setting for an error about it.
	Doc *strict.Doc
}

// Budget caps what a run may spend on the model.
type Budget struct {
	USD           float64 `yaml:"usd"`
	PerRolloutUSD float64 `yaml:"per_rollout_usd"`
}

// Minimums are what each loop suite must have before it asks for any edit.
type Minimums struct {
	VerifiedTasks int32 `yaml:"verified_tasks"`
	SemanticRepos int32 `yaml:"semantic_repos"`
	// Tool is the arm whose index counts.
	Tool  string `yaml:"tool"`
	Below string `yaml:"below"`
}

// What becomes of a run below its minimums.
const (
	BelowRefuse       = "refuse"
	BelowReducedScope = "reduced-scope"
)

// Clones maps repositories to local copies.
type Clones struct {
	Dir    string
	ByName map[string]string
}

// DecodeStrict implements [strict.Decoder].
func (c *Clones) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode {
		return decode(&c.Dir)
	}
	return decode(&c.ByName)
}

// Suite is one entry of a sweep's suites.
type Suite struct {
	Suite string `yaml:"suite"`
	// Name tells two entries of one suite apart.
	Name     string   `yaml:"name"`
	Arms     []ArmRef `yaml:"arms"`
	Rollouts int32    `yaml:"rollouts"`
	Tree     string   `yaml:"tree"`
	// Margin is the loss, in points, that counts as none when its agents are compared.
	Margin float64 `yaml:"margin"`
	// StopEarly ends the suite at the first look that settles all its comparisons.
	StopEarly bool `yaml:"stop_early"`

	// Corpus, if set, is in place of the sweep's.
	Corpus strict.Strings `yaml:"corpus"`
	// Repos names repositories or slices; Slice is another way to name the latter.
	Repos   strict.Strings `yaml:"repos"`
	Slice   strict.Strings `yaml:"slice"`
	PerRepo int            `yaml:"per_repo"`
	Sample  int            `yaml:"sample"`

	Candidates  int32 `yaml:"candidates"`
	TokenBudget int32 `yaml:"token_budget"`
	// KeepAbsent leaves in the truth the files that are not in the tree.
	KeepAbsent bool `yaml:"keep_absent"`

	// Tasks is the number of valid tasks to use; candidates are verified until there are that many.
	Tasks  int32  `yaml:"tasks"`
	NewAPI string `yaml:"new_api"`

	// Agents are those under which each of its agent arms runs, unless it names its own.
	Agents strict.Strings `yaml:"agent"`
	// These are for all its agents that have none of their own.
	Provider string   `yaml:"provider"`
	Tools    []string `yaml:"tools"`
	Model    string   `yaml:"model"`
	Prompt   string   `yaml:"prompt"`
	Treatments

	Measuring
	Matching
	Asking
	Mutating

	// Options has the keys that the suite declares for itself.
	Options any

	// Place is where the entry stands in the file.
	Place strict.Place
}

// ArmRef names an arm in a suite, optionally with a smaller sample of the suite's tasks.
type ArmRef struct {
	Arm    string `yaml:"arm"`
	Sample int    `yaml:"sample"`
}

// DecodeStrict implements [strict.Decoder].
func (a *ArmRef) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode {
		return decode(&a.Arm)
	}
	type plain ArmRef
	return decode((*plain)(a))
}

// Load reads a sweep file and checks all that needs no other file. Its paths become absolute.
func Load(path string) (*Sweep, error) {
	doc, err := strict.Read(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return FromDoc(doc)
}

// FromDoc is [Load] for a parsed file.
func FromDoc(doc *strict.Doc) (*Sweep, error) {
	s := &Sweep{Doc: doc, Seed: 1, Attempts: 3}
	if doc.Has(strict.Place{"repos"}) && !doc.Has(strict.Place{"suites"}) {
		return nil, doc.Errorf(strict.Place{"repos"}, "this is a corpus, not a sweep; write a sweep that names it under corpus:, and has suites:")
	}
	if err := cmp.Or(s.refuseCredentials(), doc.Decode(s)); err != nil {
		return nil, err
	}
	s.Name = cmp.Or(strings.TrimSpace(s.Name), strings.TrimSuffix(filepath.Base(doc.Path), filepath.Ext(doc.Path)))
	s.resolveCorpus(s.Corpus)
	if s.Clones.Dir != "" {
		s.Clones.Dir = doc.Resolve(s.Clones.Dir)
	}
	for name, dir := range s.Clones.ByName {
		s.Clones.ByName[name] = doc.Resolve(dir)
	}
	for i := range s.Suites {
		s.Suites[i].Place = strict.Place{"suites", i}
		s.resolveCorpus(s.Suites[i].Corpus)
		if read := syntaxes[s.Suites[i].Suite].Read; read != nil {
			if err := read(s, &s.Suites[i]); err != nil {
				return nil, err
			}
		}
	}
	if err := s.check(); err != nil {
		return s, err
	}
	return s, s.vary()
}

func (s *Sweep) resolveCorpus(files []string) {
	for i, file := range files {
		if !strings.HasPrefix(file, corpus.BuiltinPrefix) {
			files[i] = s.Doc.Resolve(file)
		}
	}
}
