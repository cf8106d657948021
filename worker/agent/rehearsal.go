package agent

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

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
	if s.Edits {
		gold, err := s.Workspaces.RealPatch(ctx, job.Task)
		if err != nil {
			return nil, err
		}
		file := filepath.Join(s.door.Work(), "gold.patch")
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
	if s.busy != nil {
		answer = repeatingSearch(play)
	}
	stalls := job.Fence == 1 && draw(job) < s.driver.StallShare
	url, err := s.serveOnLoopback(script.Model(func(_ context.Context, r script.Request) script.Reply {
		reply := answer(r)
		if reply.Stall = stalls && len(r.Calls()) > 0; reply.Stall {
			s.stalled.Store(true)
		}
		return reply
	}))
	if err != nil {
		return nil, err
	}
	return gateway.NewUpstream(url, "rehearsal")
}

// searches is how often a rehearsal asks a server that may be busy. A lock that it fails to release shows only from the second time.
const searches = 3

// repeatingSearch plays a rehearsal whose opening call to a server is made several times.
func repeatingSearch(play script.Rehearsal) func(script.Request) script.Reply {
	return func(r script.Request) script.Reply {
		calls := r.Calls()
		if len(calls) == 0 || !strings.HasPrefix(calls[0].Tool, "mcp__") {
			return play.Answer(r)
		}
		if len(calls) < searches {
			return script.Reply{Calls: calls[:1]}
		}
		for len(r.Calls()) > len(calls)-searches+1 { // the script finds its place by counting calls, so it sees only the last of them
			r.Messages = r.Messages[1:]
		}
		return play.Answer(r)
	}
}

// draw is a number in [0, 1) that is the same for a rollout in every run.
func draw(job *proto.Job) float64 {
	n, _ := strconv.ParseUint(proto.Hash(job.Task.Id, job.Arm, strconv.Itoa(int(job.Rollout)))[:8], 16, 32)
	return float64(n) / (1 << 32)
}

// rehearsed returns what went wrong in a rehearsal. Trying again would not mend it, and a score would hide it.
func rehearsed(t *transcript.Transcript, busy []*transcript.Call, at *proto.Rollout, edits bool) error {
	applied := false
	for _, call := range t.Calls() {
		if applied = applied || call.Tool == "Bash"; call.Failed {
			said := []rune(call.Result)
			return attempt.Skipped(proto.ReasonRehearsal, "%s %s failed: %s", call.Tool, term.Brief(call.Arg("command"), 200), string(said[max(0, len(said)-1500):]))
		}
	}
	switch {
	case len(busy) > 0:
		return attempt.Skipped(proto.ReasonRehearsal, "%s said %s that it is busy, which a longer warm_up may mend: %s",
			busy[0].Tool, term.Count(len(busy), "time"), term.Brief(busy[0].Result, 300))
	case at.Limit != "":
		return attempt.Skipped(proto.ReasonRehearsal, "%w after %d turns", limitError(at.Limit), at.Turns)
	case edits && !applied:
		return attempt.Skipped(proto.ReasonRehearsal, "the arm has no Bash, with which a rehearsal applies the change and builds")
	}
	return nil
}
