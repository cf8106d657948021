package oracle

import (
	"context"
	"regexp"
	"strings"

	"assay/proto"
	"assay/worker/trx"
)

// testSource is a file of tests that the change adds or alters.
type testSource struct {
	lines []string
	// before is its text at base, squeezed.
	before string
	// words has the numbers of the lines on which each identifier stands.
	words map[string][]int
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func newTestSource(before, after string) *testSource {
	s := &testSource{lines: strings.Split(after, "\n"), before: withoutSpace(before), words: map[string][]int{}}
	for n, line := range s.lines {
		for _, word := range identifier.FindAllString(line, -1) {
			s.words[word] = append(s.words[word], n)
		}
	}
	return s
}

// withoutSpace drops white space, so that a file which is only formatted anew has no altered test.
func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func (c *change) testSources(ctx context.Context) (sources []*testSource, err error) {
	wanted := func(file string) bool {
		return c.changed[file] && c.isGold(file) && proto.HasExtension(file, c.task.Repo.Extensions)
	}
	before := map[string]string{}
	if err := c.sdk.Read(ctx, c.base, wanted, func(file, text string) { before[file] = text }); err != nil {
		return nil, err
	}
	err = c.sdk.Read(ctx, c.head, wanted, func(file, text string) { sources = append(sources, newTestSource(before[file], text)) })
	return sources, err
}

// find reports whether the file has a test, named by class and method, and whether its text is new.
func (s *testSource) find(test string) (has, altered bool) {
	parts := identifier.FindAllString(trx.Whole(test), -1)
	if len(parts) < 2 || s.words[parts[len(parts)-2]] == nil {
		return false, false
	}
	for _, n := range s.words[parts[len(parts)-1]] {
		has, altered = true, altered || !strings.Contains(s.before, withoutSpace(s.member(n)))
	}
	return has, altered
}

// member returns a line with the attributes above it and the body below it, going by indentation.
func (s *testSource) member(n int) string {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	from, to := n, n+1
	for from > 0 && strings.HasPrefix(strings.TrimSpace(s.lines[from-1]), "[") {
		from--
	}
	for ; to < len(s.lines); to++ {
		line := strings.TrimSpace(s.lines[to])
		if line != "" && line != "{" && line[0] != '#' && depth(s.lines[to]) <= depth(s.lines[n]) {
			break
		}
	}
	return strings.Join(s.lines[from:to], "\n")
}

// keepOwn narrows fail-to-pass, in a project of which no test ran to its end at base, to the tests that the change adds or
// alters, or else to those of the files that it touches. If there are none of either, nothing tells them apart.
func keepOwn(project *proto.TestProject, sources []*testSource) {
	inFiles, own := map[string]bool{}, map[string]bool{}
	for _, test := range project.Expected {
		for _, source := range sources {
			has, altered := source.find(test.Name)
			if has {
				inFiles[test.Name] = true
			}
			if altered {
				own[test.Name] = true
			}
		}
	}
	if len(own) == 0 {
		own = inFiles
	}
	for _, test := range project.Expected {
		test.FailToPass = own[test.Name] || len(own) == 0
	}
}
