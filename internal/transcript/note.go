package transcript

import (
	"bytes"
	"encoding/json"
	"time"
)

// Note is a line that the worker adds to what a CLI prints: what the gateway saw, and what this CLI does not say itself.
type Note struct {
	// At is when the note, and the line after it, were written.
	At    time.Time `json:"at,omitzero"`
	Start *Start    `json:"start,omitempty"`
	Offer *Offer    `json:"offer,omitempty"`
	// Asks says that the agent has asked for another turn, and so had not ended.
	Asks bool `json:"asks,omitempty"`
	// Usage is that of the turn which is printed next.
	Usage *Usage `json:"usage,omitempty"`
	Hook  *Hook  `json:"hook,omitempty"`
}

// Offer is what a rollout's first request showed of its treatments, besides the tools.
type Offer struct {
	Skills []string `json:"skills,omitempty"`
	// Instructions says that it had an instruction file, the arm's or the repository's.
	Instructions bool `json:"instructions,omitempty"`
	// Ignored has the instruction files and skills that the arm's index commands installed, and that the CLI does not load.
	Ignored []string `json:"ignored,omitempty"`
}

// Usage is what a turn cost. Input leaves out the cached tokens.
type Usage struct {
	Input      int64   `json:"input"`
	Output     int64   `json:"output"`
	CacheRead  int64   `json:"cache_read,omitempty"`
	CacheWrite int64   `json:"cache_write,omitempty"`
	USD        float64 `json:"usd,omitempty"`
}

// Hook is one run of a hook. Took is 0 if the CLI does not say.
type Hook struct {
	Event  string        `json:"event"`
	Output string        `json:"output,omitempty"`
	Failed bool          `json:"failed,omitempty"`
	Took   time.Duration `json:"took,omitempty"`
}

// HooksLoaded is the event of a hook that the worker puts beside the arm's, and which shows that the CLI has read them.
const HooksLoaded = "assay-hooks-loaded"

var noteStart = []byte(`{"type":"assay",`)

// Line returns the note as it stands in a transcript.
func (n Note) Line() []byte {
	data, _ := json.Marshal(struct {
		Type string `json:"type"`
		Note
	}{"assay", n})
	return append(data, '\n')
}

// ReadNote returns an empty note for any other line.
func ReadNote(line []byte) (n Note) {
	if bytes.HasPrefix(line, noteStart) {
		_ = json.Unmarshal(line, &n)
	}
	return n
}
