package corpus

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/git"
)

// Starter is a first corpus for a repository of which nothing is known.
type Starter struct {
	Corpus
	// OnlyCreates says that its changes only add files, so that their bases contain nothing to find.
	OnlyCreates bool

	source *Source
}

// starterChanges is how many changes a starter has at most, and enoughChanges below how many its rules are eased.
const starterChanges, enoughChanges = 20, 5

// Start finds the repository that a folder lies in, its source files and some changes to them. It reads no remote.
// The repository's Changes are nil if its history has none.
func Start(ctx context.Context, dir string) (*Starter, error) {
	root, err := rootOf(dir)
	if err != nil {
		return nil, fault.Inputf("%s is not in a git repository; go to the repository that you want to measure on", dir)
	}
	r := &Repo{Name: cmp.Or(strings.Trim(oddInName.ReplaceAllString(nameOf(root), "-"), "-."), "repo"), URL: root, errorf: fault.Inputf}
	s, err := Locator{}.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	r.Commit = s.Pinned
	if r.Commit == "" {
		return nil, fault.Inputf("%s has no commits; commit its files first", root)
	}
	if shallow, _ := s.Git.Output(ctx, "rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		return nil, fault.Inputf("%s is a shallow clone, and a run needs its history; run `git fetch --unshallow` first", root)
	}
	entries, err := s.Git.Tree(ctx, r.Commit)
	if err != nil {
		return nil, err
	}
	r.Extensions = sourceExtensions(entries)
	starter, rules := &Starter{Corpus: Corpus{Repos: []*Repo{r}}, source: s}, DefaultRules
	rules.Limit = 2 * starterChanges // some will only add files
	var mined, changes []Change
	for ; rules.MinFiles > 0 && len(changes) < enoughChanges; rules.MinFiles-- {
		mined, err = s.Mine(ctx, rules)
		if err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(slices.Clone(mined), func(c Change) bool {
			return !slices.ContainsFunc(c.Files, func(f git.FileChange) bool { return f.Old != "" })
		})
	}
	starter.OnlyCreates = len(changes) == 0 && len(mined) > 0
	if starter.OnlyCreates {
		changes = mined
	}
	if len(changes) > 0 {
		r.Changes = changes[:min(len(changes), starterChanges)]
	}
	return starter, nil
}

// WithTests returns a corpus of the same repository with the changes that could be an agent's tasks.
// It has more of them, since verification rejects some.
func (s *Starter) WithTests(ctx context.Context) (*Corpus, error) {
	rules, repo := DefaultRules, *s.Repos[0]
	rules.WithTests, rules.Depth, rules.Limit = true, 500, 2*starterChanges
	changes, err := s.source.Mine(ctx, rules)
	repo.Changes = changes
	return &Corpus{Repos: []*Repo{&repo}}, err
}

var (
	oddInName = regexp.MustCompile(`[^\pL\pN._-]+`)
	extension = regexp.MustCompile(`^\.[a-z][a-z0-9+]{0,9}$`)
	borrowed  = regexp.MustCompile(`(?:^|/)(?:vendor|node_modules|third_party|testdata|dist|\.[^/]*)(?:/|$)`)
	// Naming what is not source, and not what is, serves a language that we have never heard of.
	notSource = strings.Fields(
		`.md .mdx .rst .txt .adoc .pdf .json .jsonl .yaml .yml .toml .xml .ini .cfg .conf .config .properties .lock .sum .mod
		.csv .tsv .log .snap .golden .out .map .po .resx .csproj .fsproj .vbproj .sln .slnx .props .targets .html .css
		.png .jpg .jpeg .gif .svg .ico .webp .woff .woff2 .ttf .eot .mp3 .mp4 .wav .zip .gz .jar .dll .exe .bin .dat`)
)

// sourceExtensions returns the commonest ending of source files, with up to three that have at least a tenth as many.
// A repository of nothing but prose or data has those for its source.
func sourceExtensions(entries []git.Entry) []string {
	code, other := map[string]int{}, map[string]int{}
	for _, e := range entries {
		switch ending := strings.ToLower(path.Ext(e.Path)); {
		case !extension.MatchString(ending):
		case borrowed.MatchString(e.Path) || slices.Contains(notSource, ending):
			other[ending]++
		default:
			code[ending]++
		}
	}
	if len(code) == 0 {
		code = other
	}
	endings := slices.SortedFunc(maps.Keys(code), func(a, b string) int { return cmp.Or(code[b]-code[a], cmp.Compare(a, b)) })
	if len(endings) == 0 {
		return DefaultExtensions
	}
	most := code[endings[0]]
	return slices.DeleteFunc(endings[:min(len(endings), 4)], func(ending string) bool { return code[ending]*10 < most })
}
