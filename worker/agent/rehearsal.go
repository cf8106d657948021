package agent

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"assay/internal/term"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/script"
)

// rehearsal starts the scripted model of this attempt. Only here does the real change enter a subject's box.
func (s *segment) rehearsal(ctx context.Context) (*gateway.Upstream, error) {
	job := s.Attempt.Job
	play := script.Rehearsal{Query: job.Task.Query, Projects: s.Projects}
	for _, name := range slices.Sorted(maps.Keys(s.agent.McpServers)) {
		play.Servers = append(play.Servers, s.cli.ToolName(name, ""))
	}
	for _, skill := range s.agent.Skills {
		name := skill.Name
		if skill.Plugin != "" && s.cli.Traits().Announces {
			name = skill.Plugin + ":" + name
		}
		play.Skills = append(play.Skills, name)
	}
	if s.Edits {
		gold, err := s.Workspaces.RealPatch(ctx, job.Task)
		if err != nil {
			return nil, err
		}
		file := filepath.Join(s.shared.Work(), "gold.patch")
		if err := os.WriteFile(file, gold.Diff, 0o644); err != nil {
			return nil, err
		}
		if err := os.Chmod(file, 0o644); err != nil { // whatever the umask: the subject may be another user
			return nil, err
		}
		play.Patch = s.shell.Box.Path(file)
		for _, project := range job.Needs[proto.StepVerify].GetVerification().GetProjects() {
			if project.Framework != "" { // a recipe's test command has none
				play.Tested = append(play.Tested, project.Path)
			}
		}
	}
	answer := play.Answer
	if s.agent.Busy != "" {
		answer = play.AnswerRepeating
	}
	stalls := job.Fence == 1 && draw(job) < s.driver.StallShare
	url, err := s.serveOnLoopback(script.Model(func(_ context.Context, r script.Request) script.Reply {
		reply := answer(r)
		reply.Stall = stalls && len(r.Calls()) > 0
		if reply.Stall {
			s.stalled.Store(true)
		}
		return reply
	}))
	if err != nil {
		return nil, err
	}
	return gateway.NewUpstream(url, "rehearsal")
}

// draw is a number in [0, 1) that is the same for a rollout in every run.
func draw(job *proto.Job) float64 {
	n, _ := strconv.ParseUint(proto.Hash(job.Task.Id, job.Arm, strconv.Itoa(int(job.Rollout)))[:8], 16, 32)
	return float64(n) / (1 << 32)
}

// rehearsed returns what went wrong in a rehearsal. Trying again would not fix it, and a score would hide it.
func (r *Rollout) rehearsed(t *transcript.Transcript, at *proto.Rollout) error {
	var busy []*transcript.Call
	for _, call := range t.Calls() {
		if call.Failed {
			said := []rune(call.Result)
			return attempt.Skipped(proto.ReasonRehearsal, "%s %s failed: %s",
				call.Tool, term.Brief(call.Target, 200), string(said[max(0, len(said)-1500):]))
		}
		if call.Kind == transcript.MCP && call.Matches(r.agent.Busy) {
			busy = append(busy, call)
		}
	}
	switch {
	case len(busy) > 0:
		return attempt.Skipped(proto.ReasonRehearsal, "%s said %s that it is busy, which a longer warm_up may fix: %s",
			busy[0].Tool, term.Count(len(busy), "time"), term.Brief(busy[0].Result, 300))
	case at.Limit != "":
		return attempt.Skipped(proto.ReasonRehearsal, "%w after %d turns", limitError(at.Limit), at.Turns)
	case r.Edits && !slices.Contains(r.agent.Tools, "Bash"):
		return attempt.Skipped(proto.ReasonRehearsal, "the arm has no Bash, with which a rehearsal applies the change and builds")
	}
	return nil
}
