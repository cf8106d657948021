package proto

import (
	"slices"
	"strings"
	"testing"
)

// armOf reads an arm written as its kind, its model and what it has.
func armOf(text string) *Arm {
	words := strings.Fields(text)
	a := &Arm{Name: text, Kind: words[0]}
	if len(words) == 1 {
		return a
	}
	a.Agent = &Agent{Model: words[1], McpServers: map[string]*Server{}}
	for _, word := range words[2:] {
		switch word {
		case "repo_setup":
			a.Agent.RepoSetup = true
		case "high", "low":
			a.Agent.Effort = word
		case "local":
			a.Agent.Provider, a.Agent.Api = word, APIChat
		default:
			a.Agent.McpServers[word] = &Server{Run: []string{word}}
		}
	}
	return a
}

func TestBaselineOf(t *testing.T) {
	for arms, want := range map[string][]int{
		"claude s, claude s mine, codex g, codex g mine":                  {0, 0, 0, 2},
		"claude s, codex g mine, claude s mine, codex g":                  {0, 3, 0, 0},
		"claude s, claude o fuse, claude o codegraph":                     {0, 0, 0},
		"claude s fuse, claude o, claude o fuse":                          {0, 2, 0},
		"claude s, codex g, codex g":                                      {0, 0, 1},
		"claude s, codex g, codex h mine, codex g local mine":             {0, 0, 0, 0},
		"claude s, claude s local, claude s local mine":                   {0, 0, 1},
		"claude s, codex g high, codex g high mine, codex g low":          {0, 0, 1, 1},
		"claude s, codex g high, codex g, codex g mine":                   {0, 2, 0, 2},
		"claude s, copilot g repo_setup, copilot g repo_setup mine":       {0, 0, 1},
		"claude s, codex g repo_setup, codex g mine":                      {0, 0, 0},
		"claude s repo_setup, codex g, codex g mine, claude s repo_setup": {0, 0, 1, 0},
		"noop, claude s, claude s mine":                                   {0, 0, 0},
		"claude s, gold, codex g, codex g mine":                           {0, 0, 0, 2},
	} {
		s := &Suite{}
		for text := range strings.SplitSeq(arms, ", ") {
			s.Arms = append(s.Arms, armOf(text))
		}
		var got []int
		for i := range s.Arms {
			got = append(got, s.BaselineOf(i))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", arms, got, want)
		}
	}
}
