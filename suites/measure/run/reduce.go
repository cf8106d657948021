package run

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/roslyn"
	"assay/worker/step"
)

// reduce has an arm shorten a tree's source.
func reduce(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	return w.OnCheckout(ctx, a, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Reduce(ctx, a) })
}

// declaration is a type or a method as the Roslyn helper lists it.
type declaration struct {
	Method, Visible            bool
	Name, Namespace, Signature string
}

// surface parses the source and each reduction of it, in a box that no arm has touched, and counts what is kept.
func surface(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	var reductions []arm.Reduced
	if blob := a.Job.Needs[proto.StepReduce].GetArtifacts()[arm.ArtifactReduced]; blob != "" {
		var data bytes.Buffer
		if err := w.Workspaces.Blobs.CopyBlob(ctx, blob, &data); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data.Bytes(), &reductions); err != nil {
			return nil, err
		}
	}
	source, err := w.Tools.WrittenSource(ctx, a.Job.Task)
	if err != nil {
		return nil, err
	}
	sb, err := w.Tools.Sandbox(a.Job.Probe.Sandbox)
	if err != nil {
		return nil, err
	}
	helper, err := roslyn.Open(ctx, sb, a.Job.Probe, w.Workspaces)
	if err != nil {
		return nil, err
	}
	defer helper.Release()
	groups := [][]string{source}
	for _, reduced := range reductions {
		groups = append(groups, append([]string{}, reduced.Pieces...))
	}
	var parsed [][]declaration
	if err := helper.Call(ctx, "surface", groups, &parsed); err != nil {
		return nil, err
	}
	wanted := publicSurface(parsed[0])
	all, _ := kept(wanted, wanted, source)
	surface := &proto.Surface{Source: all, Kept: map[string]*proto.Declarations{}}
	for i, reduced := range reductions {
		counts, missing := kept(wanted, parsed[i+1], reduced.Pieces)
		for _, level := range reduced.Levels {
			surface.Kept[level] = counts
		}
		if len(missing) > 0 {
			a.Keep("missing at "+strings.Join(reduced.Levels, ", "), []byte(strings.Join(missing, "\n")+"\n"))
		}
	}
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Surface: surface}, nil
}

// publicSurface returns the visible declarations, with the parts of a partial one as one.
func publicSurface(all []declaration) []declaration {
	seen := map[declaration]bool{}
	return slices.DeleteFunc(all, func(d declaration) bool {
		again := seen[d]
		seen[d] = true
		return again || !d.Visible
	})
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pM\pN_]*`)

// kept counts the wanted declarations that a reduction has, each of its own standing for at most one, and the wanted
// names that its text has as words. Namespaces do not count, since a reduction may leave them out.
func kept(wanted, found []declaration, texts []string) (counts *proto.Declarations, missing []string) {
	have, words := map[string]int{}, map[string]bool{}
	for _, d := range found {
		have[d.Signature]++
	}
	for _, text := range texts {
		for _, word := range identifier.FindAllString(text, -1) {
			words[word] = true
		}
	}
	counts = new(proto.Declarations)
	for _, d := range wanted {
		if words[d.Name] {
			counts.Names, words[d.Name] = counts.Names+1, false
		}
		have[d.Signature]--
		switch {
		case have[d.Signature] < 0:
			missing = append(missing, d.Namespace+d.Signature)
		case d.Method:
			counts.Methods++
		default:
			counts.Types++
		}
	}
	return counts, missing
}
