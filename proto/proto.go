// Package proto is the contract between Assay's parts: the plan, the job and its outcome.
// Stored runs contain these messages, so a field's number and meaning never change.
package proto

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"google.golang.org/protobuf/proto"
)

// The steps that a job can be.
const (
	StepRetrieve = "retrieve"
	// A loop task is verified once; each arm's edit is then graded by a job of its own.
	StepVerify = "verify"
	StepEdit   = "edit"
	StepGrade  = "grade"
	// Health builds and tests a pinned commit, and index only builds an arm's index of it.
	StepHealth = "health"
	StepIndex  = "index"
)

// Encode returns a message's bytes, which are the same for equal messages.
// It panics on a string that is not UTF-8; pass outside text through [Text] first.
func Encode(m proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		panic(err)
	}
	return data
}

// Message is a pointer to the message M.
type Message[M any] interface {
	*M
	proto.Message
}

// Decode reads a message.
func Decode[M any, P Message[M]](data []byte) (P, error) {
	m := P(new(M))
	return m, proto.Unmarshal(data, m)
}

// Clone returns a deep copy.
func Clone[M proto.Message](m M) M { return proto.CloneOf(m) }

// Text makes outside text fit for a message and for Postgres: valid UTF-8 without NUL.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// Hash returns a SHA-256 in hex over the parts, each framed so that none can run into the next.
func Hash[T string | []byte](parts ...T) string {
	h := sha256.New()
	for _, p := range parts {
		h.Write(binary.AppendUvarint(nil, uint64(len(p))))
		h.Write([]byte(p))
	}
	return hex.EncodeToString(h.Sum(nil))
}

// BlobID returns the address of a blob with these contents.
func BlobID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest identifies what the toolset does, whatever its arm is called.
func (t *Toolset) Digest() string {
	c := Clone(t)
	if c.Arm != nil {
		c.Arm.Name, c.Arm.Install = "", ""
	}
	if agent := c.Arm.GetAgent(); agent != nil { // these only say how to score its answers
		agent.Busy, agent.Rules = "", nil
	}
	return Hash(Encode(c))[:24]
}

// Pin identifies what the probe found, or is empty if the worker cannot run the toolset.
// Workers whose pins are equal give the same answers, if they call the same endpoint.
func (p *Probe) Pin() string {
	if p == nil || p.Problem != "" {
		return ""
	}
	tools := Clone(p)
	tools.Endpoint = ""
	return Hash(Encode(tools))[:24]
}

// Serves reports whether a worker that found p can take the jobs of a run that is fixed to another probe.
// A run that is fixed to no endpoint takes any.
func (p *Probe) Serves(fixed *Probe) bool {
	return p.Pin() == fixed.Pin() && (fixed.GetEndpoint() == "" || p.GetEndpoint() == fixed.GetEndpoint())
}

// Word returns the class as scorecards and the ledger spell it.
func (c Class) Word() string {
	return strings.ToLower(strings.TrimPrefix(c.String(), "CLASS_"))
}

// Skipped returns the outcome of a job that is skipped for this cause.
func (s *Skip) Skipped() *Outcome {
	return &Outcome{Class: Class_CLASS_SKIPPED, Reason: s.Reason, Detail: s.Detail}
}

// AddBundles adds to a set the git packs of the repository and of its submodules, at any depth.
func (r *Repo) AddBundles(set map[string]bool) {
	if r.GetBundle() != "" {
		set[r.Bundle] = true
	}
	for _, sub := range r.GetSubmodules() {
		sub.AddBundles(set)
	}
}
