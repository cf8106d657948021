// Package attempt contains what every step of a job shares: its log, its artifacts and its ways to fail.
package attempt

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"assay/proto"
)

// maxLog is how much of an attempt's log is kept.
const maxLog = 1 << 20

// Attempt is one try at a job. Its methods are safe for concurrent use.
type Attempt struct {
	Job *proto.Job

	mu        sync.Mutex
	log       bytes.Buffer
	artifacts map[string][]byte
	spend     []*proto.Spend
}

// New begins an attempt.
func New(job *proto.Job) *Attempt { return &Attempt{Job: job, artifacts: map[string][]byte{}} }

// Logf adds a line to the log that `assay show` prints.
func (a *Attempt) Logf(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if room := maxLog - a.log.Len(); room > 0 {
		line := fmt.Sprintf(format, args...)
		if len(line) >= room {
			line = line[:room] + "\n[the log is cut here]"
		}
		a.log.WriteString(line + "\n")
	}
}

// Keep stores evidence with the attempt, however it ends. A second call with one name replaces the first.
func (a *Attempt) Keep(name string, data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.artifacts[name] = data
}

// AddSpend notes what a request to the model cost, so that it is recorded with the attempt at the latest.
func (a *Attempt) AddSpend(s *proto.Spend) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spend = append(a.spend, s)
}

// Spend returns what the attempt's requests cost.
func (a *Attempt) Spend() []*proto.Spend {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.spend)
}

// Artifacts returns what was kept, with the log.
func (a *Attempt) Artifacts() map[string][]byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	all := maps.Clone(a.artifacts)
	if a.log.Len() > 0 {
		all[proto.ArtifactLog] = bytes.Clone(a.log.Bytes())
	}
	return all
}

// Failure is an error that says what becomes of the job. Any other error loses the attempt.
type Failure struct {
	Class  proto.Class
	Reason string
	Err    error
	// HandBack puts the job back in line without using up an attempt.
	HandBack bool
	// Wait is how long the job rests before it is tried again.
	Wait time.Duration
	// Pause stops the run, for this failure's reason, until a user continues it.
	Pause bool
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Lost returns the error for something that is not the subject's answer. The job is tried again.
func Lost(reason, format string, args ...any) error {
	return &Failure{Class: proto.Class_CLASS_LOST, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Skipped returns the error for a question that cannot be asked.
func Skipped(reason, format string, args ...any) error {
	return &Failure{Class: proto.Class_CLASS_SKIPPED, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Classify returns the failure in err, or makes one that loses the attempt for the reason given.
func Classify(err error, reason string) *Failure {
	f := &Failure{Class: proto.Class_CLASS_LOST, Reason: reason}
	if inner := new(Failure); errors.As(err, &inner) {
		*f = *inner
	}
	f.Err = err
	return f
}
