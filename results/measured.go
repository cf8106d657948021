package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
)

// Machine is one kind of machine on which a suite's jobs were timed.
type Machine struct {
	System    string `json:"system"`
	Processor string `json:"processor,omitempty"`
	Cores     int    `json:"cores"`
	MemoryMB  int64  `json:"memory_mb,omitempty"`
	Jobs      int    `json:"jobs"`
	// Load is the highest one-minute load average as one of them began.
	Load *float64 `json:"load,omitempty"`
}

// learn adds to the table's metrics those that a rollout's tool reported under names of its own.
func (t *table) learn(scores score.Scores) {
	if t.scorer.Reported == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		if m := score.Reported(name); t.scorer.Reported(name) && !slices.Contains(t.scorer.Metrics, m) {
			t.scorer.Metrics = append(t.scorer.Metrics, m)
			if strings.Count(name, ".") == 1 {
				t.scorer.Headline = append(t.scorer.Headline, name)
			}
		}
	}
}

// addMachine counts a job that was timed.
func (t *table) addMachine(m *proto.Machine) {
	if m == nil {
		return
	}
	kind := Machine{System: m.System, Processor: m.Processor, Cores: int(m.Cores), MemoryMB: m.MemoryBytes >> 20}
	at := slices.IndexFunc(t.machines, func(o Machine) bool { o.Jobs, o.Load = 0, nil; return o == kind })
	if at < 0 {
		at, t.machines = len(t.machines), append(t.machines, kind)
	}
	known := &t.machines[at]
	known.Jobs++
	if m.Load != nil && (known.Load == nil || *m.Load > *known.Load) {
		known.Load = m.Load
	}
}

// describeMeasured says on which machines a suite was timed, and how well its tools understood the trees.
func (t *table) describeMeasured(s *Suite) {
	s.Machines = t.machines
	for _, m := range t.machines {
		text := fmt.Sprintf("%s timed on %s, %s",
			term.Count(m.Jobs, "job"), strings.TrimSpace(m.System+" "+m.Processor), term.Count(m.Cores, "core"))
		if m.MemoryMB > 0 {
			text += fmt.Sprintf(", %.1f GB", float64(m.MemoryMB)/1024)
		}
		if m.Load != nil {
			text += fmt.Sprintf(", at a load of up to %.1f", *m.Load)
			if *m.Load > float64(m.Cores)+1 {
				text += ": the machine was busy, so the times are too long"
			}
		}
		s.Notes = append(s.Notes, text+".")
	}
	if len(t.machines) > 1 {
		s.Notes = append(s.Notes, "The machines differ, so a difference between arms may be one between machines.")
	}
	if len(t.machines) == 0 && !t.def.NotesIndexModes {
		return
	}
	for _, a := range t.suite.Arms {
		modes := map[string]int{}
		for _, r := range t.rows {
			if mode := r.Labels[proto.LabelIndexMode+":"+a.Name]; mode != "" {
				modes[mode]++
			}
		}
		if len(modes) > 0 {
			s.Notes = append(s.Notes, "Index modes of "+a.Name+strings.Replace(byReason("indexed", modes), ";", ":", 1)+".")
		}
	}
}
