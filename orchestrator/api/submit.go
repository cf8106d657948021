package api

import (
	"bytes"
	"context"
	"io"
	"slices"

	"go.uber.org/zap"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results/forecast"
)

// Submission is a plan for the fleet.
type Submission struct {
	// Key is the same each time that one submission is sent, and new for the next.
	Key  string      `json:"key"`
	Plan *proto.Plan `json:"plan"`
}

// Submit starts a run.
var Submit = define("POST /runs", "Start a run of a compiled sweep, or continue the unfinished one that asks the same",
	func(ctx context.Context, s *Service, in Submission) (none orchestrator.Submitted, err error) {
		if in.Key == "" || len(in.Key) > 200 || in.Key != proto.Text(in.Key) {
			return none, fault.Inputf("a submission needs a key of up to 200 characters, by which it is known if it is sent again")
		}
		if err := plan.Validate(in.Plan); err != nil {
			return none, err
		}
		if err := s.Ledger.RequireBlobs(ctx, plan.Blobs(in.Plan)); err != nil {
			return none, err
		}
		submitted, err := orchestrator.SubmitOnce(ctx, s.Ledger, SharedPool, in.Key, in.Plan, func() {
			if s.Queue != nil {
				s.Queue.Signal(queue.Orchestrators, SharedPool)
			}
		})
		if err != nil {
			return none, err
		}
		s.Log.Info("run submitted", zap.String("run", submitted.Run), zap.String("sweep", in.Plan.Name),
			zap.Bool("continued", submitted.Continued))
		return submitted, nil
	})

// Proposal is a plan that is not to be run yet.
type Proposal struct {
	Plan *proto.Plan `json:"plan"`
}

// Previewed is what a run of a plan would do.
type Previewed struct {
	Name string `json:"name"`
	// Continues is the unfinished run that it would continue.
	Continues string         `json:"continues,omitempty"`
	Jobs      ledger.Tally   `json:"jobs"`
	Counts    []ledger.Count `json:"counts"`
	// Versions are the tools' versions, by arm.
	Versions map[string]string `json:"versions"`
	// SuiteVersions are the same by suite first, since one name can be a command in one suite and an agent in another.
	SuiteVersions map[string]map[string]string `json:"suite_versions,omitempty"`
	// Unprobed are the arms that no worker has looked for yet, so that none of their jobs counts as reused.
	Unprobed []string `json:"unprobed,omitempty"`
	// Forecast is nil for a rehearsal.
	Forecast *forecast.Forecast `json:"forecast,omitempty"`
	// Warnings say what paid work it would leave behind, and whether it is likely to exceed its budget.
	Warnings []string `json:"warnings,omitempty"`
}

func (out *Previewed) noteVersion(p *proto.Plan, arm *proto.Arm, version string) {
	out.Versions[arm.Name] = version
	for _, s := range p.Suites {
		if slices.ContainsFunc(s.Arms, func(a *proto.Arm) bool { return bytes.Equal(proto.Encode(a), proto.Encode(arm)) }) {
			if out.SuiteVersions[s.Name] == nil {
				out.SuiteVersions[s.Name] = map[string]string{}
			}
			out.SuiteVersions[s.Name][arm.Name] = version
		}
	}
}

// Preview says what the fleet would do with a plan.
var Preview = define("POST /previews", "Say what the fleet would run, reuse and skip for a compiled sweep", func(
	ctx context.Context, s *Service, in Proposal,
) (*Previewed, error) {
	if err := plan.Validate(in.Plan); err != nil {
		return nil, err
	}
	fleet, err := Fleet.Call(ctx, s, None{})
	if err != nil {
		return nil, err
	}
	probes, err := orchestrator.Probes(ctx, s.Ledger, SharedPool, in.Plan)
	if err != nil {
		return nil, err
	}
	return s.Preview(ctx, SharedPool, in.Plan, probes, max(fleet.Slots(), 1))
})

// Preview says what a pool with these tools and slots would do with a plan.
func (s *Service) Preview(
	ctx context.Context, pool string, p *proto.Plan, probes map[string]*proto.Probe, slots int,
) (_ *Previewed, err error) {
	out := &Previewed{Name: p.Name, Versions: map[string]string{}, SuiteVersions: map[string]map[string]string{}}
	for digest, toolset := range plan.Toolsets(p) {
		if probe := probes[digest]; probe == nil {
			out.Unprobed = append(out.Unprobed, toolset.Arm.Name)
		} else if probe.Version != "" {
			out.noteVersion(p, toolset.Arm, probe.Version)
		}
	}
	out.Unprobed = slices.Compact(slices.Sorted(slices.Values(out.Unprobed)))
	outlook, err := orchestrator.Foresee(ctx, s.Ledger, pool, p, probes)
	out.Continues, out.Counts, out.Jobs, out.Warnings = outlook.Continues, outlook.Counts, ledger.TallyOf(outlook.Counts), outlook.Warnings
	if err != nil || p.Rehearsal {
		return out, err
	}
	var endpoints []string
	for _, probe := range probes {
		if probe.Endpoint != "" {
			endpoints = append(endpoints, probe.Endpoint)
		}
	}
	out.Forecast, err = forecast.For(ctx, s.Ledger, plan.Outline(p), outlook.Outlook, slots, endpoints)
	if err == nil && out.Forecast.OverBudget != "" {
		out.Warnings = append(out.Warnings, out.Forecast.OverBudget)
	}
	return out, err
}

// Bundle is a git pack that contains commits of a repository, with their ancestors.
type Bundle struct {
	Repo    string   `json:"repo"`
	Commits []string `json:"commits"`
	Blob    string   `json:"blob,omitempty"`
}

var (
	putBlob = define("POST /blobs", "Store a blob, and get its address", func(ctx context.Context, s *Service, in Upload) (string, error) {
		return s.Ledger.PutBlob(ctx, in)
	})
	findBundle = define("POST /bundles/find", "Get the address of a git pack with these commits, or an empty one", func(
		ctx context.Context, s *Service, in Bundle,
	) (string, error) {
		return s.Ledger.FindBundle(ctx, in.Repo, in.Commits)
	})
	addBundle = define("POST /bundles", "Record that a blob is a git pack with these commits", func(
		ctx context.Context, s *Service, in Bundle,
	) (None, error) {
		if err := s.Ledger.RequireBlobs(ctx, []string{in.Blob}); err != nil {
			return None{}, err
		}
		return None{}, s.Ledger.AddBundle(ctx, in.Repo, in.Blob, append([]string{}, in.Commits...))
	})
)

// Store returns where a draft ships its files to.
func Store(b Backend) plan.Store { return store{b} }

type store struct{ Backend }

func (s store) PutBlob(ctx context.Context, r io.ReadSeeker) (string, error) {
	return putBlob.Call(ctx, s, Upload{r})
}

func (s store) FindBundle(ctx context.Context, repo string, commits []string) (string, error) {
	return findBundle.Call(ctx, s, Bundle{Repo: repo, Commits: commits})
}

func (s store) AddBundle(ctx context.Context, repo, blob string, commits []string) error {
	_, err := addBundle.Call(ctx, s, Bundle{repo, commits, blob})
	return err
}
