package ledger

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"assay/internal/mask"
	"assay/proto"
)

// masker keeps the values of the arms' variables out of an archive. It leaves alone the answers that scores and
// gradings are computed from: paths, answers in text, and patches.
type masker struct {
	mask.Mask
	db querier
	// renamed has the addresses of the artifacts that masking changes, by their old ones.
	renamed map[string]string
}

func newMasker(ctx context.Context, db querier, run string, plan *proto.Plan) (*masker, error) {
	m := &masker{Mask: mask.OfPlan(plan), db: db, renamed: map[string]string{}}
	if m.Empty() {
		return m, nil
	}
	evidence := map[string]bool{}
	err := eachMessage(ctx, db, func(o *proto.Outcome) {
		for name, blob := range o.Artifacts {
			if name != proto.ArtifactPatch && name != proto.ArtifactPortablePatch {
				evidence[blob] = true
			}
		}
	}, outcomesAndAttempts, run)
	if err != nil {
		return nil, err
	}
	for blob := range evidence {
		masked, err := m.blob(ctx, blob)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		} else if err == nil && proto.BlobID(masked) != blob {
			m.renamed[blob] = proto.BlobID(masked)
		}
	}
	return m, nil
}

func (m *masker) blob(ctx context.Context, id string) ([]byte, error) {
	var text strings.Builder
	err := copyBlob(ctx, m.db, id, &text)
	return []byte(m.Text(text.String())), err
}

// line masks a line with a row of a kind.
func (m *masker) line(kind string, line []byte) ([]byte, error) {
	field, maskField := "", m.outcome
	switch kind {
	case "run":
		field, maskField = "plan", maskPlan
	case "toolset":
		field, maskField = "spec", maskToolset
	case "outcome", "discard":
		field = "data"
	case "attempt":
		field = "outcome"
	}
	if field == "" || (m.Empty() && kind != "run" && kind != "toolset") {
		return line, nil
	}
	var parsed struct {
		Kind string         `json:"kind"`
		Row  map[string]any `json:"row"`
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&parsed); err != nil {
		return nil, err
	}
	for _, name := range []string{"detail", "blocks_detail", "why"} {
		if text, ok := parsed.Row[name].(string); ok {
			parsed.Row[name] = m.Text(text)
		}
	}
	text, _ := parsed.Row[field].(string)
	data, err := hex.DecodeString(strings.TrimPrefix(text, `\x`))
	if err == nil {
		data, err = maskField(data)
	}
	if err != nil {
		return nil, err
	}
	parsed.Row[field] = bytea(data)
	return json.Marshal(parsed)
}

// bytea writes bytes as Postgres does in JSON.
func bytea(data []byte) string { return `\x` + hex.EncodeToString(data) }

func maskPlan(data []byte) ([]byte, error) {
	plan, err := proto.Decode[proto.Plan](data)
	mask.Plan(plan)
	return proto.Encode(plan), err
}

func maskToolset(data []byte) ([]byte, error) {
	toolset, err := proto.Decode[proto.Toolset](data)
	mask.Arms(toolset.Arm)
	return proto.Encode(toolset), err
}

func (m *masker) outcome(data []byte) ([]byte, error) {
	o, err := proto.Decode[proto.Outcome](data)
	o.Detail = m.Text(o.Detail)
	if o.Blocks != nil {
		o.Blocks.Detail = m.Text(o.Blocks.Detail)
	}
	for name, blob := range o.Artifacts {
		if renamed, ok := m.renamed[blob]; ok {
			o.Artifacts[name] = renamed
		}
	}
	return proto.Encode(o), err
}

// writeBlobs writes the chunks of the blobs, masked.
func (m *masker) writeBlobs(ctx context.Context, blobs []string, write func([]byte) error) error {
	asStored := slices.DeleteFunc(slices.Clone(blobs), func(id string) bool { return m.renamed[id] != "" })
	if err := eachValue(ctx, m.db, write, chunks.export(), asStored); err != nil {
		return err
	}
	written := map[string]bool{}
	for _, id := range asStored {
		written[id] = true
	}
	for _, old := range slices.Sorted(slices.Values(blobs)) {
		id := m.renamed[old]
		if id == "" || written[id] {
			continue
		}
		written[id] = true
		data, err := m.blob(ctx, old)
		if err != nil {
			return err
		}
		for n, chunk := range slices.Collect(slices.Chunk(data, chunkSize)) {
			row := map[string]any{"id": id, "size": len(data), "n": n, "data": bytea(compressor.EncodeAll(chunk, nil))}
			line, _ := json.Marshal(map[string]any{"kind": chunks.name, "row": row})
			if err := write(line); err != nil {
				return err
			}
		}
	}
	return nil
}
